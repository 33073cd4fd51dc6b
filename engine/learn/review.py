"""`review`: copies what recurs in the daily files to a file for its topic, and reports on the facts."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from datetime import date, timedelta
from functools import cache, cached_property
from itertools import islice

from engine.common.report import Result, Table
from engine.context import Context
from engine.errors import ModelUnavailable
from engine.learn.conflicts import open_conflicts, refresh_conflicts
from engine.learn.distill import is_handled, set_handled
from engine.models.classifier import EXAMPLES, fitted, read_examples
from engine.models.embedding.embedder import Embedder
from engine.notes.edit.changes import Pages, change
from engine.notes.folder import Workspace, list_files
from engine.notes.format import layout
from engine.notes.format.blocks import BlockKind, missing_fence, plain_title, read_blocks, without_comments
from engine.notes.format.entries import is_placeholder, without_entries
from engine.notes.format.generated import Part, blank_copies, read_snapshot
from engine.notes.format.page import public_lines, read_lines
from engine.notes.listing import readers_of
from engine.notes.sync.syncing import sync
from engine.store.models import Fact
from engine.text.fingerprints import fingerprint
from engine.text.languages import Words
from engine.text.prompts import non_topics
from engine.text.terms import terms
from engine.text.unicode import HAN

REVIEW = Part("REVIEW")
DAILY_FILES = 14  # so that a weekly subject is seen to recur
MIN_SECTION_CHARS = 50
MIN_DAYS = 2
MOST_NEW_TOPICS = 2  # in one review
CONFIDENCE = 0.85
EXPIRY_NOTICE = timedelta(days=7)

_FILED = "- Filed "
_DAILY_FILE = re.compile(r"memory/\d{4}-\d\d-\d\d\.md")
_BOOKKEEPING = {"session intent", "files modified", "open items"}  # sections of `daily-log`
_CONTENT = (BlockKind.ITEM, BlockKind.PARAGRAPH, BlockKind.TABLE, BlockKind.FENCE)
MOST_WORDS = 3
MIN_NAME_BYTES = 4
SUBJECT_FROM = 1.0  # log-odds. A missed topic costs nothing: its notes are searched where they are
NameTest = Callable[[str], bool]
_UNSPACED = rf"{HAN}\u3040-\u30ff"
_PHRASE_END = re.compile(r"[^\w\s'’-]|\s-+\s|_")
_WORD = re.compile(rf"[{_UNSPACED}]++|[^\W{_UNSPACED}]++(?:['’-][^\W{_UNSPACED}]++)*+")
_TAG = re.compile(r"(?<![\w&/#])#([^\W\d][\w-]{2,39})")
_COINED = re.compile(r"[A-Z]?[a-z]++[A-Z]\w*+")  # such as TideWatch, which no model has met
_COLOUR = re.compile(r"[0-9a-f]{3,8}", re.IGNORECASE)


@dataclass(frozen=True)
class DailySection:
    path: str
    title: str
    blocks: tuple[str, ...]

    @cached_property
    def names(self) -> dict[str, str]:
        return topic_names(self.title, "\n".join(self.blocks))


@dataclass(frozen=True)
class Filed:
    source: str
    title: str
    target: str


@dataclass(frozen=True)
class FactPair:
    refs: tuple[str, str]
    texts: tuple[str, str]


@dataclass(frozen=True)
class Expiring:
    ref: str
    last_day: date
    text: str


class Reviewed(Result):
    filed: list[Filed]
    duplicates: list[FactPair]
    conflicts: list[FactPair]
    expiring: list[Expiring]
    report_file: str | None = None
    audit: str | None = None

    def show(self) -> Iterable[str | Table]:
        pair = ["refs", "one", "other"]
        tables = [
            Table(["from", "section", "to"], list(map(astuple, self.filed)), "Topics"),
            Table(pair, [[" ".join(p.refs), *p.texts] for p in self.duplicates], "Duplicates"),
            Table(pair, [[" ".join(p.refs), *p.texts] for p in self.conflicts], "Conflicts"),
            Table(["ref", "last day", "fact"], list(map(astuple, self.expiring)), "Expiring"),
        ]
        return [*(table for table in tables if table.rows), *self.details]


def _filings(workspace: Workspace, is_subject: NameTest) -> Iterator[tuple[DailySection, str]]:
    """Gives each section with its topic's file: one that its title or a tag names, or else a new one."""
    paths = sorted(list_files(workspace).files)
    recent = [path for path in paths if _DAILY_FILE.fullmatch(path)][-DAILY_FILES:]
    sections = [section for path in recent for section in _sections(path, workspace.read(path) or b"")]
    topics = {name_key(layout.topic_of(path)): path for path in paths if path.startswith(f"{layout.TOPICS}/")}
    unfiled = [section for section in sections if topics.keys().isdisjoint(section.names)]
    for name in islice(_recurring_subjects(unfiled, is_subject), MOST_NEW_TOPICS):
        topics[name_key(name)] = f"{layout.TOPICS}/{layout.slug(name)}.md"
    for section in sections:
        if path := next((path for key, path in topics.items() if key in section.names), None):
            yield section, path


