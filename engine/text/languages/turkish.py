"""Turkish."""

THIRD_PERSON = "onun onların"

# Credentials
PASSWORD_LABELS = """
    şifre şifrem şifresi şifremiz parola parolam parolası şifremi şifreyi şifresini şifren parolamı parolayı
"""
WEAK_TOKEN_LABELS = "anahtarı"
LOGIN_LABELS = "giriş"
ACCESS_LABELS = "kullanıcı"
PAYMENT_CARD = [r"\bkart"]
