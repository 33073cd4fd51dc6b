"""Spanish."""

TITLES = "Sra Srta Dra Avda"

WITHDRAWAL = [r"\bya no\b"]
WITHDRAWING_WORD = [r"\bya no\b"]
MANY_VALUED = [r"\b(?:alérgic[oa]|alergia|gustan?|prefiero|tengo|siempre|nunca)\b"]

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
COPULA = [r"(?:ahora )?(?:es|era|será)\b(?: ahora\b)?"]
BECOMES = ["a|por"]
BELONGING = ["del?|para"]
NAMES_AS_SECRET = [r"es (?:mi|la)|como"]
INFLECTED = [r"[a-z]{3,}(?:ada|ida|ria|nte)"]
USING = [r"pon|escribe|y"]
RENEWAL = [r"cambi|nuev[ao]"]
DEVICE = ["móvil|celular|tel[eé]fono"]
PASSPHRASE = ["frase"]
PAYMENT_CARD = ["tarjeta"]
