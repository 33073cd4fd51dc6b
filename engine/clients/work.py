"""The work between a prompt and its reply, as short records that hold no file's contents or long output.

A command's record has three parts, each on a line of its own: its purpose, "$ " and the command, its outcome.
"""

import re
from collections.abc import Iterable
from enum import StrEnum
from pathlib import PurePath
from typing import NamedTuple

from engine.text.redact import redact
from engine.text.split import on_one_line, sentences

WORKED = "worked"
PURPOSE_CHARS = 160
_COMMAND_CHARS = 500
_ERROR_LINE_CHARS = 200
_REPORT_CHARS = 4_000
_MOST_FILES = 40


class Work(StrEnum):
    """The kinds of record. Each is the speaker of its message."""

    COMMAND = "command"
    READ = "read"  # a command that only looks, as the client's own tools for reading do
    ERROR = "error"
    EDIT = "edit"
    FILES = "files"  # all that a turn edited
    COMMIT = "commit"
    REPORT = "report"  # a subagent's
    TODO = "todo"


_HEREDOC = re.compile(r"(<<-?\s*(['\"]?)(\w+)\2[^\n]{0,400}+)\n.*?(?:\n\s*\3\b|\Z)", re.DOTALL)
_WRITTEN_TEXT = re.compile(r"\b(echo|printf) (?:'[^']{80,}'|\"[^\"]{80,}\")(?=\s*>)")
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_LOOKS = re.compile(
    r"(?:cat|sed(?! -i)|nl|ls|find|head|tail|wc|pwd|cd|jq|sort|tree|which|sleep|true|test|printf|echo"
    r"|(?:\w+ )?(?:rg|grep|git (?:-C \S+ )?(?:status|diff|show|log|blame|grep|rev-parse|ls-files)))(?: |$)"
)
_DRESSING = re.compile(r"^(?:cd \S+ *(?:&&|;) *)+| 2>&1| 2>/dev/null| *\| *(?:tail|head|grep|tee|cat)\b.*$")
_CHECK = re.compile(
    r"(?<![/.-])\b(?:py|vi|type|go)?(test|jest|rspec|lint|build|check|tsc|mypy|ruff|make|migrate)\b(?![./])"
)
_TARGET = re.compile(r"(?<= )(?:-k |[^\s=-]*[./A-Z])\S*")  # a file, or a test's name
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_NAMES_ERROR = re.compile(
    r"\b\w*(?:Error|Exception)\b[:\]]|(?i:\b(?:error|fatal|panic)(?:\[\w+\]| TS\d+)?:)|\bERR!"
    r"|^(?:--- )?FAIL(?:ED)?\b|^\(fail\)|^E {3}|^[✗×✘✕] |: command not found|: No such file or directory"
)
_HINTS_AT_ERROR = re.compile(
    r"(?i)\b(?:errors?|fail(?:ed|ure|s)?|cannot|can't|not found|denied|refused|invalid|unknown|no such)\b"
)
_DIAGNOSTIC = re.compile(r"\S\.\w+:\d+(?::\d+)?: \S")
_ALL_PASSED = re.compile(r"(?m)^\W*0 fail\b|\bpassed[,;] 0 failed")  # tests log errors that they expect
_LISTING = re.compile(r"[>\s]*\d+[ \d]*[|│→\t]|[$+-] |at \S.*:\d+|.*\b0 (?:errors?|fail)|\(pass\)|[✓✔]")
_EXIT_NOTE = re.compile(r"Exit code \d+$|error: script \S+ exited|FAIL$")
_COMMITTED = re.compile(r"^\[(\S+)(?: \(root-commit\))? ([0-9a-f]{7,40})\] (.+)", re.MULTILINE)
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)


class Run(NamedTuple):
    """A command's record, read back."""

    command: str
    outcome: str

    @classmethod
    def parse(cls, record: str) -> "Run":
        command, _, outcome = f"\n{record}".partition("\n$ ")[2].partition("\n")
        return cls(command, outcome)

    @property
    def core(self) -> str:
        """The command without the folder that it ran in, or what was done to shorten its output."""
        return _DRESSING.sub("", self.command)

    @property
    def check(self) -> str:
        """What it tests, builds or lints, if that is what it does."""
        found = None if looks_only(self.command) else _CHECK.search(_QUOTED.sub("", self.core))
        return found[1] if found else ""

    def covers(self, other: "Run") -> bool:
        """Whether it is the same command, or makes the same kind of check on no less."""
        parts = [Run(part.strip(), "") for part in re.split("&&|;", self.core)]
        return other.core in (self.core, *(part.core for part in parts)) or any(
            part.check == other.check != ""
            and len(part.core) < len(other.core) + 5
            and part.aims_within(other)
            for part in parts
        )

    def rewords(self, other: "Run") -> bool:
        """Whether it is another try at the same thing. A check on less is not."""
        own, others = (set(re.findall(r"\w+", run.core)) for run in (self, other))
        is_alike = 2 * len(own & others) >= len(own | others) and "--help" not in self.core
        return is_alike and self.check == other.check and (not self.check or self.aims_within(other))

    def aims_within(self, other: "Run") -> bool:
        """Whether it picks out no file or test that the other did not."""
        return all(target.rstrip("./") in other.core for target in _TARGET.findall(self.core))

    @property
    def errors(self) -> list[str]:
        return self.outcome.partition(": ")[2].split(" | ")

    @property
    def shown(self) -> str:
        return f"$ {clipped(self.command, 300)} {clipped(self.outcome.removeprefix(WORKED), 300)}".strip()


