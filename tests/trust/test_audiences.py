"""The one rule: every kind of memory, made by every kind of caller, read in every way by every other."""

import random
import re
from contextlib import suppress
from dataclasses import dataclass

import pytest

from engine import Engine
from engine.errors import InputError, NotAllowed, NotFound
from engine.notes.logbook import lessons_for
from engine.settings import BriefingLimits
from engine.store import projects
from tests.support import GROUP, chat, found, message
from tests.trust.helpers import holds, rows, turn

SHOP, BLOG = "agent:main:client:claude-code:shop-aaaaaa", "agent:main:client:codex:blog-bbbbbb"
MARKER = re.compile(r"zq([a-z]+?)zq([a-z]+)")


@dataclass(frozen=True)
class Party:
    name: str
    key: str
    is_owner: bool = True

    def calling(self, engine):
        sender = {"sender_id": "1" if self.is_owner else "7", "sender_is_owner": self.is_owner}
        return engine.as_caller(session_key=self.key, sender_channel="telegram", **sender)

    @property
    def sender(self):
        sender_id = "1" if self.is_owner else "7"
        return {"senderIsOwner": self.is_owner, "senderId": sender_id, "transport": {"channel": "telegram"}}


OWNER = Party("owner", "agent:main:main")
PARTIES = [
    OWNER,
    Party("shop", SHOP),
    Party("blog", BLOG),
    Party("group", GROUP),
    Party("guest", "agent:main:telegram:direct:7", is_owner=False),
]


def may_read(reader, personal, groups):
    """The rule as the manual states it, by whom a memory was made or meant for."""
    if reader == "owner":
        return {"owner", "shop", "blog", "everywhere", "shared", *["group"] * groups}
    if reader in ("shop", "blog"):
        return {reader, "everywhere", "shared", *["owner"] * personal}
    return {reader, "shared"}


def says(engine, party, text):
    tool = ("read", {"path": "locker"}, f"{text} (output)")
    turn(engine, f"{text} I need to repaint it on 9 March.", tool, text, **session_of(party))


def session_of(party):
    return {"session": party.name, "key": party.key, "sender": party.sender}


def corrects(engine, party, text):
    caller = party.calling(engine)
    ref = caller.remember(f"Formerly: {text}").ref
    caller.tool("memory_correct", {"ref": ref, "text": f"Lately: {text}"})


def corrects_chat(engine, party, text):
    turn(engine, f"It is raining. Once, {text}", **session_of(party))
    [(said,)] = rows(engine, "SELECT max(id) FROM messages")
    party.calling(engine).tool("memory_correct", {"ref": f"m{said}:2", "text": f"Now, {text}"})


def works(engine, party, text):
    step = message("work", f"Open the locker\n$ echo {text}\nworked", engine.store.now(), toolName="command")
    party.calling(engine).record(messages=[step], session_id=party.name)


def tells(form):
    return lambda engine, party, text: turn(engine, form.format(text.split()[-1][:-1]), **session_of(party))


def tool(name, **arguments):
    def call(engine, party, text):
        party.calling(engine).tool(name, {key: value.format(text) for key, value in arguments.items()})

    return call


KINDS = {
    "chat": says,
    "work": works,
    "plan": tells("I have a dentist appointment with {} on 30 June at 10:00."),
    "todo": tells("I still need to call {} about the locker."),
    "order": tells("From now on always sign with {}."),
    "profile": tells("My sister is called {}."),
    "fact": tool("memory_remember", text="{}"),
    "topic": tool("memory_remember", text="{}", topic="lockers"),
    "keyed": tool("memory_remember", text="{}", key="locker"),
    "brief": tool("memory_remember", text="{}", priority="P2"),
    "lesson": tool("memory_lesson", text="{}", category="locker", severity="critical"),
    "state": tool("memory_state", focus="{}"),
    "history": corrects,
    "amended": corrects_chat,
    "trimmed": lambda engine, party, text: party.calling(engine).trim("read", [f"{text}\n" * 900]),
}


def sentence(party, kind):
    return f"The locker word is zq{party}zq{kind}."


