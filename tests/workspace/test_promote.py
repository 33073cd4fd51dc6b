import pytest

from engine.errors import InputError, NotFound
from engine.notes.edit.promote import TitledSection, promote
from engine.store.audit import Cause

RECORD = """# Errors

## [ERR-20260304-001] npm install hangs
**Logged**: 2026-03-04T09:00:00Z
**Priority**: high
**Status**: pending
**Promote-To**: TOOLS.md

### Resolution
Unset the proxy.

## [ERR-20260304-002] Another
**Status**: pending
"""


def test_a_fact_is_copied_once_and_its_source_left_alone(engine, files):
    files["SOUL.md"] = "Be kind."
    ref = engine.remember("I prefer short answers").ref
    source = files["MEMORY.md"]
    engine.promote(ref, to="SOUL.md")
    assert engine.promote(ref, to="SOUL.md").audit is None
    assert (
        files["SOUL.md"]
        == "Be kind.\n\n## Preference\n\nI prefer short answers\n\n*Promoted from: MEMORY.md*\n"
    )
    assert files["MEMORY.md"] == source


def test_a_section_is_promoted_by_the_ref_that_recall_gives_or_by_its_title(engine, files):
    files["memory/ops.md"] = "# Ops\n## Deploys\nTag first.\n### Rollback\nRevert the tag.\n## Other\nNo.\n"
    engine.import_md()
    engine.promote(engine.recall("revert").hits[0].ref, to="AGENTS.md")
    promote(
        engine.context.notes,
        Cause("test", "promote"),
        TitledSection(str(files.root / "memory/ops.md"), "Deploys"),
        "B.md",
    )
    copy = "## Deploys\n\nTag first.\n### Rollback\nRevert the tag.\n\n*Promoted from: memory/ops.md*\n"
    assert files["AGENTS.md"] == files["B.md"] == copy


def test_a_codex_record_goes_where_it_asks_and_is_marked(engine, files):
    files["memory/ERRORS.md"] = RECORD
    promoted = engine.promote("err-20260304-001")
    assert promoted.path == "TOOLS.md" and "no longer shows TOOLS.md" in promoted.details[-1]
    assert "Unset the proxy." in files["TOOLS.md"] and "Logged" not in files["TOOLS.md"]
    assert files["memory/ERRORS.md"] == RECORD.replace("pending", "promoted", 1)
    with pytest.raises(InputError, match="--to"):
        engine.promote("ERR-20260304-002")
    engine.undo()
    assert files.all() == {"memory/ERRORS.md": RECORD.encode()}


@pytest.mark.parametrize("ref", ["f9", "d9:1", "LRN-20260304-001", "f" + "9" * 30, ""])
def test_an_unknown_source_is_not_found(engine, ref):
    with pytest.raises(NotFound):
        engine.promote(ref, to="SOUL.md")


@pytest.mark.parametrize("target", ["../SOUL.md", ".bashrc", "MEMORY.md"])
def test_the_target_is_another_markdown_file_in_the_workspace(engine, target):
    with pytest.raises(InputError):
        engine.promote(engine.remember("I prefer short answers").ref, to=target)
