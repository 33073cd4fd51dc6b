"""Italian."""

TITLES = "Sig Dott"

WITHDRAWAL = [r"\bnon \w+ più\b"]
WITHDRAWING_WORD = [r"\bnon\b(?= \w+ più\b)|\bpiù\b"]
MANY_VALUED = [r"\b(?:allergic[oa]|piace|preferisco)\b"]

THIRD_PERSON = "lui lei suo sua il_suo la_sua i_suoi le_sue"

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
COPULA = [r"è(?= |:)"]
BELONGING = ["di|dell[ao]|per"]
NAMES_AS_SECRET = [r"è la(?: mia)?"]
USING = [r"con|usa|digita(?:re)?|scriv(?:i|ere)|messo|e"]
DEVICE = ["telefono|cellulare"]
PAYMENT_CARD = [r"\bcarta\b"]
