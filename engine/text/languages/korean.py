"""Korean. Particles join the word before them, so the forms do not ask where a word ends."""

THIRD_PERSON = "그녀는 그녀의 그는 그의 걔는 걔"

# Credentials
PIN_LABELS = "핀_번호"
CODE_LABELS = "잠금"
PASSWORD_LABELS = "비밀번호 비번 암호 패스워드 잠금_번호"
TOKEN_LABELS = "토큰 api_키 시크릿 인증키 백업_코드 복구_코드 시크릿_키"
LOGIN_LABELS = "로그인"
ACCESS_LABELS = "계정 아이디 와이파이"
OTHER_FIELDS = "계정 아이디"
COPULA = ["[은는이가을를]"]
DOOR = ["(?:현관|도어락) ?$"]
DEVICE = ["폰|태블릿|노트북"]
PAYMENT_CARD = ["카드"]
