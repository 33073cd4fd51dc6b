"""Reading only the edited part of a file stores just what reading all of it would."""

import random

import pytest

from engine.notes.sync import importing
from engine.notes.sync.importing import Version, import_versions, reindex

# `@` becomes a number.
COMMON = [
    "- fact @",
    "- fact @ <!-- moon key=k@ -->",
    "- [P2][2026-03-01] brief @",
    "  - child @",
    "prose @",
    "",
]
COMMON += ["## Heading @", "### Deeper @", "## 2026-02-0@", "## Heading @ that stands with nothing under it"]
RARE = ["# Title", "- None", "=====", "---", "```", "| a | @ |", "<!-- open", "-->", "**Label:**", "中文 @"]
RARE += ["## Section @\n\n*category: case*\n\nBody @", "<!-- moon on=2026-01-0@ -->", "- caf\udce9 @"]
RARE += ["<!-- MOON_MEMORY_BEGIN -->\n- distilled @\n- distilled again @\n<!-- MOON_MEMORY_END -->"]
RARE += ["<!-- MOON_SESSION_BEGIN:s -->\n## Session\n- copied @\n<!-- MOON_SESSION_END:s -->"]
STORED = [
    "SELECT line, text, key, generated, stated_at, expires_at, title FROM facts WHERE document_id ORDER BY 1",
    "SELECT line, part, text, context, at, fact_id IS NULL FROM passages ORDER BY 1, 2, 3",
    "SELECT outline FROM outlines",
]


def stored(engine):
    return [engine.store.connection.execute(query).fetchall() for query in STORED]


def some_lines(dice, count):
    forms = (dice.choice(COMMON if dice.random() < 0.85 else RARE) for _ in range(count))
    return [line for form in forms for line in form.replace("@", str(dice.randint(1, 9))).split("\n")]


@pytest.mark.parametrize("seed", range(6))
def test_random_edits_are_read_as_the_whole_file_would_be(engine, seed):
    dice, notes = random.Random(seed), engine.context.notes
    path = dice.choice(["MEMORY.md", "MEMORY.md", "memory/2026-03-01.md"])
    newline = dice.choice(["\n", "\r\n"])
    lines = ["---", "date: 2026-01-15", "---"] * (seed % 2) + some_lines(dice, 25)
    with engine.store.writing():
        for _ in range(40):
            at = dice.randint(0, len(lines))
            lines[at : at + dice.randint(0, 2)] = some_lines(dice, dice.randint(0, 2))
            import_versions(notes, [Version(path, newline.join(lines).encode(errors="surrogateescape"))])
            in_part = stored(engine)
            reindex(notes)
            assert in_part == stored(engine), lines


@pytest.mark.parametrize("sections", [False, True])
def test_remembering_reads_only_a_few_lines_of_a_long_file(engine, files, monkeypatch, sections):
    files["MEMORY.md"] = "".join(
        f"## Part {number}\n" * (sections and number % 10 == 0)
        + f"- Note {number} <!-- moon key=n{number} -->\n"
        for number in range(300)
    )
    engine.import_md()
    read_pieces, lines_read = importing.read_pieces, []
    monkeypatch.setattr(
        importing,
        "read_pieces",
        lambda path, lines: lines_read.append(sum(map(bool, lines))) or read_pieces(path, lines),
    )
    engine.remember("The kettle is copper")
    engine.remember("The shed is green", title="Shed")
    corrected = engine.remember("Note 150 is withdrawn", key="n150")
    engine.undo()
    assert len(corrected.superseded) == 1 and len(engine.facts().facts) == 302
    assert lines_read and max(lines_read) < 20
