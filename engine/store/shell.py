"""Read-only SQL for people. It is not for an agent: it sees every audience, and can write files."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import apsw

from engine.common.report import Result, Table
from engine.errors import InputError
from engine.store.connection import open_read_only


@dataclass
class Rows(Result):
    columns: list[str]
    rows: list[tuple[object, ...]]

    def show(self) -> list[Table]:
        return [Table(self.columns, self.rows)] if self.rows else []


def run_query(path: Path, query: str) -> Rows:
    with closing(open_read_only(path)) as connection:
        try:
            cursor = connection.execute(query)
            first = next(cursor, None)
            if first is None:
                return Rows([], [])
            return Rows([name for name, _type in cursor.get_description()], [first, *cursor])
        except apsw.ReadOnlyError:
            raise InputError("`engine sql` is read-only") from None
        except (apsw.SQLError, apsw.BindingsError) as error:
            raise InputError(str(error)) from None


def run_shell(path: Path) -> None:
    from apsw.shell import Shell

    with closing(open_read_only(path)) as connection:
        Shell(db=connection).cmdloop()
