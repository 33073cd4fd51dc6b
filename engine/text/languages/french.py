"""French."""

TITLES = "Mme Mlle"

WITHDRAWAL = [r"\bn(?:e |')\w+ plus\b"]
WITHDRAWING_WORD = [r"\bne\b|\bn'(?=\w+ plus\b)|\bplus\b"]
MANY_VALUED = [r"\b(?:allergique|aime|préfère|j'ai|toujours|jamais)\b"]

THIRD_PERSON = "il_a il_est il_ne il_habite il_aime il_travaille elle ils elles son sa ses leur leurs"

# Credentials
CODE_LABELS = "déverrouille déverrouiller"
PIN_LABELS = """
    cryptogramme code_secret code_de_carte code_de_ma_carte code_de_la_carte code_carte code_confidentiel
"""
PASSWORD_LABELS = """
    mot_de_passe mdp code_wifi clé_wifi clé_wpa mots_de_passe phrase_secrète code_de_déverrouillage
"""
TOKEN_LABELS = """
    jeton clé_api clé_secrète code_de_secours codes_de_secours code_de_récupération codes_de_récupération
"""
WEAK_TOKEN_LABELS = "clé"
LOGIN_LABELS = "identifiants connecter connexion"
ACCESS_LABELS = "identifiant compte utilisateur déverrouiller ouvrir ouvre déverrouille"
OTHER_FIELDS = "identifiant utilisateur réseau numéro erreur dossier projet"
NOT_PASSWORDS = """
    faux faible fort court vide requis obligatoire perdu nouveau bon mauvais trop facile identique les des
    une dans sur par pour avec pas voir même votre ton mon ici
"""
COPULA = [r",? ?(?:c['’])?(?:est(?: le)?|était|sera)\b(?: (?:maintenant|désormais|toujours)\b)?"]
BECOMES = ["en|par"]
BELONGING = [r"d[eu]|des|pour|wi-?fi|admin"]
NAMES_AS_SECRET = [r"(?:c['’])?est (?:mon|le)|comme"]
USING = [r"avec|utiliser?|taper?|mis|et"]
DEVICE = ["portable"]
PAYMENT_CARD = [r"\bcarte\b"]