def fill(engine, tmp_path, chance):
    writes = [(party, kind) for party in PARTIES for kind in KINDS]
    for party, kind in chance.sample(writes, len(writes)):
        engine.runtime.clock.advance(hours=chance.randrange(30))
        with suppress(NotAllowed):
            KINDS[kind](engine, party, sentence(party.name, kind))
    engine.remember(sentence("everywhere", "fact"), everywhere=True, topic="zqownerzqtitle")
    engine.remember(sentence("shared", "fact"), scope="shared", topic="zqownerzqtitle")
    engine.as_caller(agent="work").remember(sentence("agent", "fact"), scope="private")
    engine.remember(sentence("shop", "marked"), guild="shop-aaaaaa", scope="shared")
    (engine.workspace / "memory/locker.md").write_text(sentence("owner", "note"))
    for name, flags in (("owner", {}), ("everywhere", {"everywhere": True})):
        (tmp_path / name).mkdir()
        (tmp_path / name / "Locker.md").write_text(sentence(name, "folder"))
        engine.folder_add(tmp_path / name, **flags)
    engine.watch(once=True)
    for party in PARTIES:
        party.calling(engine).context_engine(session_id=party.name, query="", force_cleanse=True)
        party.calling(engine).assemble("What is the locker word?", session_id=f"{party.name}-later")


def ways_to_read(engine, party):
    refs = rows(
        engine,
        """SELECT 'm' || id FROM messages UNION SELECT 's' || id FROM summaries
           UNION SELECT 'f' || id FROM facts UNION SELECT 'd' || id FROM documents
           UNION SELECT path FROM documents
           UNION SELECT ref FROM packets UNION SELECT ref FROM trimmed_results UNION SELECT '[[Locker]]'""",
    )
    prompts = [
        "What is the locker word?",
        "Where were we?",
        "What do you know about me?",
        "What's on in June?",
        "What's still open?",
    ]
    search = {"query": "locker word", "limit": 200, "include_history": True}
    yield from (("assemble", {"query": prompt, "session_id": "new"}) for prompt in prompts)
    yield from (("tool", {"name": "memory_expand", "arguments": {"ref": ref}}) for (ref,) in refs)
    yield from (("why", {"ref": ref}) for (ref,) in refs if ref.startswith("p") and party != OWNER)
    yield "tool", {"name": "memory_search", "arguments": search}
    yield "tool", {"name": "memory_state", "arguments": {}}
    yield "tool", {"name": "memory_agenda", "arguments": {"since": "2026-01-01"}}
    yield from ((name, {}) for name in ("facts", "lesson search", "profile", "conflicts", "history"))
    yield from (("agenda", asked) for asked in ({}, {"ics": True}))
    if party != OWNER:  # who may ask for these across all chats
        yield "tool", {"name": "memory_search", "arguments": search | {"all_chats": True}}
        yield "tool", {"name": "memory_forget", "arguments": {"query": "locker word"}}
        yield "tool", {"name": "memory_timeline", "arguments": {}}
        yield "why", {"query": "What is the locker word?"}
        yield from (("slash-memory", {"text": text}) for text in ("", "list", "why", "search locker word"))
        yield from (("remove", {"ref": ref, "statement": "zzz"}) for (ref,) in refs if ref.startswith("d"))
        yield from (("agenda reopen", {"ref": ref}) for (ref,) in refs if ref.startswith("m"))
        yield "remember", {"text": "The locker word is a secret."}
        yield from (("recall", search | {"chat": other.key}) for other in PARTIES)
        yield from (("expand", {"ref": ref, "all_chats": True}) for (ref,) in refs if ref.startswith("m"))
        yield from ((name, {}) for name in ("chats", "packets", "status", "folder list", "export-md"))


