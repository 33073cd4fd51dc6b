from dataclasses import dataclass
from typing import Annotated, Literal

from engine.commands import DryRun
from engine.context import Context
from engine.registry import command
from engine.report import Result
from engine.review.skills import MATURITY, read_topics, write_skill
from engine.workspace.changes import Pages, change


@dataclass(frozen=True)
class Skill:
    topic: str
    path: str
    status: Literal["active", "draft"]
    outcome: str  # written, unchanged, or kept because a person wrote or edited it


@dataclass
class Skills(Result):
    skills: list[Skill]
    audit: str | None


@command("Maintenance", "skill generate", "skill generate --topic deploys", name="skill generate")
def skill_generate(
    context: Context,
    *,
    topic: Annotated[str | None, "A file in memory/topics/, mature or not."] = None,
    dry_run: DryRun = False,
) -> Skills:
    """Turn each mature topic into skills/<topic>/SKILL.md, which OpenClaw loads."""
    notes = context.notes
    topics = [each for each in read_topics(notes, topic) if topic or each.is_mature]

    def edit(pages: Pages) -> list[Skill]:
        return [
            Skill(each.name, each.skill_path, each.status, write_skill(pages[each.skill_path], each))
            for each in topics
        ]

    changed = None if dry_run else change(notes, context.cause("skill"), edit)
    skills = changed.result if changed else edit(Pages(notes))
    wording = {
        "written": "would be written" if dry_run else "written",
        "kept": "kept: a person edited it",
    }
    details = [f"{s.path} ({s.status}) {wording.get(s.outcome, s.outcome)}" for s in skills]
    none = f"No topic is mature yet ({MATURITY}); name one with --topic"
    return Skills(skills, changed.audit if changed else None, details=details or [none])
