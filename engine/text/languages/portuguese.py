"""Portuguese."""

DATE_WORDS = {
    "month": """janeiro, fevereiro, março, abril, maio, junho, julho, agosto, setembro, outubro, novembro,
        dezembro""",
    "weekday": """segunda-feira, terça-feira/terça, quarta-feira, quinta-feira, sexta-feira, sábado/sabado,
        domingo""",
    "near": "anteontem, ontem, hoje, amanhã/amanha, depois de amanhã",
    "direction": "passado/passada, este/esta/neste/nesta, próximo/próxima/que vem",
    "unit": "semana, mês, ano",
}
DATE_FORMS = {
    r"\b{near}\b": "ontem",
    r"\b(?:{direction} )?{weekday}\b": "na próxima terça-feira",
    r"\b{weekday} {direction}\b": "sexta-feira passada",
    r"\b{direction} {unit}\b": "neste mês",
    r"\b{unit} {direction}\b": "semana passada",
    r"{day}º? de {month}\b(?: de {year})?": "3 de março de 2026",
    r"\b(?:em|desde) {month}\b(?: de {year})?": "em maio",
    r"\b{month}(?: de)? {year}": "outubro de 2025",
}
NOT_DATES = {r"\b(?:tod[oa]|cada) [\w-]+": "todo sábado"}
HOMOGRAPHS = ("domingo", r"\b(?:no|o|neste|próximo) domingo|passado")

LOGBOOK_WORDS = """
    resumo tarefas concluído criado criada instalado atualizado sessão decisões memórias pendências
"""
WITHDRAWAL = {r"\bjá não\b|\bnão \w+ mais\b": "Não sou mais vegetariano"}
WITHDRAWING_WORD = {r"\b(?:já )?não\b|\bmais\b": "já não"}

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
COPULA = {r"(?:agora )?é(?= |:)": "é "}
BECOMES = {"pa?ra": "para"}
BELONGING = {"d[oa]s?|pr[oa]": "do banco"}
NAMES_AS_SECRET = {r"é (?:a minha|minha|a)": "é a minha"}
USING = {r"com|digit[ae]": "digita"}
RENEWAL = {r"troqu|mud[eo]|nov[ao]": "troquei"}
DEVICE = {"celular|telemóvel": "meu celular"}
PAYMENT_CARD = {"cartão": "meu cartão"}
