"""Secrets that their format gives away: a provider's key, a PEM block, a URL, a command's flag, a card."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from engine.text.credentials.labels import names_a_secret
from engine.text.credentials.values import STRONG, Shape, has_digit, is_stand_in, shape_of
from engine.text.languages import Cue, Words
from engine.text.split import Span

# A key starts a word, or follows an escaped line break in serialised JSON.
_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt]))"
# What follows each provider's prefixes.
_KEY_FORMATS = {
    ("sk-", "xai-", "pplx-", "tvly-", "nvapi-", "glpat-", "GOCSPX-", "pypi-AgE", "dckr_pat_"): r"[\w-]{16,}+",
    ("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "sb_secret_"): r"\w{12,}+",
    ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "dop_v1_", "shpat_", "lin_api_"): r"\w{20,}+",
    ("hf_", "gsk_", "npm_", "ntn_", "r8_", "sk_", "sbp_", "secret_"): r"[A-Za-z0-9]{24,}+",
    ("xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "xapp-", "tskey-"): r"[\w-]{10,}+",
    ("AKIA", "ASIA"): r"[A-Z0-9]{16}\b",
    ("AIza", "ya29.", "hvs.", "ATATT3", "xkeysib-"): r"[\w-]{24,}+",
    ("glsa_", "figd_", "sntrys_", "sntryu_", "pscale_pw_", "pscale_tkn_", "PMAK-", "1//0"): r"[\w+/=-]{24,}+",
    ("dp.st.", "dp.pt.", "django-insecure-"): r"[^\s'\"]{24,}+",
    ("dapi", "key-"): r"[a-z\d]{32}\b",
    ("re_",): r"[A-Za-z\d]{8,9}_[A-Za-z\d]{20,}+",
    ("SG.",): r"[\w-]{16,}+\.[\w-]{16,}+",
    ("eyJ",): r"[\w-]{8,}+\.[\w-]{2,}+\.[\w-]*+",
    ("AGE-SECRET-KEY-",): r"\w{20,}+",
}
_PEM_LINE = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+|[A-Za-z0-9+/=]{16,}+"
_BASE32 = r"(?:[A-Z2-7]{4} ?){3,15}[A-Z2-7]{4}"
_PEM_GAP = r"(?:[\s>]|\\+[nr])*+"
_ARGUMENT = r"""['"]?(?P<secret>(?<=')[^'\n]{1,200}+|(?<=")[^"\n]{1,200}+|(?!-)[^\s'"`]{1,200}+)"""
_QUOTED = f"(?=['\"]){_ARGUMENT}"
# Programs, and the flag after which each takes a password.
_PASSWORD_FLAGS = {
    ("mysql", "mariadb", "7z ", "unrar "): "-p",
    ("sshpass", "docker login", "podman login", "az login", "mongo", "oc login"): "-p ?",
    ("redis-cli",): "-a ",
    ("zip ", "sqlcmd", "mosquitto_", "ipmitool"): "-P ",
    ("sqlplus", "expdp", "impdp"): r"\w{1,40}+/",
    ("ldapsearch",): "-w ",
    ("curl ", "http "): r"""(?:-u|--user|--auth)[ =]?['"]?[\w.@-]{1,100}+:""",
    ("smbclient",): r"-U ['\"]?[\w.\\/-]{1,100}+%",
    ("htpasswd",): r"-\w{0,3}b\w{0,3} \S{1,200}+ \S{1,100}+ ",
    ("openssl",): r"(?:-k |-pass\w{0,3} pass:)",
}
# Calls, and how many arguments each takes before a password.
_PASSWORD_ARGUMENTS = {
    ("auth=(", "basicauth(", ".login(", ".authenticate("): 1,
    ("credential(", "credentials.basic(", "wifi.begin("): 1,
    ("mysqli(", "mysqli_connect(", "new pdo(", "getconnection(", "new sequelize(", "dbi->connect("): 2,
}
# Commands that file a secret away. Each value that they are given is one, unless its name says not.
_FILING = re.compile(r"(?:kv put|kv patch|create secret|secrets? set|put-parameter) (?:\\\n|[^\n|;&])++")
_FILED = re.compile(rf"(?<![\w.-])(?:(?P<name>[\w.]{{1,60}}+)=|--(?:value|body)[ =])(?!@){_ARGUMENT}")
# A line of .pgpass, after its host: port, database, user and password.
_PGPASS = re.compile(r""":(?:\d{4,5}|\*):(?:(?![\da-f]{1,4}:|\d)[\w*.@-]{1,63}+:){2}(?P<secret>[^\s'"`]++)""")
_CARD = re.compile(r"(?<![\d.-])[2-9]\d{3}(?:[ -]?\d){9,15}(?![\d-])")
_EXPIRY = re.compile(r"(?<![\d/])[01]?\d/(?:20)?[23]\d(?![\d/])")  # with one, a mistyped number counts too
# Little but a password mixes a word, a capital, a digit and a symbol: Forklift!38, Biscuit&Gravy7.
_COMPOSED = re.compile(
    r"""(?ax) [A-Z] (?<![!\#-&)-9<-Z\\^_a-z|~].) (?=\w{0,20}+[!@#$%&*]) (?=\S{0,30}\d) (?=\S{0,30}[a-z]{3})
    (?!\w*+(?:[!$]+[A-Z]{1,3}\$?\d|@\d{1,3}\b|\#[\dA-F]+\b|%[\dA-F]{2}|\*+\w))  # Sheet1!A1, Recall@10, Bug#1
    \w*+ (?:[!@\#$%&*]++\w{1,20}+|(?<=\d\d)[!#$*]++){1,3}+ (?<=\S{8}) (?![#-&(*+/<=>@-_a-~-]|[.:]\w)
    """
)
# Whatever an environment variable is called, a long random value in it is a secret unless its name says not.
_VARIABLE = re.compile(
    r"""(?a)(?<!\w)(?P<name>[A-Za-z]\w{1,60}+)["']?(?: ?= ?|: )["']?"""
    r"""(?=(?P<secret>[\w+/=!#$%^&*@-]{16,2000}+)(?![.:]\w))"""
)
# Any other name must say that it is for signing, or the like.
_NAMES_A_KEY = re.compile(r"(?i)(?:^|_)(?:sk|hmac|salt|pepper|sign(?:ing|er)|seed)$")
_BOT_TOKEN = re.compile(r"(?a)(?<![\w.-])[MNO][A-Za-z\d]{23,27}+\.[\w-]{6}\.[\w-]{27,40}+")  # Discord's
_NAMES_SOMETHING_PUBLIC = re.compile(
    r"(?:^|_)(?:\w*IDS?|SHA\d*|MD5|HASH|DIGEST|CHECKSUM|COMMIT|REV|REVISION|REF|TAG|VERSION|RELEASE|BUILD"
    r"|FINGERPRINT|THUMBPRINT|PUB\w*|PK|SITE\w*|ADDR|ADDRESS|NAME|PATH|DIR|FILE|URL|HOST|BUCKET|IMAGE|MODEL"
    r"|BRANCH|PROJECT|ORG|TENANT|ACCOUNT|PRICE|ETAG|HEAD)(?:_|$)"
)
_CARD_REACH = 80  # how far from a word such as "card" its number may stand


@dataclass(frozen=True)
class _Format:
    """The pattern is tried only where an opening stands, which is far faster than a search."""

    openings: tuple[str, ...]  # every way a match can begin
    pattern: str  # with a group named secret
    is_secret: Callable[[str], bool] = lambda value: not is_stand_in(value, quoted=True)

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern)


