"""Turkish."""

DATE_WORDS = {
    "month": "ocak, şubat, mart, nisan, mayıs, haziran, temmuz, ağustos, eylül, ekim, kasım, aralık",
    "weekday": "pazartesi, salı, çarşamba, perşembe, cuma, cumartesi, pazar",
    "near": "evvelsi gün/önceki gün, dün, bugün, yarın, öbür gün",
    "direction": "geçen/geçtiğimiz, bu, gelecek/önümüzdeki",
    "unit": "hafta, ay, yıl/sene",
}
DATE_FORMS = {
    r"\b{near}\b": "dün",
    r"\b(?:{direction} )?{weekday}\b": "geçen cuma",
    r"\b{direction} {unit}\b": "geçen hafta",
    r"{day} {month}\b(?: {year})?": "3 Mart 2026",
    r"\b{month} (?:ayında|{year})": "mayıs ayında",
}
NOT_DATES = {r"\bher (?:pazar|salı|çarşamba|perşembe|cuma)\w*": "her cuma"}
HOMOGRAPHS = ("pazar", r"pazar günü|(?:geçen|bu|gelecek) pazar")  # also a market

# Credentials
PASSWORD_LABELS = """
    şifre şifrem şifresi şifremiz parola parolam parolası şifremi şifreyi şifresini şifren parolamı parolayı
"""
WEAK_TOKEN_LABELS = "anahtarı"
LOGIN_LABELS = "giriş"
ACCESS_LABELS = "kullanıcı"
PAYMENT_CARD = {r"\bkart": "kart numaram"}
