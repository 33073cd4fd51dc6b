"""Japanese."""

STOP_CHARACTERS = "は が の を に で と か す ま た"

# Dates in digits, such as 3月4日, are written as in Chinese and read by its grammar.
DATE_WORDS = {
    "weekday": "月曜, 火曜, 水曜, 木曜, 金曜, 土曜, 日曜",
    "near": "一昨日/おととい, 昨日/きのう/昨夜, 今日/今朝/今夜, 明日/あした, 明後日/あさって",
    "direction": "先/昨, 今, 来",
    "unit": "週, 月, 年",
}
DATE_FORMS = {
    r"{near}": "一昨日",
    r"{weekday}日?": "金曜日",
    r"{direction}{unit}の?{weekday}日?": "先週の金曜日",
    r"{direction}{unit}(?!の?\d|[初末底])": "先週の会議",
}
NOT_DATES = {r"毎週の?\w曜日?": "毎週月曜日"}
HOMOGRAPHS = ("週 月 年 昨日 今日 明日 今朝", r"[ぁ-ヿ]")  # without kana, the text may be Chinese

LOGBOOK_WORDS = """
    概要 メモ その他 続き 事項 状態 完了 タスク 作業 修正 学んだこと 申し送り まとめ 業務
"""

# Credentials
CODE_LABELS = "ロック 解除"
WEAK_PASSWORD_LABELS = "パス"
PIN_LABELS = "セキュリティコード"
PASSWORD_LABELS = "パスワード 暗証番号 暗号化キー パスコード パスフレーズ 合言葉"
TOKEN_LABELS = "トークン シークレット apiキー バックアップコード 復旧コード リカバリーコード"
LOGIN_LABELS = "ログイン"
ACCESS_LABELS = "アカウント ユーザー 解除 で開"
COPULA = {"[はをが]、?": "は"}
NAMES_AS_SECRET = {"が": "が"}
DEVICE = {"スマホ|携帯|タブレット|パソコン": "スマホ"}
PAYMENT_CARD = {"カード": "カード番号"}
