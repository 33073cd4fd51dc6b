"""Japanese."""

STOP_CHARACTERS = "は が の を に で と か す ま た"

# Dates in digits, such as 3月4日, are written as in Chinese and read by its grammar.

THIRD_PERSON = "彼"

# Credentials
CODE_LABELS = "ロック 解除"
WEAK_PASSWORD_LABELS = "パス"
PIN_LABELS = "セキュリティコード"
PASSWORD_LABELS = "パスワード 暗証番号 暗号化キー パスコード パスフレーズ 合言葉"
TOKEN_LABELS = "トークン シークレット apiキー バックアップコード 復旧コード リカバリーコード"
LOGIN_LABELS = "ログイン"
ACCESS_LABELS = "アカウント ユーザー 解除 で開"
COPULA = ["[はをが]、?"]
NAMES_AS_SECRET = ["が"]
DEVICE = ["スマホ|携帯|タブレット|パソコン"]
PAYMENT_CARD = ["カード"]