def mentions_error(text: str) -> bool:
    return bool(_NAMES_ERROR.search(text) or _HINTS_AT_ERROR.search(text) or _DIAGNOSTIC.search(text))


def from_its_name(error: str) -> str:
    """Drops what a runner put before an error, such as a package's name, if enough is left."""
    found = _NAMES_ERROR.search(error)
    rest = error[found.start() :] if found and found[0][0].isalpha() else error
    return rest if len(rest.split()) > 3 else error


def command_record(
    command: str, purpose: str, status: int, output: str, *, is_described: bool
) -> tuple[Work, str]:
    """`is_described` says that the purpose was written for this very command."""
    command = one_line_command(command)
    only_looks = looks_only(command)
    errors = error_lines(command, status, output)
    is_routine = only_looks and not (errors or is_described)
    opening = "" if is_routine or not purpose else clipped(purpose, PURPOSE_CHARS).lstrip("$ ") + "\n"
    outcome, kind = f"exit {status}" if status else WORKED, Work.READ if is_routine else Work.COMMAND
    if errors or (status and not only_looks):
        failed = f"failed with {outcome}" if status else "failed"
        outcome, kind = f"{failed}: {' | '.join(errors)}" if errors else failed, Work.ERROR
    return kind, f"{opening}$ {command}\n{outcome}"


def one_line_command(script: str) -> str:
    """Leaves out the text that it writes to a file."""
    script = _WRITTEN_TEXT.sub(r"\1 …", _HEREDOC.sub(r"\1 …", script.strip())).replace("\\\n", " ")
    if "\n" in script:
        script = re.sub(r"(?<![;&|{(\n])\n+", "; ", redact(script[: _COMMAND_CHARS * 8]))
    return clipped(script, _COMMAND_CHARS)


def looks_only(command: str) -> bool:
    bare = _DRESSING.sub("", _QUOTED.sub("''", command))
    parts = filter(None, map(str.strip, re.split(r"[|&;]+", bare)))
    return ">" not in bare and all(map(_LOOKS.match, parts))


def error_lines(command: str, status: int | None, output: str) -> list[str]:
    """Picks the lines that name what went wrong, if anything did. A status of None is an unknown one."""
    is_status_hidden = status is None or bool(re.search(r"\| *(?:tail|head|tee)\b|\|\| *true", command))
    if not status and (not is_status_hidden or _ALL_PASSED.search(output)):
        return []
    raw = _COLOUR.sub("", output).splitlines()
    lines = [line for line in dict.fromkeys(each.strip(" \t━─=") for each in raw) if line]
    lines = [line for line in lines if not _LISTING.match(line) and not _EXIT_NOTE.match(line)]
    if looks_only(command):  # what it printed is a file's, unless the program itself complains
        chosen = [line for line in lines if status != 0 and re.match(r"[a-z]+: \S", line)]
        chosen = [line for line in chosen if line.partition(":")[0] in (*command.split(), "fatal")]
    else:
        named = {line for line in lines if _NAMES_ERROR.search(line[:_ERROR_LINE_CHARS])}
        if status == 0 and not named:
            return []
        chosen = [line for line in lines if line in named or _DIAGNOSTIC.search(line[:_ERROR_LINE_CHARS])]
        chosen = chosen or [line for line in lines if _HINTS_AT_ERROR.search(line)] or lines[-2:]
    if len(chosen) > 3:  # compilers put the cause first, and tracebacks last
        thrown = [line for line in chosen[1:-1] if re.search(r"\w(?:Error|Exception):", line)]
        chosen = [chosen[0], (thrown or chosen[1:])[0], chosen[-1]]
    return [clipped(line, _ERROR_LINE_CHARS) for line in chosen]


def commit_records(command: str, output: str) -> list[str]:
    found = _COMMITTED.findall(output) if "commit" in command else []
    return [f"Committed {id} on {branch}: {clipped(subject, PURPOSE_CHARS)}" for branch, id, subject in found]


def files_record(paths: Iterable[str], summary: str = "") -> str:
    """Opens with what was done, by which the files are later asked for."""
    listed = list(dict.fromkeys(paths))
    more = f" and {len(listed) - _MOST_FILES} more" if len(listed) > _MOST_FILES else ""
    return f"{opening_of(summary, 200)}\nEdited {', '.join(listed[:_MOST_FILES])}{more}".lstrip()


def short_path(path: str, folder: str | None) -> str:
    file = PurePath(path)
    if folder and file.is_relative_to(folder):
        return file.relative_to(folder).as_posix()
    return "/".join(["…", *file.parts[-4:]]) if file.is_absolute() and len(file.parts) > 6 else path


def report_record(report: str) -> str:
    prose = _FENCED.sub("", report).strip()
    return prose if len(prose) <= _REPORT_CHARS else redact(prose)[:_REPORT_CHARS].rpartition(" ")[0] + " …"


def opening_of(prose: str, most: int) -> str:
    return clipped(re.sub(r"\*\*|(?m:^#+ )", "", _FENCED.sub("", prose[: most * 10])), most)


def last_sentence(prose: str) -> str:
    return next((each for each in reversed(sentences(prose[-1_000:])) if each.strip()), "")


def clipped(text: str, most: int) -> str:
    """Puts text on one line. It is redacted before it is cut, since half a key would not be recognised."""
    if len(text) > most:
        text = redact(text[: most * 8])
    line = on_one_line(text)
    return line if len(line) <= most else f"{line[:most].rpartition(' ')[0] or line[:most]} …"
