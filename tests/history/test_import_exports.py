"""ChatGPT's and Claude.ai's exports."""

import json
from datetime import date

import pytest

from tests.history.exports import MAY, NO_PARENT, chatgpt, claude_message, node, said, saved, zipped
from tests.support import found

BOILER = chatgpt("c1", "My boiler is a Vaillant.", "Noted.")
CAT = chatgpt("c2", "My cat is called Miso.", "Hello, Miso.")
BOTH = {"My boiler is a Vaillant.", "Noted.", "My cat is called Miso.", "Hello, Miso."}


@pytest.mark.parametrize(
    "layout", ["file", "folder", "zip", "zip in parts", "zip of zips", "windows", "wrapped"]
)
def test_each_layout_gives_the_same_chats_with_their_dates(engine, tmp_path, layout):
    whole = {
        "conversations.json": [BOILER, CAT],
        "user.json": {},
        "shared_conversations.json": [{"id": "c1"}],
    }
    parts = {
        "x/conversations-000.json": [BOILER],
        "x/conversations-001.json": [CAT],
        "__MACOSX/._conversations.json": b"\0",
    }
    path = tmp_path / "export"
    match layout:
        case "file":
            saved(path, [BOILER, CAT])
        case "wrapped":
            saved(path, {"users": [{"id": "me"}], "data": {"conversations": [BOILER, CAT]}})
        case "folder":
            for name, value in whole.items():
                saved(path / name, value)
        case "windows":
            path.write_text(json.dumps([BOILER, CAT], indent=2), "utf-8-sig", newline="\r\n")
        case "zip of zips":
            zipped(path, {"Conversations-part-1.zip": zipped(tmp_path / "inner", whole).read_bytes()})
        case _:
            zipped(path, whole if layout == "zip" else parts)

    result = engine.import_(path)

    assert (result.ok, result.recorded, result.conversations) == (True, 4, {"ChatGPT": 2})
    assert {text for _, text in said(engine)} == BOTH
    assert engine.recall("Vaillant").hits[0].day == date(2024, 5, 1)


@pytest.mark.parametrize("current", ["shown", None, "lost"])
def test_only_what_the_page_showed_is_taken(engine, tmp_path, current):
    voice = {"content_type": "audio_transcription", "text": "Which valve is this?"}
    mapping = {
        "root": {"parent": None, "message": None},
        "system": node("root", "system", "You are helpful."),
        "memory": node("system", "user", "About me", metadata={"is_visually_hidden_from_conversation": True}),
        "first try": node("memory", "user", "An edited prompt", at=MAY + 1),
        "prompt": node(
            "memory",
            "user",
            {"content_type": "image_asset_pointer"},
            voice,
            at=None,
            content_type="multimodal_text",
        ),
        "call": node("prompt", "assistant", "search(valve)", recipient="web"),
        "result": node("call", "tool", "A web page"),
        "thoughts": node("result", "assistant", "Hmm", content_type="thoughts"),
        "unweighted": node("thoughts", "assistant", "Dropped", weight=0.0),
        "regenerated": node("unweighted", "assistant", "A tap.", at=MAY + 2),
        "shown": node(
            "unweighted", "assistant", "A stopcock \ue200cite\ue202turn0search1\ue201.", None, at=MAY + 3
        ),
    }

    engine.import_(saved(tmp_path / "c.json", [chatgpt("c1", mapping=mapping, current_node=current)]))

    assert said(engine) == [("owner", "Which valve is this?"), ("assistant", "A stopcock.")]


def test_do_not_remember_is_honoured_credentials_go_and_a_cycle_ends(engine, tmp_path):
    secret = "sk-proj-" + "a1B2" * 12
    looped = chatgpt("c3", f"Use {secret} \ud83d")
    looped["mapping"]["c3-0"]["parent"] = "c3-1"

    result = engine.import_(saved(tmp_path / "c.json", [BOILER | {"is_do_not_remember": True}, looped]))

    [(_, text)] = said(engine)
    assert text.startswith("Use [redacted]") and result.left_out == {'marked "do not remember"': 1}


def test_a_chat_branched_from_another_takes_nothing_from_it(engine, tmp_path):
    first = chatgpt("c1", "Plan a trip.", "Where to?", "Oslo, by the ferry.")
    branch = chatgpt("c1", "Plan a trip.", "Where to?", "Rome, by train.") | {"id": "c2"}

    assert engine.import_(saved(tmp_path / "c.json", [first, branch])).recorded == 4
    assert engine.recall("ferry").hits and engine.recall("train").hits


def test_claudes_older_export_is_linear_and_may_have_only_flat_text(engine, tmp_path):
    messages = [
        claude_message("a", "human", "I live in York.", 0, content=[]),
        claude_message("b", "assistant", "A fine city.", 1),
    ]
    export = {
        "conversations.json": [{"uuid": "c1", "chat_messages": messages}],
        "users.json": [{"uuid": "me"}],
    }

    assert engine.import_(zipped(tmp_path / "data.zip", export)).conversations == {"Claude.ai": 1}
    assert said(engine) == [("owner", "I live in York."), ("assistant", "A fine city.")]


