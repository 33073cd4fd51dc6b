"""Mars's API, with none of its flaws."""

import pytest

from engine.adapter import MarkdownMemoryEntry, OpenClawMemoryAdapter, WorkspaceContext
from tests.trust.helpers import rows, turn


@pytest.fixture
def adapter(workspace):
    with OpenClawMemoryAdapter(str(workspace)) as opened:
        yield opened


@pytest.fixture
def ctx(workspace):
    return WorkspaceContext(str(workspace), "agent-main", "guild-123", "shared")


def ingest(adapter, ctx, content, title="Note", **fields):
    return adapter.ingest_markdown_memory(MarkdownMemoryEntry(content, title, **fields), ctx)


def excerpts(adapter, query, ctx, **options):
    return [result["raw_excerpt"] for result in adapter.search_memory(query, ctx, **options)]


def test_the_example_in_marss_readme(adapter, ctx, workspace):
    content = "Discord 的 webhook URL 配置在 openclaw.json 里。"
    written = ingest(adapter, ctx, content, "Webhook 配置", topic="discord", category="pattern")
    [result] = adapter.search_memory("Discord 配置在哪里？", ctx)

    file = str(workspace / "memory/topics/discord.md")
    assert written == {"id": "f1", "conflict": False, "action": "insert", "conflicting_memories": []}
    assert result.pop("score") > 0
    assert result == {
        "memory_ref": {
            "memory_id": "f1",
            "source_file": file,
            "source_section": "Webhook 配置",
            "block_id": "f1",
        },
        "source_file": file,
        "source_section": "Webhook 配置",
        "category": "pattern",
        "tier": "peripheral",
        "summary_l1": f"[pattern|discord] {content}",
        "raw_excerpt": content,
        "is_history": False,
    }


def test_noise_and_repeats_never_reach_the_file(adapter, ctx, workspace):
    assert ingest(adapter, ctx, "hello") == {"action": "filtered", "reason": "greeting"}
    assert not (workspace / "MEMORY.md").exists()

    actions = [ingest(adapter, ctx, "Free shipping starts at 50 euros")["action"] for _ in range(2)]

    assert actions == ["insert", "skip_duplicate"]
    assert (workspace / "MEMORY.md").read_text().count("shipping") == 1
    assert adapter.search_memory("", ctx) == adapter.search_memory("thanks", ctx) == []


def test_a_fact_key_supersedes_and_the_old_value_is_history(adapter, ctx):
    key = {"metadata": {"preference_key": "editor"}}
    old = ingest(adapter, ctx, "I prefer the Vim editor", "Then", **key)
    new = ingest(adapter, ctx, "I prefer the Helix editor", "Now", **key)

    assert (new["action"], new["conflicting_memories"][0]["id"]) == ("replace", old["id"])
    assert excerpts(adapter, "editor", ctx) == ["I prefer the Helix editor"]
    both = adapter.search_memory("editor", ctx, include_history=True)
    assert {r["source_section"]: r["is_history"] for r in both} == {"Now": False, "Then": True}


def test_a_guild_sees_its_own_and_an_agent_its_private_ones(adapter, ctx, workspace, engine):
    def context(agent, guild):
        return WorkspaceContext(workspace, agent, guild, "shared")

    ingest(adapter, ctx, "The marker is heron", "A")
    ingest(adapter, ctx, "The marker is otter", "B", scope="private")
    ingest(adapter, context("agent-main", "__dm__"), "The marker is finch", "C")
    turn(engine, "The marker is badger", key="agent:agent-main:main")

    def seen(agent, guild):
        return {text.split()[-1] for text in excerpts(adapter, "marker", context(agent, guild))}

    assert seen("agent-main", "guild-123") == {"heron", "otter"}
    assert seen("other", "guild-123") == {"heron"}
    assert seen("agent-main", "__dm__") == {"finch"}
    assert seen("other", "__dm__") == seen("agent-main", "guild-9") == set()


def test_an_old_hand_written_section_is_found_and_use_raises_a_tier(adapter, ctx, workspace):
    (workspace / "memory").mkdir()
    (workspace / "memory" / "2019-01-05.md").write_text("## Boiler\n\nIt is serviced every March.\n")
    long = "Restart the gateway after a deploy. " + "Then watch the log for errors. " * 30
    ingest(adapter, ctx, long)

    assert (
        excerpts(adapter, "boiler", WorkspaceContext(workspace, "agent-main", "workspace"))[0]
        == "It is serviced every March."
    )
    results = [adapter.search_memory("restart gateway", ctx, limit=1)[0] for _ in range(4)]
    assert (results[0]["tier"], results[-1]["tier"]) == ("peripheral", "working")
    assert results[0]["raw_excerpt"] == long.strip() and results[0]["summary_l1"].endswith("...")


@pytest.mark.parametrize("dropped", [None, "memory_id"])
def test_promoting_copies_once(adapter, ctx, workspace, dropped):
    ingest(adapter, ctx, "Deploy only on weekdays", "Deploys")
    ref = adapter.search_memory("deploy", ctx)[0]["memory_ref"]
    ref.pop(dropped, None)

    assert {adapter.promote_memory(ref, "AGENTS.md") for _ in range(2)} == {str(workspace / "AGENTS.md")}
    assert (workspace / "AGENTS.md").read_text() == (
        "## Deploys\n\nDeploy only on weekdays\n\n*Promoted from: MEMORY.md*\n"
    )


def test_bad_input_is_a_value_error_and_no_path_leaves_the_workspace(adapter, ctx, tmp_path):
    ref = {"memory_id": ingest(adapter, ctx, "Deploy only on weekdays")["id"]}
    attempts = {
        "outside": lambda: ingest(adapter, ctx, "Some other fact", target_file="../out.md"),
        "outside the workspace": lambda: adapter.promote_memory(ref, tmp_path / "out.md"),
        "no section": lambda: adapter.promote_memory(
            {"source_file": "MEMORY.md", "source_section": "X"}, "A.md"
        ),
        "category": lambda: ingest(adapter, ctx, "Some other fact", category="gossip"),
    }
    for cause, attempt in attempts.items():
        with pytest.raises(ValueError, match=cause):
            attempt()
    assert not (tmp_path / "out.md").exists()


def test_rebuilding_counts_entries_and_keeps_their_use(adapter, ctx, engine):
    ingest(adapter, ctx, "Deploy only on weekdays", "Deploys")
    ingest(adapter, ctx, "The webhook is in openclaw.json", "Webhook", topic="discord")
    adapter.search_memory("deploy", ctx, limit=1)

    assert adapter.rebuild_index() == {"indexed_entries": 2, "scanned_files": 2}
    assert rows(engine, "SELECT ref FROM access_log") == [("f1",)]
