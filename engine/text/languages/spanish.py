"""Spanish."""

TITLES = "Sra Srta Dra Avda"

WITHDRAWAL = {r"\bya no\b": "Ya no soy vegetariana"}
WITHDRAWING_WORD = {r"\bya no\b": "ya no"}
MANY_VALUED = {r"\b(?:alérgic[oa]|alergia|gustan?|prefiero|tengo|siempre|nunca)\b": "Soy alérgica al kiwi"}

THIRD_PERSON = "él ella ellos ellas su sus"

# Credentials
CODE_LABELS = "código desbloquea desbloquear"
TOKEN_LABELS = "clave_api clave_de_api códigos_de_respaldo código_de_recuperación códigos_de_recuperación"
PIN_LABELS = "código_de_seguridad nip código_de_desbloqueo"
PASSWORD_LABELS = "contraseña contrasena contraseñas frase_de_paso frase_secreta"
WEAK_PASSWORD_LABELS = "clave contra claves"
LOGIN_LABELS = "credenciales acceso iniciar_sesión"
ACCESS_LABELS = "usuario cuenta entrar entra desbloquear abre abrir desbloquea entro"
OTHER_FIELDS = "usuario red número pedido terminada"
NOT_PASSWORDS = """
    incorrecta correcta segura insegura fuerte corta larga nueva vieja secreta obligatoria privada otra igual
    diferente distinta temporal opcional muy importante debil facil del los las una por para con que misma
    ver aqui
"""
COPULA = {r"(?:ahora )?(?:es|era|será)\b(?: ahora\b)?": "es"}
BECOMES = {"a|por": "por"}
BELONGING = {"del?|para": "del correo"}
NAMES_AS_SECRET = {r"es (?:mi|la)|como": "es mi"}
INFLECTED = {r"[a-z]{3,}(?:ada|ida|ria|nte)": "caducada"}
USING = {r"pon|escribe|y": "pon"}
RENEWAL = {r"cambi|nuev[ao]": "cambié"}
DEVICE = {"móvil|celular|tel[eé]fono": "mi móvil"}
PASSPHRASE = {"frase": "frase de paso"}
PAYMENT_CARD = {"tarjeta": "mi tarjeta"}