def formatted_secrets(text: str, folded: str) -> Iterator[Span]:
    for opening, known in [pair for pair in _OPENINGS if pair[0] in folded]:
        start = folded.find(opening)
        while start >= 0:
            match = known.regex.match(text, start)
            if match and known.is_secret(match["secret"]):
                yield match.span("secret")
            start = folded.find(opening, match.end() if match else start + 1)
    yield from (match.span() for regex in (_COMPOSED, _BOT_TOKEN) for match in regex.finditer(text))
    yield from (each.span("secret") for each in _VARIABLE.finditer(text) if _is_a_key(*each.groups()))
    yield from (each.span("secret") for each in _PGPASS.finditer(text) if _is_filled_in(each["secret"]))
    for command in _FILING.finditer(text):
        for each in _FILED.finditer(text, *command.span()):
            is_public = _NAMES_SOMETHING_PUBLIC.search((name := each["name"] or "").upper())
            if _is_value(each["secret"]) and not is_public and name.lower() not in Words.OTHER_FIELDS:
                yield each.span("secret")
    for card in _CARD.finditer(text):
        near = text[max(card.start() - _CARD_REACH, 0) : card.end() + _CARD_REACH]
        if (_passes_luhn(card[0]) or _EXPIRY.search(near)) and Cue.PAYMENT_CARD.found_in(near):
            yield card.span()


def _is_a_key(name: str, value: str) -> bool:
    if _NAMES_SOMETHING_PUBLIC.search(name.upper()):
        return False
    if _NAMES_A_KEY.search(name):
        return has_digit(value) and bool(shape_of(value))
    return name.isupper() and "_" in name and _is_encoded(value)


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _is_key(value: str) -> bool:
    """Tells a key from a mask, or from a name such as sk-learn-compatible-estimators."""
    return not re.fullmatch(r"[a-z]{1,15}(?:[-_][a-z]{1,15})*+|[\w-]{1,14}?[xX]{5,}+", value)


