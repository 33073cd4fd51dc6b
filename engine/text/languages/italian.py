"""Italian."""

TITLES = "Sig Dott"

DATE_WORDS = {
    "month": """gennaio, febbraio, marzo, aprile, maggio, giugno, luglio, agosto, settembre, ottobre,
        novembre, dicembre""",
    "weekday": """lunedì/lunedi, martedì/martedi, mercoledì/mercoledi, giovedì/giovedi, venerdì/venerdi,
        sabato, domenica""",
    "near": "l'altro ieri/altroieri, ieri, oggi/stasera/stamattina, domani, dopodomani",
    "direction": "scorso/scorsa, questo/questa, prossimo/prossima",
    "unit": "settimana, mese, anno",
}
DATE_FORMS = {
    r"\b{near}\b": "ieri",
    r"\b(?:{direction} )?{weekday}\b": "il prossimo lunedì",
    r"\b{weekday} {direction}\b": "venerdì scorso",
    r"\b{direction} {unit}\b": "questo mese",
    r"\b{unit} {direction}\b": "la settimana scorsa",
    r"{day}º? {month}\b(?: {year})?": "il 3 marzo 2026",
    r"\b(?:ad?|in|da) {month}\b(?: {year})?": "a maggio",
    r"\b{month} {year}": "ottobre 2025",
}
NOT_DATES = {r"\bogni \w+": "ogni lunedì"}
WITHDRAWAL = {r"\bnon \w+ più\b": "Non sono più vegetariano"}
WITHDRAWING_WORD = {r"\bnon\b(?= \w+ più\b)|\bpiù\b": "non fumo più"}
MANY_VALUED = {r"\b(?:allergic[oa]|piace|preferisco)\b": "Sono allergica alle noci"}

# Credentials
CODE_LABELS = "codice sblocca sbloccare"
TOKEN_LABELS = "chiave_api codici_di_backup codice_di_recupero codici_di_recupero"
PIN_LABELS = "codice_di_sicurezza codice_di_sblocco"
WEAK_TOKEN_LABELS = "chiave"
LOGIN_LABELS = "credenziali accedere accesso"
ACCESS_LABELS = "utente entrare sbloccare apre aprire sblocca"
OTHER_FIELDS = "utente rete numero errore"
NOT_PASSWORDS = """
    sbagliata errata corretta debole sicura lunga nuova vecchia scaduta troppo vuota della nel sul per che
    stessa vedi tua qui
"""
COPULA = {r"è(?= |:)": "è "}
BELONGING = {"di|dell[ao]|per": "della posta"}
NAMES_AS_SECRET = {r"è la(?: mia)?": "è la mia"}
USING = {r"con|usa|digita(?:re)?|scriv(?:i|ere)|messo|e": "digita"}
DEVICE = {"telefono|cellulare": "il telefono"}
PAYMENT_CARD = {r"\bcarta\b": "la carta"}
