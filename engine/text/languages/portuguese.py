"""Portuguese."""

WITHDRAWAL = [r"\bjá não\b|\bnão \w+ mais\b"]
WITHDRAWING_WORD = [r"\b(?:já )?não\b|\bmais\b"]

THIRD_PERSON = "ele ela eles elas o_seu a_sua"

# Credentials
CODE_LABELS = "código desbloqueia desbloquear"
TOKEN_LABELS = "chave_api chave_da_api códigos_de_backup código_de_recuperação códigos_de_recuperação"
PIN_LABELS = "código_de_segurança código_de_desbloqueio"
PASSWORD_LABELS = "senha palavra_passe senhas"
WEAK_TOKEN_LABELS = "chave"
LOGIN_LABELS = "credenciais acesso"
ACCESS_LABELS = "usuário utilizador conta entrar desbloquear desbloqueia"
OTHER_FIELDS = "usuário utilizador rede erro"
NOT_PASSWORDS = """
    incorreta correta fraca forte curta longa nova antiga muito outra mesma senha pelo pela com uma dos sua
    minha
"""
COPULA = [r"(?:agora )?é(?= |:)"]
BECOMES = ["pa?ra"]
BELONGING = ["d[oa]s?|pr[oa]"]
NAMES_AS_SECRET = [r"é (?:a minha|minha|a)"]
USING = [r"com|digit[ae]"]
RENEWAL = [r"troqu|mud[eo]|nov[ao]"]
DEVICE = ["celular|telemóvel"]
PAYMENT_CARD = ["cartão"]
