"""Settings: $MOON_HOME/moon.toml for behaviour, the environment and $MOON_HOME/.env for paths and keys."""

import json
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import time
from pathlib import Path
from string import Template
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from engine.common.declared import Count, Positive, Ratio, Seconds, converted, declared_in, require_known
from engine.common.files import read_json, version_of
from engine.errors import InputError

LINK_FILE = "link.json"
WISHES = "MOON_LINKED_WISHES"  # set in an engine that serves a linked machine: see `Settings.wishes`


@dataclass(frozen=True)
class ContextSettings:
    window_mode: Annotated[Literal["fixed", "inherit"], "`inherit` follows the model's window."] = "fixed"
    window_tokens: Annotated[Positive, "The window to keep within, if the model's is larger."] = 200_000
    compaction_authority: Annotated[Literal["moon", "openclaw"], "Who compacts a long session."] = "moon"
    compaction_trigger_ratio: Annotated[Ratio, "Share of the window at which a summary is prepared."] = 0.5
    compaction_emergency_ratio: Annotated[Ratio, "Share of the window at which the turn waits for it."] = 0.9
    compaction_deadline_secs: Annotated[Seconds, "How long a waiting turn gives a model to summarise."] = 20

    def __post_init__(self) -> None:
        if self.compaction_trigger_ratio > self.compaction_emergency_ratio:
            raise InputError("compaction_trigger_ratio must not be above compaction_emergency_ratio")


@dataclass(frozen=True)
class PacketSettings:
    enabled: Annotated[bool, "Whether the model is given packets."] = True
    max_chars: Annotated[Positive, "The size of the largest packet."] = 6000
    max_candidates: Annotated[Positive | None, "The most lines of evidence in a packet."] = None


@dataclass(frozen=True)
class WorkspaceSettings:
    unasked_writes: Annotated[bool, "Whether the engine may change a workspace by itself at all."] = True
    daily_transcripts: Annotated[bool, "Whether chats and logs are copied to the daily files."] = False
    distilled_facts: Annotated[bool, "Whether what you say that lasts goes to MEMORY.md each night."] = False
    topic_files: Annotated[bool, "Whether recurring daily notes are copied to memory/topics/."] = False

    @property
    def keeps_transcripts(self) -> bool:
        return self.unasked_writes and self.daily_transcripts


@dataclass(frozen=True)
class WatcherSettings:
    poll_interval_secs: Annotated[Seconds, "Time between maintenance cycles."] = 60
    packet_retention_days: Annotated[Positive, "How long packets are kept for `why`."] = 30
    backups_kept: Annotated[Count, "How many daily backups of memory.db are kept; 0 makes none."] = 3


@dataclass(frozen=True)
class DistillSettings:
    residential_timezone: Annotated[str, "The IANA time zone that decides what day it is."] = ""
    distill_time_local: Annotated[str, "When the day's chats are read for lasting facts, as HH:MM."] = "00:00"
    review_time_local: Annotated[str, "When the daily review is due, as HH:MM; empty for never."] = "23:00"
    topic_discovery: Annotated[bool, "Whether daily files list each session's topics."] = True
    memory_budget_chars: Annotated[Positive, "The size of the part of MEMORY.md that is distilled."] = 4000

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.residential_timezone or "UTC")
        except (KeyError, ValueError, OSError):
            raise InputError("residential_timezone must be an IANA name such as Asia/Shanghai") from None
        _ = self.distill_time, self.review_time

    @property
    def distill_time(self) -> time:
        return _time_of_day("distill_time_local", self.distill_time_local)

    @property
    def review_time(self) -> time | None:
        return _time_of_day("review_time_local", self.review_time_local) if self.review_time_local else None


def _time_of_day(name: str, value: str) -> time:
    try:
        return time.fromisoformat(value.strip().zfill(5))
    except ValueError:
        raise InputError(f"{name} must be a time such as 03:30, not {value!r}") from None


@dataclass(frozen=True)
class EmbedSettings:
    mode: Annotated[Literal["auto", "manual", "off"], "In the background, by command, or never."] = "auto"
    model: Annotated[str, "`multilingual`, `english`, a Hugging Face name, or a folder."] = "auto"
    model_file: Annotated[str, "The ONNX file of a model of your own."] = "onnx/model_quantized.onnx"
    revision: Annotated[str, "Its branch, tag or commit. The named models are pinned."] = "main"
    pooling: Annotated[Literal["mean", "cls", "last", "model"], "How its token vectors become one."] = "mean"
    query_prefix: Annotated[str, "Text that the model expects before a query."] = ""
    passage_prefix: Annotated[str, "Text that the model expects before a passage."] = ""
    query_timeout_secs: Annotated[Seconds, "How long a search waits for the model, loading included."] = 3
    max_tokens: Annotated[Positive, "The longest text that a model of your own was trained on."] = 256


@dataclass(frozen=True)
class ClientSettings:
    personal_memory: Annotated[bool, "Whether coding clients get your own notes and chats too."] = False
    idle_secs: Annotated[Seconds, "How long an engine that a client started stays up unused."] = 1800


@dataclass(frozen=True)
class PrivacySettings:
    excluded_agents: Annotated[tuple[str, ...], "Agents that are neither recorded nor given packets."] = ()
    excluded_chats: Annotated[tuple[str, ...], "The same for chats and projects; `*` is any text."] = ()
    recall_groups: Annotated[bool, "Whether your direct chats may recall what was said in groups."] = False