def test_claudes_newer_export_has_parts_branches_and_notes_of_its_own(engine, tmp_path):
    blocks = [
        {"type": "injected_prompt_block", "text": "Today is Monday"},
        {"type": "text", "text": "I live in York."},
    ]
    messages = [
        claude_message(
            "a", "human", "Today is Monday I live in York.", 0, content=blocks, parent_message_uuid=NO_PARENT
        ),
        claude_message("c", "assistant", "A fine city.", 2, parent_message_uuid="a"),
        claude_message("b", "assistant", "An abandoned answer.", 1, parent_message_uuid="a"),
    ]
    folder = saved(tmp_path / "claude" / "manifest-1.json", {"data_files": []}).parent
    zipped(
        folder / "conversations-000.zip", {"conversations.json": [{"uuid": "c1", "chat_messages": messages}]}
    )
    (folder / "light_metadata-000.zip").write_bytes(b"PK, and never opened")

    assert engine.import_(folder).ok
    assert said(engine) == [("owner", "I live in York."), ("assistant", "A fine city.")]


def tree(*nodes, **fields):
    """A ChatGPT chat with one branch, from each node's role, text and other fields."""
    mapping = {
        f"n{n}": node(f"n{n - 1}", role, text, at=MAY + n, **more)
        for n, (role, text, more) in enumerate(nodes)
    }
    return {"id": "c1", "mapping": mapping, **fields}


def canvas(tool, **call):
    return "assistant", json.dumps(call), {"recipient": f"canmore.{tool}_textdoc"}


def test_a_canvas_stands_once_as_it_ended_where_it_was_last_changed(engine, tmp_path):
    chat = tree(
        ("user", "Draft a speech.", {}),
        canvas("create", name="Wedding speech", content="Dear Ana,\nwe met in Oslo."),
        ("tool", "Created", {"metadata": {"canvas": {"textdoc_id": "speech"}}}),
        canvas("create", name="Menu", content="Soup"),
        ("user", "It was Bergen.", {}),
        canvas(
            "update",
            updates=[
                {"pattern": "Os.o", "replacement": "Bergen \\1"},
                {"pattern": "(", "replacement": "Cheers!"},
            ],
        ),
        ("tool", "Updated", {"metadata": {"canvas": {"textdoc_id": "speech"}}}),
        ("assistant", "Changed.", {}),
    )
    assert engine.import_(saved(tmp_path / "c.json", [chat])).ok
    assert [text for _, text in said(engine)] == [
        "Draft a speech.",
        "# Menu\n\nSoup",
        "It was Bergen.",
        "# Wedding speech\n\nDear Ana,\nwe met in Bergen \\1.\n\nCheers!",
        "Changed.",
    ]


def test_a_research_report_is_kept_once_and_markers_leave_only_their_words(engine, tmp_path):
    state = json.dumps(
        {"report_message": {"content": {"parts": ["Heat pumps pay \ue200cite\ue202turn1\ue201."]}}}
    )
    reply = (
        'Ask \ue200entity\ue202["company","Vaillant","maker"]\ue201, or see '
        '\ue200url\ue202their guide\ue202https://example.org\ue201.\ue200image_group\ue202{"query":["pump"]}\ue201'
    )
    chat = tree(
        ("user", "Research heat pumps.", {}),
        ("tool", "", {"metadata": {"chatgpt_sdk": {"widget_state": state}}}),
        ("tool", f"The latest state of the widget is: {state}", {}),
        ("assistant", reply, {}),
    )
    engine.import_(saved(tmp_path / "c.json", [chat]))
    assert [text for _, text in said(engine)][1:] == ["Heat pumps pay.", "Ask Vaillant, or see their guide."]


def test_claudes_artifacts_are_kept_in_the_order_in_which_things_were_said(engine, tmp_path):
    def artifact(**call):
        return {"type": "tool_use", "name": "artifacts", "input": {"id": "plan", **call}}

    inline = '<antThinking>Hm</antThinking>Here.<antArtifact identifier="p" title="Poem">Roses</antArtifact>'
    messages = [
        claude_message("d", "assistant", "", 3, content=[artifact(old_str="leeks", new_str="kale")]),
        claude_message("a", "human", "Plan my garden.", 0),
        claude_message("b", "assistant", "", 1, content=[artifact(title="Garden", content="Sow leeks.")]),
        claude_message("c", "human", "No leeks.", 2),
        claude_message("e", "assistant", inline, 4),
    ]
    assert engine.import_(saved(tmp_path / "one.json", {"uuid": "c1", "chat_messages": messages})).ok
    texts = [text for _, text in said(engine)]
    assert texts == ["Plan my garden.", "No leeks.", "# Garden\n\nSow kale.", "Here.", "# Poem\n\nRoses"]


def test_a_title_names_its_chat_is_searched_and_goes_with_a_forget(engine, tmp_path):
    result = engine.import_(saved(tmp_path / "c.json", [BOILER | {"title": "Zanzibar plumbing"}]))
    assert result.recorded == 2 and found(engine, "Zanzibar") == ["Zanzibar plumbing"]
    assert engine.timeline().episodes[0].title == "ChatGPT: Zanzibar plumbing"
    engine.forget(plan=engine.forget(query="Zanzibar").token, yes=True)
    assert engine.timeline().episodes[0].title == "ChatGPT"
