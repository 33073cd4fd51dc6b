"""Where new lines go in a page, so that they are read back as what they are."""

from collections.abc import Sequence

from engine.notes.format.blocks import Block, BlockKind, missing_fence, plain_title, read_blocks
from engine.notes.format.page import Page


def section_of(blocks: Sequence[Block], heading: Block) -> list[Block]:
    """A heading and everything under it, subsections included."""
    section = [heading]
    for block in blocks[blocks.index(heading) + 1 :]:
        if block.kind is BlockKind.HEADING and block.level <= heading.level:
            break
        section.append(block)
    return section


def find_heading(blocks: Sequence[Block], title: str) -> Block | None:
    wanted = plain_title(title)
    headings = (block for block in blocks if block.kind is BlockKind.HEADING)
    return next((block for block in headings if plain_title(block.headings[-1]) == wanted), None)


def start_block(page: Page) -> None:
    """Make the end of the page ready for a new block."""
    page.append(missing_fence(page.last_lines()), scaffolding=True)
    if page.lines and page.lines[-1].strip():
        page.append([""], scaffolding=True)


def append_items(page: Page, lines: Sequence[str]) -> None:
    blocks = read_blocks(page.last_lines())
    if blocks and blocks[-1].kind is not BlockKind.ITEM:
        start_block(page)
    page.append(lines)


def insert_items_after(page: Page, block: Block, lines: Sequence[str]) -> None:
    if block.end == len(page.lines):
        append_items(page, lines)
    elif block.kind is BlockKind.ITEM:
        page.insert(block.end, lines)
    else:
        page.insert(block.end, [""], scaffolding=True)
        page.insert(block.end + 1, lines)


def add_under_heading(page: Page, title: str, lines: Sequence[str], blocks: Sequence[Block]) -> None:
    """Add items to the section of that title among `blocks`, or to a new one at the end of the page."""
    heading = find_heading(blocks, title)
    if heading is None:
        start_block(page)
        page.append([f"## {title}", ""], scaffolding=True)
        page.append(lines)
        return
    own = [block for block in section_of(blocks, heading) if block.headings == heading.headings]
    content = [block for block in own if block.kind not in (BlockKind.DIVIDER, BlockKind.COMMENT)]
    insert_items_after(page, content[-1], lines)