@dataclass(frozen=True, kw_only=True)
class _Sections:
    context: ContextSettings
    context_packet: PacketSettings
    workspace: WorkspaceSettings
    watcher: WatcherSettings
    distill: DistillSettings
    embed: EmbedSettings
    privacy: PrivacySettings
    clients: ClientSettings


SECTIONS: dict[str, Any] = {each.name: each.type for each in fields(_Sections)}
_EARLIER = tomllib.loads((Path(__file__).parent / "seeds/settings.toml").read_text("utf-8"))
RETIRED: dict[str, str] = {name: why for why, names in _EARLIER["unneeded"].items() for name in names}


@dataclass(frozen=True)
class BriefingLimits:
    """These come from the plugin's settings. A limit of 0 leaves its block out."""

    state_chars: int = 4000
    lessons: int = 5
    lesson_chars: int = 1200


@dataclass(frozen=True)
class Link:
    """The machine whose memory this one uses."""

    host: str
    engine: str = "engine"  # the program there
    home: str = ""  # its MOON_HOME, if not the usual one


@dataclass(frozen=True)
class Settings(_Sections):
    home: Path
    config_path: Path
    environ: Mapping[str, str] = field(repr=False)  # the process's own
    env: Mapping[str, str] = field(repr=False)  # with what .env adds
    versions: Mapping[Path, str] = field(repr=False)  # of the files, as they were read
    retired: Mapping[str, str]  # those of RETIRED that the user has set
    link: Link | None

    @classmethod
    def load(cls, home: Path | str | None = None, environ: Mapping[str, str] | None = None) -> "Settings":
        environ = dict(os.environ if environ is None else environ)
        home = Path(home or environ.get("MOON_HOME") or "~/.moon").expanduser().absolute()
        env = _with_dotenv(home / ".env", {**environ, "MOON_HOME": str(home)})
        path = Path(env.get("MOON_CONFIG_PATH") or home / "moon.toml").expanduser().absolute()
        versions = {file: version_of(file) for file in (path, home / ".env", home / LINK_FILE)}
        try:
            tables = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
            sections = _with_wishes(_sections(tables), environ.get(WISHES))
        except (ValueError, OSError) as error:
            raise InputError(f"{path}: {error}") from None
        given = {*env, *(f"{section}.{key}" for section, table in tables.items() for key in table)}
        retired = {name: why for name, why in RETIRED.items() if name in given}
        link = read_json(home / LINK_FILE, Link, "run `engine link` again")
        return cls(home, path, environ, env, versions, retired, link, **sections)

    @property
    def is_stale(self) -> bool:
        return any(version != version_of(file) for file, version in self.versions.items())

    @property
    def wishes(self) -> str:
        """What this machine's own settings decide for its calls, even when the memory is on another."""
        privacy = self.privacy
        return json.dumps([self.clients.personal_memory, privacy.excluded_agents, privacy.excluded_chats])

    def job_name(self, job: str) -> str:
        """A language model's job, under the name by which the variables choose one for it."""
        names = (job, _EARLIER["jobs"].get(job))
        chosen = (name for name in names for it in ("PROVIDER", "MODEL") if self.env.get(f"MOON_{name}_{it}"))
        return next(chosen, job)

    @property
    def database(self) -> Path:
        return self.home / "memory.db"

    @property
    def logs(self) -> Path:
        return Path(self.env.get("MOON_LOGS_DIR") or self.home / "logs").expanduser()


def _with_wishes(sections: dict[str, Any], wishes: str | None) -> dict[str, Any]:
    """What either machine excludes is excluded."""
    if not wishes:
        return sections
    personal, agents, chats = json.loads(wishes)
    privacy = sections["privacy"]
    agents, chats = (*privacy.excluded_agents, *agents), (*privacy.excluded_chats, *chats)
    return sections | {
        "clients": replace(sections["clients"], personal_memory=personal),
        "privacy": replace(privacy, excluded_agents=agents, excluded_chats=chats),
    }


def _sections(tables: dict[str, Any]) -> dict[str, Any]:
    retired = {name.partition(".")[0] for name in RETIRED}
    require_known("section", (name for name in tables if name not in retired), SECTIONS)
    if loose := [name for name, table in tables.items() if not isinstance(table, dict)]:
        raise InputError(f"{loose[0]} must be a section, as in [{loose[0]}]")
    return {name: _section(name, tables.get(name, {})) for name in SECTIONS}


def _section(name: str, table: dict[str, Any]) -> Any:
    renamed = _EARLIER["renamed"].get(name, {})
    given = {renamed.get(key, key): value for key, value in table.items() if f"{name}.{key}" not in RETIRED}
    try:
        return SECTIONS[name](**converted(declared_in(SECTIONS[name]), given, "key"))
    except InputError as error:
        raise InputError(f"[{name}] {error}") from None


def _with_dotenv(path: Path, environ: dict[str, str]) -> dict[str, str]:
    """The environment wins over the file, whose values may use $NAME as a shell would."""
    if not path.exists():
        return environ
    from dotenv import dotenv_values

    try:
        values = dotenv_values(path, encoding="utf-8-sig", interpolate=False)
    except (UnicodeDecodeError, OSError) as error:
        raise InputError(f"{path} cannot be read as UTF-8 text: {error}") from None
    for name, value in values.items():
        if value is not None:
            environ.setdefault(name, Template(value).safe_substitute(environ))
    return environ
