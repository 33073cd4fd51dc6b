import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.credentials import examples, fit, mistakes
from engine.text.credentials.candidates import candidates_in
from engine.text.credentials.scoring import shipped_weights
from engine.text.redact import REDACTED, redact, redact_json

# Made-up keys are put together here, so that no scanner takes this file for a leak.
BODY = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PREFIXES = ["sk-", "sk-ant-api03-", "sk-proj-", "ghp_", "github_pat_", "xoxb-", "AIza", "hf_", "sk_live_"]
KEYS = [
    *(prefix + BODY for prefix in PREFIXES),
    "AKIA" + "ABCDEFGH23456789",
    f"eyJ{BODY}.eyJ{BODY}.{BODY}",
]
PEM = "\n".join(
    ["-----BEGIN RSA " + "PRIVATE KEY-----", BODY * 2, BODY * 2, "Zm9v==", "-----END RSA PRIVATE KEY-----"]
)

LABELLED = [
    ("my password is {}", "hunter2"),
    ("My password is {}.", "swordfish"),
    ("my password is {} and I keep forgetting it", "swordfish"),
    ("my password is {}", "correct horse battery staple"),
    ("the password for the staging box is {}, keep it safe", "Tr0ub4dor&3"),
    ('the wifi password is "{}"', "blue fish"),
    ("I changed my password to {} today", "n3w-one!"),
    ("log in as ada with password {} please", "hunter22"),
    ("- **Password**: {}", "hunter2"),
    ("- **Password:** `{}`", "hunter"),
    ("DB_PASSWORD={}\nDB_HOST=db", "letmein"),
    ("export SMTP_PASS='{}'", "let me in"),
    ('{{"user": "ada", "password": "{}"}}', 'a\\"b c'),
    ('"{{\\"password\\": \\"{}\\"}}"', "hunter2"),
    ("password: {}\r\nuser: ada", "letmein"),
    ("mysql --password {} -h db", "hunter2"),
    ("postgres://ada:{}@db.example/app", "p@ss:w0rd"),
    ("redis://:{}@localhost", "letmein"),
    ("curl -u ada:{} https://example.com", "letmein"),
    ("https://example.com/?access_token={}&page=2", BODY),
    ("Authorization: Bearer {}", BODY),
    ("authorization: Basic {}", "YWRhOmxldG1laW4="),
    ("AWS_SECRET_ACCESS_KEY={}", f"wJal/{BODY}+x"),
    ("password: {}", "my(pass9"),
    ("MAPS_KEY={}", BODY),
    ("İİ https://api.telegram.org/bot123456789:{}/getMe", f"AA{BODY}"),
    ("x-api-key: {}", "0b8f6a52-7c1e-4d0a-9f3b-2a6c1e5d7b90"),
    ("my API key is {}.", BODY),
    ("我的密码是{}，别告诉别人", "hunter2"),
    ("数据库密码：{}。", "Abc@1234"),
    ("密码改成了 {}", "swordfish"),
    ("我的token是{}", BODY),
    ("my API key is {} for now", f"{BODY}="),
    ("I had to pick a password for the tax site and chose {}", "Otter-Creek26"),
    ("Logins\n- Library: {}", "bookWorm_31"),
    ("the tablet unlocks with {}", "Greenhouse7"),
    ("p: {}", "Forklift!38"),
    ("мой пароль от почты {}", "hunter2"),
    ("the wifi password is {}", "hunter2"),
    ("keyPassword={}", "hunter2"),
    ("is {} any good?", "Gravy&Toast7"),
    ("ada@example.com / {}", "riverside_41"),
    ("the code for my tablet is {}", "730159"),
    ("Meine Passphrase ist {}", "grüne Eule mag Tee"),
    ("backup codes: {0} and {0}", "4410 9273"),
    ('new mysqli($host, "shop", "{}", "shop")', "letmein"),
    ("db.example.com:5432:shop:deploy:{}", "walnut"),
    ("echo '*:*:*:postgres:{}' >> ~/.pgpass", "Tr0ub4dor:3"),
    ("FROM node:22\nENV DB_PASSWORD {}\nENV PORT 8080", "walnut"),
    ("ENV STRIPE_LIVE {}", BODY),
    ("setenv PGPASSWORD {}", "walnut"),
    ("vault kv put -mount=secret shop/db username=deploy value={}", "walnut"),
    ("vault kv put secret/shop \\\n  stripe='{}'", "blue fish 42"),
    ("kubectl create secret generic db --from-literal=main={}", "Tr0ub4dor"),
    ("gh secret set DEPLOY --body {}", "walnut-7"),
]

