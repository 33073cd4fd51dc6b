"""The forms that real memory files take."""

import re
from datetime import date, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.notes.format.blocks import read_blocks
from engine.notes.format.dating import Moment, moment_of_file
from engine.notes.format.generated import read_snapshot
from engine.notes.format.page import Page, read_lines, split_lines
from engine.notes.format.pieces import read_pieces, split_piece


def pieces(text, path="memory/garden.md"):
    return read_pieces(path, split_lines(text))


def texts(text, path="memory/garden.md"):
    return [piece.text for piece in pieces(text, path)]


def test_neighbours_are_grouped_under_their_whole_heading_path():
    first, second = pieces(
        "# Plot\n## 🌱 Beds\n### North\n- beans\n* peas\n\n• kale\n## Costs\n1. seed", "memory/home/plot.md"
    )
    assert (first.context, first.text) == ("home > Plot > 🌱 Beds > North", "- beans\n* peas\n• kale")
    assert (second.context, second.line) == ("home > Plot > Costs", 8)


def test_a_long_section_is_cut_between_items_and_a_label_stays_with_what_follows():
    item = "- " + "word " * 47 + "end"
    assert texts(f"{item}\n{item}\n\n**Next:**\n{item}") == [f"{item}\n{item}", f"**Next:**\n{item}"]


def test_each_part_of_a_table_repeats_the_header():
    rows = [f"| plant {number} | bed {number} |" for number in range(80)]
    parts = texts("\n".join(["| Plant | Bed |", "|---|---|", *rows]))
    assert len(parts) > 1
    assert all(part.startswith("| Plant | Bed |\n") and len(part) <= 500 for part in parts)
    assert [row for part in parts for row in part.split("\n")[1:]] == rows


@pytest.mark.parametrize(
    "text",
    [
        "## Shed\n```sh\n# not a heading\n```\nlocked",
        "## Shed\n- run\n  ```\n# not a heading\n  ```\nlocked",
        "## Shed\n~~~\n# never closed\nlocked",
        "## Shed\nabove a divider\n---\nlocked",
        "## Shed\n#garden #spring\nlocked",
        "## Shed\n<!--\n# hidden\n-->\nlocked",
        "## Shed\n<!-- never closed\nlocked",
    ],
)
def test_what_only_looks_like_a_heading_is_not_one(text):
    [piece] = pieces(text)
    assert piece.context == "garden > Shed"
    assert piece.text.endswith("locked")


def test_comments_placeholders_and_stamps_are_not_memories():
    log = "# Daily Log\nCreated (UTC): 2026-03-04T00:00:00Z\n## Open Items\n- None\n"
    log += "<!-- note -->\n### 12:00\n- Ran 2 tool call(s)"
    assert texts(log) == []


def test_a_heading_with_nothing_under_it_is_kept_if_it_says_something():
    assert texts("## Todo\n## The boiler was replaced by Ravi") == ["## The boiler was replaced by Ravi"]


@pytest.mark.parametrize(
    ("name", "moment"),
    [
        ("2026-03-04-boiler-repair", Moment(date(2026, 3, 4))),
        ("2026-03-04-0915", Moment(date(2026, 3, 4), time(9, 15))),
        ("review-2026-03-04", Moment(date(2026, 3, 4))),
        ("scan_20260304", Moment(date(2026, 3, 4))),
        ("2026-W10", Moment(date(2026, 3, 2))),
        ("2026-03", Moment(date(2026, 3, 1))),
        ("scan_20261399", None),
        ("garden", None),
    ],
)
def test_a_file_is_dated_by_its_name(name, moment):
    assert moment_of_file(f"memory/deep/{name}.md") == moment


@pytest.mark.parametrize(
    ("text", "day", "clock"),
    [
        ("## 2026-01-09 Trip\nnote", "2026-01-09", "00:00"),
        ("## 2026年1月9日\nnote", "2026-01-09", "00:00"),
        ("## 09.01.2026\nnote", "2026-01-09", "00:00"),
        ("## January 9\nnote", "2026-01-09", "00:00"),
        ("## Boiler (9:15)\nnote", "2026-03-04", "09:15"),
        ("- 09:15 rang the plumber", "2026-03-04", "09:15"),
        ("- [2026-01-09] paid", "2026-01-09", "00:00"),
        ("- paid (2026-01-09)", "2026-01-09", "00:00"),
        ("---\ndate: 2026-01-09\n---\nnote", "2026-01-09", "00:00"),
        ("- the rent is due on 2026-05-01 at noon", "2026-03-04", "00:00"),
        ("## 4/1/2026\nnote", "2026-03-04", "00:00"),
        ("## 2026-01-09\n## Later\nnote", "2026-03-04", "00:00"),
    ],
)
def test_a_heading_or_an_item_may_date_its_text(text, day, clock):
    [piece] = pieces(text, "memory/2026-03-04.md")
    assert piece.moment == Moment(date.fromisoformat(day), time.fromisoformat(clock))


