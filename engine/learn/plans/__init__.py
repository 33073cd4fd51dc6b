"""Plans and things to do. Each passage is read once for remarks, and each remark is linked to its plan."""

import json
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from engine.common.progress import progress
from engine.learn.plans.linking import link_remarks
from engine.learn.plans.remarks import RemarkFinder, Unread, without_dates
from engine.learn.profile.reader import reader_for
from engine.models.embedding.embedder import Embedder
from engine.store.database import Store, read_state, write_state
from engine.text.fingerprints import canonical, exact_fingerprint

if TYPE_CHECKING:
    from engine.models.embedding.model import EmbeddingModel

_READ_BY = "plans_read_by"
_BATCH = 10


def update_plans(store: Store, embedder: Embedder, should_stop: Callable[[], bool]) -> int:
    """Reads what is new, and tells how many passages are left. What the wording read, a model reads again."""
    read_by = read_state(store, _READ_BY, None)
    if read_by and not any(store.query("plans/pending")[0]):
        return 0  # without loading the model
    model = reader_for(embedder).model
    finder = RemarkFinder(model, store.today())
    if finder.name != read_by:
        with store.writing():
            if model or read_by is None:
                store.query("plans/start_over")
            write_state(store, _READ_BY, finder.name)
    with progress("Reading for plans", store.query("plans/pending")[0][0]) as advance:
        while passages := [Unread(*row) for row in store.query("plans/unread", limit=_BATCH)]:
            rows, read = list[dict[str, object]](), []
            for passage in passages:
                rows += _rows_of(store, finder, model, passage)
                read.append(passage._asdict())
                if should_stop():
                    break
            with store.writing():
                store.run_each("plans/add_remark", rows)
                store.run_each("plans/mark_read", read)
            advance(len(read))
            if should_stop():
                break
    link_remarks(store, should_stop)
    return int(sum(store.query("plans/pending")[0]))


def _rows_of(
    store: Store, finder: RemarkFinder, model: "EmbeddingModel | None", passage: Unread
) -> Iterator[dict[str, object]]:
    def vector(text: str) -> bytes | None:
        return model.embed_passage(without_dates(text)).values if model else None

    said = None if passage.at is None else store.day_of(passage.at)
    for text, signs, box in finder.remarks_in(passage, said):
        if (start := passage.text.find(text)) < 0:
            continue
        yield {
            "passage_id": passage.id,
            "digest": passage.digest,
            "start": start,
            "length": len(text),
            "key": exact_fingerprint(passage.audience, str(said), box or "", canonical(text)),
            "at": passage.at or (0 if signs["plan"] + signs.get("prior", 0) > -2 else store.now()),
            "box": box,
            "signs": json.dumps(signs, separators=(",", ":")),
            "subject": vector(text),
            "setting": None if passage.is_note or text == passage.text else vector(passage.text),
        }
