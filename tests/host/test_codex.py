import re

from tests.support import found, report


def test_the_skill_installs_once_and_leaves_other_files_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    folder = tmp_path / "codex/skills/moon-engine-for-codex"
    assert report("install", "--target", "codex", "--dry-run")["ok"]
    assert not folder.exists()
    report("install", "--target", "codex")
    assert (folder / "SKILL.md").read_text().startswith("---\nname: moon-engine-for-codex\ndescription: ")
    assert all("up to date" in line for line in report("install", "--target", "codex")["details"])
    (folder / "mine.md").touch()
    report("uninstall", "--target", "codex")
    assert [path.name for path in folder.iterdir()] == ["mine.md"]


def test_records_in_the_skills_own_forms_are_indexed_and_promoted(engine, workspace, tmp_path):
    report("install", "--target", "codex")
    forms = (tmp_path / "user/.codex/skills/moon-engine-for-codex/records.md").read_text()
    (workspace / "memory").mkdir()
    for path, record in re.findall(r"in (memory/\w+\.md)\n\n```markdown\n(.*?)```", forms, re.DOTALL):
        (workspace / path).write_text(record)
    engine.import_md()
    assert "Prune the build cache" in " ".join(found(engine, "prune build cache"))
    for record, target, words in [
        ("ERR-20260304-001", "AGENTS.md", "Prune the build cache"),
        ("LRN-20260304-001", "AGENTS.md", "installed with pnpm"),
        ("FRQ-20260304-001", "memory/topics/invoices.md", "one spreadsheet"),
    ]:
        engine.promote(record)
        assert words in (workspace / target).read_text()
    assert "**Status**: promoted" in (workspace / "memory/ERRORS.md").read_text()