def _file(pages: Pages, section: DailySection, path: str) -> bool:
    """Copies what was not filed before, inside markers that keep the copy out of the index."""
    marked = {fingerprint(block): block for block in section.blocks}
    new = {mark: block for mark, block in marked.items() if not is_handled(pages.workspace, "review", mark)}
    set_handled(pages.workspace, "review", new)
    there = "\n".join(["", *pages[path].lines, ""])
    if missing := [block for block in new.values() if f"\n{block}\n" not in there]:
        page, body = pages[path].titled(f"# {layout.topic_of(path)}"), "\n\n".join(missing).split("\n")
        head, foot = f"### [{section.title}] (confidence: {CONFIDENCE})", f"*source: {section.path}*"
        copy = [head, "", *body, *missing_fence(body), "", foot, "", "---", ""]
        page.insert(REVIEW.find_or_add(page).stop, copy)
    return bool(new)


def _sections(path: str, content: bytes) -> Iterator[DailySection]:
    # A fact stays where it is: a copy would outlive its expiry, its correction and its scope.
    lines = without_entries(path, blank_copies(public_lines(read_lines(content))))
    if read_snapshot(lines):
        return
    bodies: dict[str, list[str]] = defaultdict(list)
    title = ""
    for block in read_blocks(lines):
        text = without_comments("\n".join(lines[block.start : block.end]))
        if 0 < block.level <= 2:
            title = block.headings[-1] if block.level == 2 else ""
        elif title and block.kind in _CONTENT and not is_placeholder(text):
            bodies[title].append(text)
    for title, blocks in bodies.items():
        if sum(map(len, blocks)) >= MIN_SECTION_CHARS and plain_title(title) not in _BOOKKEEPING:
            yield DailySection(path, title, tuple(blocks))


def _recurring_subjects(sections: Sequence[DailySection], is_subject: NameTest) -> Iterator[str]:
    """Yields the names that come up on the most days first, and of those the longest."""
    named: dict[str, list[DailySection]] = defaultdict(list)
    for section in sections:
        for key in section.names:
            named[key].append(section)
    taken: set[DailySection] = set()
    for key in sorted(named, key=lambda key: (-len({each.path for each in named[key]}), -len(key))):
        left = [section for section in named[key] if section not in taken]
        name = min((section.names[key] for section in named[key]), key=str.islower)
        if len({each.path for each in left}) >= MIN_DAYS and is_subject(name):
            taken.update(left)
            yield name


def review(context: Context, dry_run: bool = False, *, topics: bool = True, report: bool = True) -> Reviewed:
    workspace, is_subject = context.notes, subject_test(context.embedder)
    sync(workspace)
    found = _examined(context)
    # So that the model has run before the write lock is taken.
    has_filings = topics and bool(list(_filings(workspace, is_subject)))

    def edit(pages: Pages) -> Reviewed:
        filings = _filings(workspace, is_subject) if has_filings else ()
        filed = [Filed(each.path, each.title, path) for each, path in filings if _file(pages, each, path)]
        done = replace(found, filed=filed)
        return replace(done, report_file=_write_report(pages, done)) if report and not dry_run else done

    changed = change(workspace, context.cause("review"), edit, dry_run)
    done = changed.result
    summary = (
        f"{len(done.filed)} {'to file' if dry_run else 'filed'}, {len(done.duplicates)} duplicates, "
        f"{len(done.conflicts)} conflicts, {len(done.expiring)} about to expire"
    )
    details = [summary] + [f"Report: {done.report_file}"] * bool(done.report_file)
    return replace(done, audit=changed.audit, details=details)