@pytest.mark.parametrize(("seed", "personal", "groups"), [(1, False, False), (2, True, True)])
def test_each_caller_reads_what_the_rule_allows_and_nothing_else(
    home, workspace, clock, tmp_path, seed, personal, groups
):
    home.mkdir()
    settings = f"[clients]\npersonal_memory = {personal}\n[privacy]\nrecall_groups = {groups}\n"
    (home / "moon.toml").write_text(f'{settings.lower()}[embed]\nmode = "off"\n')
    with Engine(home, workspace=workspace, clock=clock) as engine:
        fill(engine, tmp_path, random.Random(seed))
        for party in PARTIES:
            allowed, seen = may_read(party.name, personal, groups), set()
            for name, arguments in ways_to_read(engine, party):
                try:
                    answer = party.calling(engine).run(name, arguments)
                except InputError as error:
                    answer = error
                markers = set(MARKER.findall(repr(answer))) - set(MARKER.findall(repr(arguments)))
                assert not {each for each in markers if each[0] not in allowed}, (party.name, name, arguments)
                seen |= markers
            assert {reader for reader, _ in seen} == allowed
            if party.name in ("owner", "shop", "blog"):
                agenda = repr(party.calling(engine).agenda())
                assert party != OWNER or ("owner", "plan") in MARKER.findall(agenda)
                assert {kind for reader, kind in seen if reader == party.name} >= KINDS.keys()


def test_a_subagent_reads_what_its_parent_does_and_a_scheduled_job_no_group(engine):
    for party in PARTIES:
        says(engine, party, sentence(party.name, "chat"))
        party.calling(engine).delegate(child_key=f"agent:main:subagent:{party.name}")

    def sees(key):
        return {
            reader for reader, _ in MARKER.findall(str(found(engine, "locker", session_key=key, limit=50)))
        }

    for name in ("owner", "group", "guest"):
        assert sees(f"agent:main:subagent:{name}") == may_read(name, False, False) - {"everywhere", "shared"}
    assert sees("agent:main:cron:digest") == {"owner", "shop", "blog"}
    assert sees("agent:main:subagent:unknown") == sees("agent:work:main") == set()


def test_a_coding_client_writes_only_to_its_projects_folder(engine, workspace):
    shop = engine.as_caller(session_key=SHOP)
    shop.tool("memory_remember", {"text": "The build uses npm", "topic": "build", "key": "tool"})
    shop.tool("memory_remember", {"text": "The build uses pnpm", "key": "tool"})
    shop.tool("memory_lesson", {"text": "Clear the build cache first", "category": "ci", "severity": "high"})
    shop.tool("memory_state", {"focus": "Speed up the build"})
    written = {
        str(path.relative_to(workspace / "memory/projects/shop-aaaaaa")) for path in workspace.rglob("*.md")
    }
    assert written == {"MEMORY.md", "LESSONS.md", "SESSION-STATE.md", "archive/2026-03.md"}
    assert "pnpm" in shop.tool("memory_get", {"path": "MEMORY.md"}).text
    assert [fact.status for fact in engine.facts(include_history=True).facts] == ["superseded", "current"]
    assert "Speed up" in shop.state().state and engine.state().state == ""


def test_a_line_typed_into_a_projects_file_is_that_projects_fact(engine, workspace):
    (workspace / "memory/projects/shop-aaaaaa").mkdir(parents=True)
    (workspace / "memory/projects/shop-aaaaaa/MEMORY.md").write_text("- Deploys go out on Friday\n")
    (workspace / "memory/projects/garden.md").write_text("- The rhubarb goes out on Friday\n")
    assert found(engine, "Friday", session_key=SHOP) == ["Deploys go out on Friday"]
    assert found(engine, "Friday", session_key=BLOG) == []


def test_a_coding_client_changes_nothing_that_is_not_its_projects(engine):
    personal, general = (
        engine.remember("I take sertraline"),
        engine.remember("I indent with tabs", everywhere=True),
    )
    other = engine.as_caller(session_key=BLOG).remember("The blog runs on Hugo")
    for ref, error in ((personal.ref, NotFound), (other.ref, NotFound), (general.ref, NotAllowed)):
        with pytest.raises(error):
            engine.as_caller(session_key=SHOP).tool("memory_correct", {"ref": ref, "text": "It is otherwise"})
    assert len(engine.facts(include_history=True).facts) == 3


