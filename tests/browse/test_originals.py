import pytest

from engine.errors import InputError, NotAllowed, NotFound
from tests.support import GROUP, chat

NOTES = "# Trip\r\n\r\nThe ferry leaves from pier nine.\r\n\r\n"
NOTES += "Bring the blue folder.\r\n\r\n# Other\r\n\r\nUnrelated.\r\n"


@pytest.fixture
def refs(engine, workspace):
    """One ref of each kind, all of them the owner's."""
    (workspace / "memory").mkdir()
    (workspace / "memory/trip.md").write_bytes(NOTES.encode("utf-8-sig"))
    engine.import_md()
    chat(engine, "My locker is number 4471.\n  It sticks.", "Noted.")
    refs = {
        "message": "m1",
        "summary": engine.cleanse().ref,
        "fact": engine.remember("The boiler is a Vaillant.").ref,
        "line": engine.recall("ferry pier").hits[0].ref,
        "packet": engine.assemble("Which number is my locker?", session_id="s2").ref,
        "path": "memory/trip.md",
    }
    engine.store.flush()
    return refs


def test_each_kind_of_ref_gives_its_original(engine, refs):
    texts = {kind: engine.expand(ref).text for kind, ref in refs.items()}
    assert texts["message"] == "My locker is number 4471.\n  It sticks."
    assert texts["summary"] == (
        f"[m1 2026-03-04 12:00 UTC user]\n{texts['message']}\n\n[m2 2026-03-04 12:00 UTC assistant]\nNoted."
    )
    assert texts["fact"] == "The boiler is a Vaillant."
    assert texts["line"] == "The ferry leaves from pier nine.\n\nBring the blue folder."
    assert texts["packet"].startswith("# Moon Active Context")
    assert texts["path"].splitlines() == NOTES.splitlines()


@pytest.mark.parametrize(
    "caller",
    [
        {"session_key": GROUP},
        {"sender_id": "8", "sender_is_owner": False},
        {"agent": "other", "workspace": None},
    ],
)
def test_nobody_else_can_expand_them(engine, refs, caller):
    for ref in refs.values():
        with pytest.raises(NotFound):
            engine.as_caller(**caller).expand(ref)


def test_only_the_owner_may_ask_for_other_chats(engine):
    chat(engine, "The quiz is on Friday.", key=GROUP)
    assert engine.expand("m1", all_chats=True).text == "The quiz is on Friday."
    with pytest.raises(NotFound):
        engine.expand("m1")
    with pytest.raises(NotAllowed):
        engine.expand("m1", all_chats=True, session_key=GROUP)


def test_a_ref_may_be_copied_with_its_brackets(engine, refs):
    assert engine.expand(" [M2] ").text == "Noted."


def test_a_file_is_read_as_it_now_is_by_lines_and_redacted(engine, workspace):
    (workspace / "MEMORY.md").write_text(f"one\ntwo ghp_{'a1B2' * 9}\nthree\nfour\n")
    assert engine.expand("./MEMORY.md", from_line=2, lines=2).text == "two [redacted]\nthree"


def test_an_old_value_says_that_it_is_old(engine):
    old, new = (engine.remember(f"My editor is {name}.", key="editor").ref for name in ("Vim", "Helix"))
    assert engine.expand(old).text == f"[superseded by {new}]\nMy editor is Vim."


@pytest.mark.parametrize(
    ("ref", "options", "cause"),
    [
        ("m99", {}, "there is no m99"),
        ("banana", {}, "neither a ref"),
        ("m" + "9" * 30, {}, "neither a ref"),
        ("../elsewhere.md", {}, "outside the workspace"),
        ("m1", {"page": 2}, "no page 2"),
        ("memory/trip.md", {"from_line": 99}, "no line 99"),
    ],
)
def test_a_bad_request_is_explained(engine, refs, ref, options, cause):
    with pytest.raises(InputError, match=cause):
        engine.expand(ref, **options)