def _examined(context: Context) -> Reviewed:
    workspace, store, viewer = context.notes, context.store, context.viewer
    repeats = refresh_conflicts(workspace, viewer)
    with store.reading():
        current = workspace.facts(archived=0, removed_at=None)
        facts = {fact.ref: fact for fact in current.order_by(Fact.id) if viewer.may_see(*readers_of(fact))}
    lapsing = [(fact, at) for fact in facts.values() if (at := fact.expires_at or 0) > store.now()]
    expiring = [Expiring(fact.ref, store.day_of(at - 1), fact.text) for fact, at in lapsing]
    conflicts = [(each.earlier, each.later) for each in open_conflicts(workspace, viewer)]
    return Reviewed(
        filed=[],
        duplicates=[FactPair((a.ref, b.ref), (a.text, b.text)) for a, b in repeats if a.ref in facts],
        conflicts=[FactPair((a.ref, b.ref), (a.text, b.text)) for a, b in conflicts],
        expiring=[each for each in expiring if each.last_day - store.today() < EXPIRY_NOTICE],
    )


def _write_report(pages: Pages, done: Reviewed) -> str | None:
    """Facts are named by ref and never quoted, so that a report keeps no copy of one that is erased."""
    today = pages.workspace.store.today()
    earlier = REVIEW.read(page := pages[f"{layout.FOLDER}/review_{today}.md"]) or []
    filed = [line for line in earlier if line.startswith(_FILED)]
    lines = [
        *dict.fromkeys(filed + [f"{_FILED}from {each.source} to {each.target}" for each in done.filed]),
        *(f"- Duplicates: {' and '.join(pair.refs)}" for pair in done.duplicates),
        *(f"- Conflict: {' and '.join(pair.refs)}" for pair in done.conflicts),
        *(f"- Expires after {each.last_day}: {each.ref}" for each in done.expiring),
    ]
    if lines or earlier:
        REVIEW.write(page.titled(f"# Review {today}"), lines)
    return page.path if page.lines else None


def name_key(name: str) -> str:
    """Equal for names that differ only in case, inflection and what joins their words."""
    return " ".join(terms(" ".join(re.split(r"[\s_-]+", name.casefold())), keep_stop_words=True))


def topic_names(title: str, body: str) -> dict[str, str]:
    """Gives the key and spelling of each tag in a section, and of each run of words in its title."""
    tags = [tag for tag in _TAG.findall(f"{title}\n{body}") if not _COLOUR.fullmatch(tag)]
    names: dict[str, str] = {}
    for name in [*map(_capitalised, tags), *_runs(title)]:
        if len(name.encode()) >= MIN_NAME_BYTES:
            names.setdefault(name_key(name), name)
    return names


def _runs(title: str) -> Iterator[str]:
    for phrase in _PHRASE_END.split(title):
        words = list(_WORD.finditer(phrase))
        for first, opening in enumerate(words):
            for closing in words[first : first + MOST_WORDS]:
                if closing[0][0].isdigit():
                    break
                if not any(word[0].lower() in Words.STOP_WORDS for word in (opening, closing)):
                    run = phrase[opening.start() : closing.end()]
                    yield run if first else _capitalised(run)


def _capitalised(name: str) -> str:
    """Marks a name that stands out, as a tag or by opening a phrase, however it was typed."""
    return name.capitalize() if name.islower() else name


def subject_test(embedder: Embedder) -> NameTest:
    """Makes a test of whether a name is of a subject, and not a logbook's word such as "fixed"."""

    @cache
    def is_subject(name: str) -> bool:
        if _COINED.fullmatch(name):
            return True
        try:
            model = embedder.model()
        except ModelUnavailable:
            return not name.islower() and _logbook_terms().isdisjoint(_long_terms(name))
        probe = fitted(model, "headings").by_meaning["subject"]
        spellings = {name, name.lower()}  # a capital alone makes a word look like a name
        return all(probe.log_odds(model.embed_passage(each).values) >= SUBJECT_FROM for each in spellings)

    return is_subject


def _long_terms(name: str) -> list[str]:
    return [term for term in terms(name.replace("-", " ")) if len(term) > 1]


@cache
def _logbook_terms() -> frozenset[str]:
    """With no model, the classifier's counter-examples serve as a list."""
    words = [example.text for example in read_examples(EXAMPLES / "headings.tsv") if not example.labels]
    return non_topics().union(_long_terms(" ".join(words)))