HARMLESS = [
    "fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "job 0b8f6a52-7c1e-4d0a-9f3b-2a6c1e5d7b90, idempotency_key=0b8f6a52-7c1e",
    "the door code is 4821 and the locker is blue-116",
    "门锁密码是4821",
    "我忘记密码了，密码是什么？",
    "My password is too short. The password is stored in the vault. Your password is incorrect.",
    "the password was changed yesterday; the password is case-sensitive",
    "I use a password manager, and the password reset link expired",
    "the token is expired; a bearer token authenticates requests",
    "max_tokens=4096, token_count: 12345678, token: 200000",
    "def login(password: str, token: str | None = None):",
    'password = os.environ["DB_PASSWORD"]; token = next_token(stream)',
    "PASSWORD=$DB_PASSWORD API_KEY=<your key> TOKEN=${TOKEN}",
    "if password == other:",
    "User(password=hashed_password); password = argon2.hash(plain)",
    "<label>Password:</label> or Password: [Your Password]",
    "PWD=/home/ada/project",
    "task-management-and-scheduling-2026, sk-learn-compatible-estimators",
    "http://localhost:8080/users/@ada and ssh://git@example.com:22/repo",
    "The secret is patience. The key is consistency.",
    "To stream, pass `stream=True`; see Sheet1!A12 and Ed448PrivateKey, Ed25519PrivateKey",
    "Which password?\nport: 5432\ncommit: 9fceb02d0ae598e95dc970b74767f193",
    "locked out after too many passcode attempts",
    "SMTP_PASS=<ваш пароль>\nCLAVE_API=tu_clave_aqui",
    "mysql://nom:motdepasse@db/app and mongodb://<user>:<password>@c0.example.net/app",
    "my phone shows error code 4013; the code for the gate is 7301",
    "Recall@10 fell after Issue#123; token use fell with Gemma3-27B",
    "<!-- moon key=editor scope=shared -->",
    "hostname:port:database:username:password, as in db:5432:shop:deploy:$PGPASSWORD",
    "fe80:1234:abcd:ef01:2345 and root:*:0:0:Charlie:/root",
    "ENV NODE_ENV production\nENV DB_PASSWORD $DB_PASSWORD\nENV TOKEN_FILE /run/secrets/token",
    "vault kv put secret/shop cert=@cert.pem value=$VALUE && make target=release",
]


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("sentence", ["use {} for now", "密钥{}别外传", '"line\\n{}"', "({})"])
def test_a_key_is_known_by_its_shape(sentence, key):
    assert redact(sentence.format(key)) == sentence.format(REDACTED)


@pytest.mark.parametrize(("sentence", "secret"), LABELLED)
def test_a_secret_is_known_by_its_label(sentence, secret):
    assert redact(sentence.format(secret)) == sentence.format(REDACTED)


@pytest.mark.parametrize("text", HARMLESS)
def test_ordinary_text_survives(text):
    assert redact(text) == text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_private_key_goes_and_later_lines_keep_their_numbers(newline):
    text = f"before\n{PEM}\nafter".replace("\n", newline)
    assert redact(text).split(newline) == ["before", REDACTED, "", "", "", "", "after"]


def test_a_private_key_goes_when_cut_short_or_serialised():
    assert redact(PEM[:130] + "\nthat is all I have").split() == [REDACTED, "that", "is", "all", "I", "have"]
    assert json.loads(redact(json.dumps({"pem": PEM}))) == {"pem": REDACTED}


def test_json_is_redacted_by_key_and_by_content():
    arguments = {"password": 'a "b"', "env": [{"API_KEY": BODY}], "run": f"echo {KEYS[0]}", "max_tokens": 9}
    assert redact_json(arguments) == {
        "password": REDACTED,
        "env": [{"API_KEY": REDACTED}],
        "run": f"echo {REDACTED}",
        "max_tokens": 9,
    }


FRAGMENTS = [*KEYS[:2], PEM, *(sentence.format(secret) for sentence, secret in LABELLED), *HARMLESS]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=5), st.sampled_from([" ", "\n", "\r\n", ", "]))
def test_redacting_keeps_the_lines_and_is_done_in_one_pass(fragments, separator):
    text = separator.join(fragments)
    once = redact(text)
    assert once.count("\n") == text.count("\n")
    assert redact(once) == once


def test_the_labelled_examples_are_judged_as_well_as_before():
    cases = examples("dev")
    wrong = Counter(bool(case.secrets) for case in mistakes(cases))
    assert wrong[True] <= 83 and wrong[False] <= 9
    first_of_each_kind = cases[:193]
    assert mistakes(first_of_each_kind) == []


def test_the_shipped_weights_are_those_that_the_examples_give():
    """If not, run `python -m benchmarks.credentials`."""
    assert fit(examples("dev")) == pytest.approx(shipped_weights(), abs=0.05)


def test_a_table_loses_its_column_of_passwords_and_nothing_else():
    table = "| Site | User | Password |\n| --- | --- | --- |\n" + "| forum2 | kit_88 | {0} |\n" * 40
    assert redact(table.format("threadbare9")) == table.format(REDACTED)


@pytest.mark.parametrize("unit", ["pw a1b2c3 ", "pw,pin,token\na1b2c3,1234,x\n", "pw key pin user x1!aB9z "])
def test_the_candidates_grow_no_faster_than_the_text(unit):
    few, many = (len(list(candidates_in(unit * times, unit * times))) for times in (50, 500))
    assert 0 < many <= 11 * few


def test_a_known_secret_goes_wherever_it_is_repeated_but_a_common_word_stays():
    assert redact("pw: Otter55x.\nTry Otter55x?") == f"pw: {REDACTED}.\nTry {REDACTED}?"
    compose = "image: postgres\nPOSTGRES_PASSWORD={}"
    assert redact(compose.format("postgres")) == compose.format(REDACTED)


def test_a_log_with_thousands_of_labels_is_redacted_to_its_end():
    log = "".join(f"worker-7 retried, password=Tulip{number}x!\n" for number in range(1_500))
    assert redact(log) == "worker-7 retried, password=[redacted]\n" * 1_500