def test_an_opening_divider_is_not_front_matter():
    assert texts("---\nPlain words here.\n---\nMore.") == ["Plain words here.\nMore."]


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("<!-- openclaw:dreaming:rem:start -->", "<!-- openclaw:dreaming:rem:end -->"),
        ("<!-- MOON_SESSION_BEGIN:s1 -->", "<!-- MOON_SESSION_END:s1 -->"),
        ("<!-- MOON_ENTITY_ANCHORS_BEGIN -->", "<!-- MOON_ENTITY_ANCHORS_END -->"),
        ("<relevant-memories>", "</relevant-memories>"),
    ],
)
def test_marked_copies_are_left_out_unless_the_mark_never_closes(opening, closing):
    assert texts(f"before\n{opening}\n```\n- copy\n{closing}\nafter") == ["before\nafter"]
    assert "mine" in texts(f"{opening}\n- mine")[0]


def test_a_private_key_is_redacted_across_blocks_and_later_lines_keep_their_numbers():
    body = "MIIEowIBAAKCAQEA7bq2" * 3
    key = "-----BEGIN RSA PRIVATE KEY-----\n" + f"{body}\n\n" * 20 + "-----END RSA PRIVATE KEY-----"
    *before, after = pieces(f"{key}\n## Later\nkept")
    assert body not in str(before)
    assert (after.line, after.text) == (43, "kept")


def test_dreams_are_left_out():
    assert texts("- Candidate: Boiler check", "memory/dreaming/light/2026-03-04.md") == []


def test_a_promotion_is_read_without_its_scores_and_owns_its_marker():
    [piece] = pieces(
        "## Promoted From Short-Term Memory (2026-03-05)\n"
        "<!-- openclaw-memory-promotion:memory:a.md:7:7 -->\n"
        "- Boiler check is on Friday [score=0.812 recalls=3 source=memory/a.md:7-7] <!-- importance: 9 -->",
        "MEMORY.md",
    )
    assert (piece.text, piece.entry.start, piece.entry.end) == ("Boiler check is on Friday", 1, 3)


def test_a_snapshot_is_split_by_turn_without_the_hosts_wrappers():
    snapshot = read_snapshot(
        split_lines(
            "# Session: 2026-03-04 09:15:00 GMT+8\n- **Session Key**: agent:main:main\n"
            "## Conversation Summary\n"
            'user: Sender (untrusted metadata):\n```json\n{"id": 7}\n```\nwhen is the check?\n'
            "assistant: [[reply_to_current]] Friday.\n## Details\nAt nine.\nassistant: NO_REPLY"
        )
    )
    assert [text for _, _, text in snapshot.turns] == ["when is the check?", "Friday.\n## Details\nAt nine."]
    assert snapshot.at == 1772586900000


def test_a_snapshot_that_holds_prose_loses_none_of_it():
    snapshot = read_snapshot(
        ["# Session: today", "- **Session Key**: agent:main:main", "", "We fixed the boiler."]
    )
    assert [text for _, _, text in snapshot.turns] == ["We fixed the boiler."]


def test_a_codex_record_is_dated_by_its_id_and_searched_with_its_title():
    record = "## [ERR-20260109-001] npm install hangs\n**Status**: pending\n### Resolution\nUnset the proxy."
    last = pieces(record, "memory/ERRORS.md")[-1]
    assert "npm install hangs > Resolution" in last.context
    assert last.moment.day == date(2026, 1, 9)


FRAGMENTS = [
    *(
        "\n",
        "\n\n",
        "\r\n",
        "  ",
        "\t",
        "- ",
        "* ",
        "1. ",
        "# ",
        "## ",
        "```",
        "~~~",
        "---",
        "===",
        "|",
        "> ",
        "\\",
    ),
    *(
        "<!--",
        "-->",
        "<!-- moon key=a until=2026-01-01 importance=nan -->",
        "[P1][2026-02-30] ",
        "[P2][2026-01-01] ",
    ),
    *(
        "*scope: shared*",
        "*category: x*",
        "date: 0000-00-00",
        "9999-12-31",
        "25:61",
        "word",
        "词",
        "\x00",
        "\u2028",
    ),
    "Archived from MEMORY.md at 2026-01-01T00:00:00Z",
]
markdown = st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)


@given(markdown, st.sampled_from(["MEMORY.md", "LESSONS.md", "memory/archive/2026-01.md", "memory/a.md"]))
def test_any_text_is_read_and_every_line_is_in_one_block(text, path):
    lines = split_lines(text)
    covered = [line for block in read_blocks(lines) for line in range(block.start, block.end)]
    assert covered == sorted(set(covered))
    assert {number for number, line in enumerate(lines) if line.strip()} <= set(covered)
    assert all(0 < len(part.text) <= 500 for piece in read_pieces(path, lines) for part in split_piece(piece))


@given(st.binary(max_size=60).filter(lambda content: not re.match(b"\xff\xfe|\xfe\xff", content)))
def test_a_page_gives_back_any_bytes_and_counts_lines_as_an_import_does(content):
    page = Page("MEMORY.md", content)
    assert page.content() == content
    assert len(page.lines) == len(read_lines(content))
