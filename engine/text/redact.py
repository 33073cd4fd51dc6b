"""Remove credentials from text before it is stored.

A secret is known by its shape (a provider's key, a PEM block) or by its label ("password: ...").
Randomness alone never counts, so commit hashes and UUIDs survive.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

REDACTED = "[redacted]"

Judge = Callable[[re.Match[str]], bool]

# A key starts a word, or follows an escaped line break in serialised JSON.
_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt]))"

# What follows each provider's prefixes.
_KEY_SHAPES = {
    ("sk-", "xai-", "pplx-", "tvly-", "nvapi-", "glpat-", "GOCSPX-", "pypi-AgE"): r"[\w-]{16,}+",
    ("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"): r"\w{12,}+",
    ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "dop_v1_", "shpat_", "lin_api_"): r"\w{20,}+",
    ("hf_", "gsk_", "npm_", "ntn_", "r8_", "sk_"): r"[A-Za-z0-9]{30,}+",
    ("xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "xapp-", "tskey-"): r"[\w-]{10,}+",
    ("AKIA", "ASIA"): r"[A-Z0-9]{16}\b",
    ("AIza", "ya29."): r"[\w-]{30,}+",
    ("SG.",): r"[\w-]{16,}+\.[\w-]{16,}+",
    ("eyJ",): r"[\w-]{8,}+\.[\w-]{2,}+\.[\w-]*+",
    ("AGE-SECRET-KEY-",): r"\w{20,}+",
}

_PASSWORD_NAME = r"pass(?:word|wd|phrase)|pwd|(?<=[_.-])pass|пароль"
_KINDS_OF_KEY = ("api", "access", "secret", "private", "account", "signing", "encryption")
_TOKEN_NAME = (
    r"secret|token|credentials?|(?-i:_KEY|_auth)"
    rf"|(?:{'|'.join(_KINDS_OF_KEY)})[ _-]?key"
)
_PASSWORD_CUES = ("pass", "pwd", "пароль")
_TOKEN_CUES = (*_KINDS_OF_KEY, "token", "credential", "_key", "_auth")

# A value is quoted (the quote may itself be escaped) or runs to the next space, less closing punctuation.
_QUOTED = r"""(?P<quote>\\?["'`])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n\\])){1,200}+)(?P=quote)"""
_CURLY = r"[“‘「](?P<curly>[^\n“‘「”’」]{1,200}+)[”’」]"
_BARE_CHAR = r"""[^\s"'`\\\u2018-\u201f\u2e80-\u9fff\uff00-\uffef]"""
_BARE = rf"""["'`]?(?P<bare>(?:(?!&\w{{1,30}}=){_BARE_CHAR})++)"""
_VALUE = rf"(?:{_QUOTED}|{_CURLY}|{_BARE})"
_ASSIGNED = rf"""\\?["']?\]?\**+[ \t]*+(?P<sign>=>|:=|[:：=](?![=:]))(?:\*\*)?[ \t]*+{_VALUE}"""
_SAID = (
    r"(?: (?:for|to|of|on|at)(?: [^\s,;!?]{1,40}+){1,4}?)?"
    r"(?:['’]s| is| was| will be| (?:has been |was )?(?:changed|set|reset) to| to(?= \S{0,40}\d))"
    rf"(?: now| still| just)?:?[ \t]++{_VALUE}"
)
_SAID_IN_CHINESE = rf"[ \t]*+(?:就?是|为|為|[改设换]置?[成为]了?)?[ \t]*+[:：=]?[ \t]*+{_VALUE}"
_NOT_A_DOOR = r"(?<![门門锁鎖禁柜箱])(?<![门門锁鎖禁柜箱]的)(?<!door )(?<!gate )"

# These stand for a secret without being one: a variable, a template, a mask, a path.
_STAND_IN = re.compile(r"\$[A-Z_]+$|\$[{(]|%[(s]|\{\{|\{\w*\}|<[\w -]+>|[*x.•…]+$|~?/[a-z.]+/|\./|your[_-]")
_CODE = re.compile(
    r"[(\[{<]/?[A-Za-z_.]*+(?:$|[(\[>])|[a-z_][\w.]*+[(\[](?:[A-Za-z_.]*+$|0$)"
    r"|[a-z_]*_(?:password|token|key)$|pwd$|(?:self|os|process|settings|config|args|env)\."
)
_ORDINARY_WORDS = frozenset(
    """a an the my your his her our their its this that it in on at of for to with from by as and or but if
    not no too so very still also now just only always never then what where which how why when is are was
    wrong right correct incorrect invalid valid weak strong long short safe secure insecure empty blank fine
    good bad ok okay old new same different set reset gone lost forgotten unknown private secret optional
    there here easy hard simple complex important necessary ready out up down about like case one
    str string int bytes bool text none null nil true false yes undefined password token""".split()  # noqa: SIM905
)
_INFLECTED = re.compile(r"[a-zA-Z][a-z]+(?:ed|ing|ly|[ai]ble|ive)")
_CLAUSE_END = re.compile(r"[ \t]*+(?:[^\w\s]|[\r\n]|$|(?:and|but|so|if|for|please|now|btw)\b|[^\x00-\x7f])")
_CLOSING_PUNCTUATION = ".,;:?)]}*"


@dataclass(frozen=True)
class _Rule:
    """One kind of secret. The pattern is tried only where a cue stands, which is far faster than a search."""

    cues: tuple[str, ...]  # every way a match can begin, in lower case
    pattern: str
    is_secret: Judge = lambda match: True


def redact(text: str) -> str:
    """Replace each credential with `[redacted]`, keeping every line break."""
    folded = _folded(text)
    for rule in _RULES:
        starts = [start for cue in rule.cues if cue in folded for start in _positions(folded, cue)]
        if starts and (redacted := _apply(rule, text, sorted(starts))) != text:
            text, folded = redacted, _folded(redacted)
    return text


def redact_json(value: Any) -> Any:
    """Redact decoded JSON, such as a tool's arguments, where a key may be what marks the secret."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, list):
        return [redact_json(item) for item in value]
    if isinstance(value, dict):
        return {redact(key): _redact_member(key, item) for key, item in value.items()}
    return value


def _redact_member(key: str, value: Any) -> Any:
    if isinstance(value, str | int) and not isinstance(value, bool):
        label = f'{key}: "'
        unquoted = re.sub(r'["\\\s]', " ", str(value)[:200])
        if redact(f'{label}{unquoted}"') == f'{label}{REDACTED}"':
            return REDACTED
    return redact_json(value)


def _folded(text: str) -> str:
    """Lower case, with every character where it was. Only İ would become two."""
    return text.replace("İ", "I").lower()


def _positions(folded: str, cue: str) -> Iterator[int]:
    position = -1
    while (position := folded.find(cue, position + 1)) >= 0:
        yield position


def _apply(rule: _Rule, text: str, starts: list[int]) -> str:
    pattern = re.compile(rule.pattern)
    parts = []
    copied_to = matched_to = 0
    for start in starts:
        if start < matched_to or not (match := pattern.match(text, start)):
            continue
        matched_to = match.end()
        secret = _value(match)
        if secret and not secret.startswith(REDACTED[:-1]) and rule.is_secret(match):
            secret_start = match.start(_value_group(match))
            parts += [text[copied_to:secret_start], REDACTED, *re.findall(r"\r?\n", secret)]
            copied_to = secret_start + len(secret)
    return "".join(parts) + text[copied_to:]


def _value_group(match: re.Match[str]) -> str:
    """The value is the last group of every pattern."""
    return match.lastgroup or "secret"


def _value(match: re.Match[str]) -> str:
    group = _value_group(match)
    return match[group].rstrip(_CLOSING_PUNCTUATION) if group == "bare" else match[group]


def _is_not_words(match: re.Match[str]) -> bool:
    """Tells a key from a name such as sk-learn-compatible-estimators."""
    return not re.fullmatch(r"[a-z]{1,15}(?:[-_][a-z]{1,15})*+", _value(match))


def _is_filled_in(match: re.Match[str]) -> bool:
    value = _value(match)
    return not (_STAND_IN.match(value) or (_value_group(match) == "bare" and _CODE.match(value)))


def _is_token(match: re.Match[str]) -> bool:
    """`token` and `secret` also name harmless things, so the value must look like a credential."""
    value = _value(match)
    if len(value) < 8 or " " in value or not value.isascii() or not _is_filled_in(match):
        return False
    if re.search(r"\d", value):
        return not value.isdigit() or len(value) >= 12
    is_variable = re.search(r"[A-Z]=", match[0]) is not None
    return is_variable or (len(value) >= 20 and not re.search(r"[_.]", value))


def _is_password(match: re.Match[str]) -> bool:
    """Any value will do, except a word that carries on the sentence: "my password is too short"."""
    value = _value(match)
    if not _is_filled_in(match):
        return False
    if _value_group(match) != "bare":
        return bool(value.strip())
    if len(value) < 3 or value.lower().rstrip("!") in _ORDINARY_WORDS:
        return False
    if not value.replace("-", "").isalpha() or match.groupdict().get("sign") == "=":
        return True
    ends_clause = _CLAUSE_END.match(match.string, match.start("bare") + len(value)) is not None
    return ends_clause and not _INFLECTED.fullmatch(value.rpartition("-")[2])


def _is_passphrase(match: re.Match[str]) -> bool:
    """Several words with no grammar between them."""
    words = _value(match).lower().split()
    return _ORDINARY_WORDS.isdisjoint(words[1:]) and not _INFLECTED.fullmatch(words[0])


def _has_digit(match: re.Match[str]) -> bool:
    return len(_value(match)) >= 4 and any(map(str.isdigit, _value(match))) and _is_filled_in(match)


def _key_rule(prefixes: tuple[str, ...], rest: str) -> _Rule:
    pattern = rf"(?a){_START}(?P<secret>(?:{'|'.join(map(re.escape, prefixes))}){rest})"
    return _Rule(tuple(prefix.lower() for prefix in prefixes), pattern, _is_not_words)


_PEM_LINE = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+|[A-Za-z0-9+/=]{16,}+"
_PEM_GAP = r"(?:[\s>]|\\+[nr])*+"

_RULES = (
    _Rule(
        ("-----begin ",),
        # The end is optional: a key cut short is still a secret.
        rf"(?P<secret>-----BEGIN [A-Z ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----(?:{_PEM_GAP}(?:{_PEM_LINE}))*+"
        rf"(?:(?:{_PEM_GAP}[A-Za-z0-9+/=.]++){{0,8}}+{_PEM_GAP}-----END [A-Z ]{{1,40}}-----)?)",
    ),
    *(_key_rule(prefixes, rest) for prefixes, rest in _KEY_SHAPES.items()),
    _Rule((":aa",), r"(?a)(?<=\d{8}):(?P<secret>AA[\w-]{30,}+)"),  # a Telegram bot
    _Rule(
        ("hooks.slack.com", "discord"),
        r"(?a)(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,}+)",
    ),
    _Rule(("://",), r"://[^\s:/@]{0,100}+:(?P<secret>[^\s/\"]{1,200})@(?=[\w\[])", _is_filled_in),
    _Rule(
        ("curl ",),
        r"curl(?: [^\n]{0,200}?)? (?:-u|--user)[ =]['\"]?[\w.@-]{1,100}+:(?P<secret>[^\s'\"]++)",
        _is_filled_in,
    ),
    _Rule(
        ("authorization",),
        r"""(?ai)authorization\\?["']?[:=] *+\\?["']?(?:basic|bearer|token|bot) ++"""
        r"(?P<secret>[\w.~+/=-]{8,}+)",
        _is_filled_in,
    ),
    _Rule(("bearer ",), r"(?ai)bearer ++(?P<secret>[\w.~+/=-]{12,}+)", _is_token),
    _Rule(
        ("pass",),
        r"(?i)pass(?:word|phrase)(?: is|:) (?P<secret>[a-z]{3,12}+(?: [a-z]{3,12}+){3,11}+)(?=[.,]|\r?\n|$)",
        _is_passphrase,
    ),
    _Rule(_PASSWORD_CUES, rf"(?i){_NOT_A_DOOR}(?:{_PASSWORD_NAME}){_ASSIGNED}", _is_password),
    _Rule(_PASSWORD_CUES, rf"(?i){_NOT_A_DOOR}(?:pass(?:word|wd|phrase)|pwd){_SAID}", _is_password),
    _Rule(("--pass",), rf"--pass(?:word|phrase)? ++(?!-){_VALUE}", _is_password),
    _Rule(("password ",), rf"(?i){_NOT_A_DOOR}password (?!\[){_VALUE}", _has_digit),
    _Rule(("пароль",), rf"(?i)пароль(?: от \S{{1,40}}+)?(?: [—–-]| это|:)? {_VALUE}", _has_digit),
    _Rule(("密码", "密碼", "口令"), rf"{_NOT_A_DOOR}(?:密码|密碼|口令){_SAID_IN_CHINESE}", _is_password),
    _Rule(_TOKEN_CUES, rf"(?i)(?:{_TOKEN_NAME}){_ASSIGNED}", _is_token),
    _Rule(_TOKEN_CUES, rf"(?i)(?:{_TOKEN_NAME}){_SAID}", _is_token),
    _Rule(("--",), rf"--(?:[a-z]{{1,12}}-)?(?:token|secret|api-key) ++(?!-){_VALUE}", _is_token),
    _Rule(
        ("密钥", "秘钥", "令牌", "token", "secret", "key"),
        rf"(?i)(?:密钥|秘钥|令牌|(?:token|secret|key)(?= ?[是为])){_SAID_IN_CHINESE}",
        _is_token,
    ),
)
