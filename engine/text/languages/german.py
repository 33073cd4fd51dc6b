"""German."""

TITLES = "Hr Fr Nr bzw ca z.B d.h"
ABBREVIATIONS = "Str usw"

DATE_WORDS = {
    "month": """januar/jänner, februar, märz/maerz, april, mai, juni, juli, august, september, oktober,
        november, dezember""",
    "weekday": "montag, dienstag, mittwoch, donnerstag, freitag, samstag/sonnabend, sonntag",
    "near": "vorgestern, gestern, heute, morgen, übermorgen",
    "direction": """letzte/letzten/letztes/letzter/vorige/vorigen/voriges/vergangene/vergangenen,
        diese/diesen/dieses/dieser/diesem, nächste/nächsten/nächstes/nächster/kommende/kommenden""",
    "unit": "woche, monat, jahr",
}
DATE_FORMS = {
    r"\b{near}\b(?: morgen\b)?": "gestern",
    r"\b(?:{direction} )?{weekday}\b": "letzten Freitag",
    r"\b{direction} {unit}\b": "letzte Woche",
    r"{day}\.? ?{month}\b(?: {year})?": "3. März 2026",
    r"\b(?:im|seit|{direction}) {month}\b(?: {year})?": "im Mai",
    r"\b{month} {year}": "Oktober 2025",
}
NOT_DATES = {r"\b(?:guten|am) morgen|\bjeden \w+": "Guten Morgen"}
HOMOGRAPHS = (
    "april august september november",
    r"\b(?:ich|wir|und|ist|der|das|vom|zum|seit|am \d\d?\.)(?!\w)",
)

LOGBOOK_WORDS = """
    erledigt offene aufgaben zusammenfassung notizen änderungen behoben heute morgens abends nacht
"""
WITHDRAWAL = {r"\b(?:nicht|keine?n?)\b.{0,60}\bmehr\b": "Ich bin kein Vegetarier mehr"}
WITHDRAWING_WORD = {r"\b(?:nicht|keine?n?|mehr)\b": "nicht mehr"}
MANY_VALUED = {r"\b(?:allergisch|mag|habe|immer|nie)\b": "Ich bin allergisch gegen Nüsse"}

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
COPULA = {r"(?:ist|lautet|war|heißt)\b(?: (?:jetzt|nun|übrigens|immer noch)\b)?": "lautet"}
BECOMES = {"auf": "auf"}
BELONGING = {"fürs?|vo[mn]|zu[mr]?|de[rs]|im|bei": "für den Router"}
NAMES_AS_SECRET = {r"ist (?:mein|das|unser)|als": "ist mein"}
NEW_CLAUSE = {r" (?:und|aber)\b": " und"}
INFLECTED = {r"(?:ge|ver|un)[a-z]{3,}(?:t|en)|[a-z]{3,}(?:ig|lich|bar|iert)": "gesperrt"}
USING = {r"mit|und": "mit"}
RENEWAL = {r"änder|neue|setz": "geändert"}
DEVICE = {"handy": "Omas Handy"}
PAYMENT_CARD = {"karte": "Kreditkarte"}
