"""Korean. Particles join the word before them, so the forms do not ask where a word ends."""

DATE_WORDS = {
    "month": "1월, 2월, 3월, 4월, 5월, 6월, 7월, 8월, 9월, 10월, 11월, 12월",
    "weekday": "월요일, 화요일, 수요일, 목요일, 금요일, 토요일, 일요일",
    "near": "그저께/그제, 어제/어젯밤, 오늘, 내일, 모레",
    "direction": "지난/저번, 이번, 다음",
    "unit": "주, 달, 해",
}
DATE_FORMS = {
    r"\b{near}": "어제는",
    r"(?:{direction} ?)?{weekday}": "지난 금요일에",
    r"{direction} ?{unit} ?{weekday}": "지난주 금요일",
    r"{direction} ?{unit}(?=\b|[에는은의도부까])": "지난주에",
    r"(?:{year}년 ?)?(?<!\d){month}(?: ?{day}일)?": "2026년 3월 3일",
}
NOT_DATES = {r"매주 ?\w+|그제[야서]|오늘날": "매주 월요일"}

# Credentials
PIN_LABELS = "핀_번호"
CODE_LABELS = "잠금"
PASSWORD_LABELS = "비밀번호 비번 암호 패스워드 잠금_번호"
TOKEN_LABELS = "토큰 api_키 시크릿 인증키 백업_코드 복구_코드 시크릿_키"
LOGIN_LABELS = "로그인"
ACCESS_LABELS = "계정 아이디 와이파이"
OTHER_FIELDS = "계정 아이디"
COPULA = {"[은는이가을를]": "는"}
DOOR = {"(?:현관|도어락) ?$": "현관 "}
DEVICE = {"폰|태블릿|노트북": "엄마 폰"}
PAYMENT_CARD = {"카드": "카드 번호"}