def test_the_owner_writes_to_the_project_of_the_current_folder(engine, tmp_path, monkeypatch):
    for name in ("shop", "blog"):
        (tmp_path / name / "docs").mkdir(parents=True)
    (tmp_path / "shop/docs/deploy.md").write_text("Releases are cut from trunk.")
    monkeypatch.chdir(tmp_path / "shop")
    engine.remember("Releases need pnpm", project=True)
    engine.folder_add(tmp_path / "shop/docs", project=True)
    client = engine.as_caller(session_key="agent:main:client:codex")
    assert len(found(client, "releases")) == len(found(engine, "releases")) == 2
    chat(client, "Ship it today.")
    assert "--project" in engine.remember("I like green tea").details[-1]
    monkeypatch.chdir(tmp_path / "blog")
    assert found(client, "releases") == found(engine, "releases", session_key=GROUP) == []
    with pytest.raises(InputError, match="not both"):
        engine.remember("Releases need pnpm", project=True, everywhere=True)


def test_remembering_a_fact_again_for_everywhere_moves_it(engine):
    engine.remember("I indent with tabs")
    engine.remember("I indent with tabs", everywhere=True)
    assert found(engine, "tabs", session_key=SHOP) == found(engine, "tabs") == ["I indent with tabs"]
    assert [fact.scope for fact in engine.facts().facts] == ["everywhere"]


def test_no_write_keeps_a_private_part(engine, tmp_path):
    text = "Book the taxi <private>for my biopsy</private>"
    saved = engine.remember(text, title=text, reason=text)
    engine.lesson_add(text, category="errands")
    engine.state(focus=text, note=[text])
    engine.daily_log(error=text)
    with pytest.raises(InputError, match="all marked private"):
        engine.remember("<private>My biopsy is on Friday</private>")
    assert not holds(tmp_path, "biopsy") and found(engine, "taxi")
    assert saved.left_out and not saved.details[0].startswith("Remembered")


def test_a_private_part_typed_in_a_note_is_not_served(engine, workspace):
    (workspace / "MEMORY.md").write_text("- The taxi is booked <private>for my biopsy</private>\n")
    (workspace / "memory").mkdir()
    (workspace / "memory/a.md").write_text(
        "Taxi.\n\n<private>\nOne biopsy.\n\nTwo biopsies.\n</private>\n\nTram."
    )
    assert found(engine, "biopsy") == [] and found(engine, "tram") and len(found(engine, "taxi")) == 2
    assert "biops" not in engine.expand("memory/a.md").text + engine.expand("MEMORY.md").text


def test_an_export_leaves_out_a_deleted_session_and_takes_it_from_an_earlier_export(engine, tmp_path):
    turn(engine, "My locker word is pangolin.", session="gone", key="agent:main:telegram:direct:1")
    turn(engine, "My kettle is copper.")
    engine.assemble("What is my locker word?", session_id="s1")
    engine.store.flush()
    engine.export_md(to=tmp_path / "out", all=True)
    assert holds(tmp_path / "out", "pangolin")
    engine.as_caller(session_key="agent:main:telegram:direct:1").session_deleted()
    engine.export_md(to=tmp_path / "out", all=True)
    assert holds(tmp_path / "out", "copper") and not holds(tmp_path / "out", "pangolin")


def test_joined_projects_share_their_facts_lessons_and_keys(engine):
    shop, blog = (engine.as_caller(session_key=key) for key in (SHOP, BLOG))
    shop.remember("The build uses npm", key="tool")
    shop.lesson_add("Clear the build cache first", category="ci", severity="high")
    with engine.store.writing():
        projects.join(engine.store, "blog-bbbbbb", "shop-aaaaaa")
    assert blog.remember("The build uses pnpm", key="tool").superseded == ["f1"]
    assert found(shop, "npm pnpm") == ["The build uses pnpm"]
    assert "build cache" in lessons_for(
        engine.context.notes, blog.as_caller().context.viewer, BriefingLimits()
    )
