"""Whether real workspaces still get their answers, and their silence, beside 100,000 passages of chat."""

from benchmarks import memories, real_workspaces
from benchmarks.embeddings import cached_vectors
from benchmarks.homes import open_engine, temporary_home
from benchmarks.memories import Outcome
from benchmarks.suite import Options, Table


def run(options: Options) -> list[Table]:
    workspaces = list(real_workspaces.load(options)) if options.data else []
    if not workspaces:
        return []
    filler, outcomes = 1_000 if options.quick else 100_000, []
    with (
        cached_vectors(options.cache),
        temporary_home(filler, options.cache) as home,
        open_engine(home) as owner,
    ):
        for workspace in workspaces:
            (home / workspace.name).mkdir()
            engine = owner.as_caller(workspace=home / workspace.name)
            workspace.record(engine)
            engine.embed(all=True)
            for question in workspace.questions:
                packet = engine.assemble(question.text, session_id="new", dry_run=True).packet
                outcomes.append(Outcome.of(workspace, question, packet))
    return memories.tables(f"Among {filler:,} other passages", {"default": outcomes})[:2]