def _is_filled_in(value: str) -> bool:
    return not is_stand_in(value, quoted=True) and not names_a_secret(value)


def _is_value(value: str) -> bool:
    return shape_of(value, quoted=True) is not Shape.HARMLESS


def _is_token(value: str) -> bool:
    return bool(shape_of(value) & STRONG)


def _is_encoded(value: str) -> bool:
    return shape_of(value) is Shape.RANDOM or bool(re.fullmatch(r"[\da-f]{32,}", value))


def _any_of(openings: tuple[str, ...]) -> str:
    return f"(?:{'|'.join(map(re.escape, openings))})"


_FORMATS = (
    _Format(
        ("-----begin ",),
        # The end is optional: a key cut short is still a secret.
        rf"(?P<secret>-----BEGIN [A-Z ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----(?:{_PEM_GAP}(?:{_PEM_LINE}))++"
        rf"(?:(?:{_PEM_GAP}[A-Za-z0-9+/=.]++){{0,8}}+{_PEM_GAP}-----END [A-Z ]{{1,40}}-----)?)",
        lambda _value: True,
    ),
    *(
        _Format(prefixes, rf"(?a){_START}(?P<secret>{_any_of(prefixes)}{rest})", _is_key)
        for prefixes, rest in _KEY_FORMATS.items()
    ),
    *(
        _Format(programs, rf"{_any_of(programs)}[^\n|;]{{0,200}}?(?<= ){flag}{_ARGUMENT}", _is_filled_in)
        for programs, flag in _PASSWORD_FLAGS.items()
    ),
    _Format(("2fa", "totp", "authenticator"), rf"[^\n]{{0,60}}?\b(?P<secret>{_BASE32})\b"),
    _Format(("://",), r"://(?P<secret>[\w-]{20,200}+)@(?=\w)", _is_encoded),  # a token as the user
    _Format(("appid=",), r"appid=(?P<secret>[\da-f]{32})"),  # OpenWeather
    _Format(("wifi:",), r"WIFI:(?:[^;\n]{1,100}+;){0,3}?P:(?P<secret>[^;\n]{1,100}+)"),  # a QR code
    _Format(("/user:",), rf"(?<= )/user:\S{{1,100}}+ {_ARGUMENT}", _is_token),  # net use
    _Format((":aa",), r"(?a)(?<=\d{8}):(?P<secret>AA[\w-]{30,}+)"),  # a Telegram bot
    _Format(
        ("hooks.slack.com", "discord"),
        r"(?a)(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,}+)",
    ),
    _Format(("://",), r"://[^\s:/@]{0,100}+:(?P<secret>[^\s/\"]{1,200})@(?=[\w\[])", _is_filled_in),
    _Format(("echo ",), rf"""echo (?:-n )?{_ARGUMENT}['"]? ?\| ?(?:sudo -S|.{{0,100}}--password-stdin)"""),
    _Format(("echo ",), r"""echo ['"]?\w{1,40}+:(?P<secret>[^\s'"]{1,200}+)['"]? ?\| ?(?:sudo )?chpasswd"""),
    _Format(("identified ",), rf"(?i)identified (?:with \w{{1,40}}+ )?by {_QUOTED}", _is_filled_in),
    _Format(("convertto-securestring ",), rf"(?i)convertto-securestring {_QUOTED}"),
    *(
        _Format(calls, rf"(?i){_any_of(calls)}(?:[^,()\n]{{1,100}}+, ?){{{before}}}{_QUOTED}", _is_value)
        for calls, before in _PASSWORD_ARGUMENTS.items()
    ),
    _Format(
        ("authorization",),
        r"""(?ai)authorization\\?["']?[:=] *+\\?["']?[a-z-]{3,12}+ ++"""
        r"""(?P<secret>[\w.~+/=-]{8,}+)""",
        lambda value: bool(shape_of(value) & (STRONG | Shape.NAME | Shape.SLUG)),
    ),
    _Format(("bearer ",), r"(?ai)bearer ++(?P<secret>[\w.~+/=-]{12,}+)", _is_token),
    _Format(
        ("cookie:",),
        r"(?ai)cookie:[^\n]{0,200}?(?:sess|sid|auth)\w{0,20}+=(?P<secret>[\w.%+/=-]{12,}+)",
        _is_token,
    ),
    _Format(("sig=", "signature="), r"(?ai)(?<=[?&-])sig(?:nature)?=(?P<secret>[\w%+/=-]{20,}+)", _is_token),
    _Format(("cvv", "cvc"), r"(?i)cv[vc]2?[^\d\n]{1,12}?(?P<secret>\d{3,4})(?![\d-])"),
)


_OPENINGS = [(opening.lower(), known) for known in _FORMATS for opening in known.openings]
