"""German."""

TITLES = "Hr Fr Nr bzw ca z.B d.h"
ABBREVIATIONS = "Str usw"

WITHDRAWAL = [r"\b(?:nicht|keine?n?)\b.{0,60}\bmehr\b"]
WITHDRAWING_WORD = [r"\b(?:nicht|keine?n?|mehr)\b"]
MANY_VALUED = [r"\b(?:allergisch|mag|habe|immer|nie)\b"]

THIRD_PERSON = "er sie sein seine ihr ihre ihm"

# Credentials
CODE_LABELS = "entsperren entsperrt"
TOKEN_LABELS = "api_schlüssel wiederherstellungscode wiederherstellungsschlüssel"
PASSWORD_LABELS = "passwort kennwort wlan_schlüssel passwörter entsperrcode zugangscode netzwerkschlüssel"
WEAK_TOKEN_LABELS = "schlüssel"
PIN_LABELS = "geheimzahl prüfnummer prüfziffer sicherheitscode"
LOGIN_LABELS = "zugangsdaten zugang anmelden einloggen"
ACCESS_LABELS = "wlan benutzer benutzername konto entsperren entsperrt öffnet öffnen"
OTHER_FIELDS = "benutzer benutzername nummer fehler netz"
NOT_PASSWORDS = """
    falsch richtig weg sicher unsicher schwach stark kurz lang leer neu alt geheim egal pflicht erforderlich
    korrekt vergessen abgelaufen gleich dasselbe anders nicht zu noch passwort kennwort der die das den dem
    ein eine und oder mit von bei beim für wie siehe bitte wird steht hier
"""
COPULA = [r"(?:ist|lautet|war|heißt)\b(?: (?:jetzt|nun|übrigens|immer noch)\b)?"]
BECOMES = ["auf"]
BELONGING = ["fürs?|vo[mn]|zu[mr]?|de[rs]|im|bei"]
NAMES_AS_SECRET = [r"ist (?:mein|das|unser)|als"]
NEW_CLAUSE = [r" (?:und|aber)\b"]
INFLECTED = [r"(?:ge|ver|un)[a-z]{3,}(?:t|en)|[a-z]{3,}(?:ig|lich|bar|iert)"]
USING = [r"mit|und"]
RENEWAL = [r"änder|neue|setz"]
DEVICE = ["handy"]
PAYMENT_CARD = ["karte"]
