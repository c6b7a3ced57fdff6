"""How the commands print, and their exit codes."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import typer

from lakezone.analysis.access.questions import BadQuestion
from lakezone.analysis.diff.snapshot import DiffError
from lakezone.core.facts import FactsError
from lakezone.core.problems import ConfigError
from lakezone.plan.records import ProgramError
from lakezone.plan.saved import SavedPlanError
from lakezone.starter.source import InitError

# The exit codes, besides 0.
FINDING = 1
BAD_INPUT = 2

# A spreadsheet may run a cell that starts with one of these. Some take the full-width forms for the plain ones.
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")
# Where the list separator is `;`, a spreadsheet also starts a new cell after each of those.
_FORMULA_AFTER_SEMICOLON = re.compile(rf';(?=[\s"]*[{re.escape("".join(_FORMULA_STARTS))}])')


def print_json(result: Any, indented: bool = True) -> None:
    typer.echo(json.dumps(result, indent=2 if indented else None))


def print_lines(lines: list[str], err: bool = False) -> None:
    """Prints the lines, with a space in place of each control character.

    So a user's text can't send commands to the terminal, or start a new line that CI would obey.
    """
    typer.echo("\n".join(_printable(line) for line in lines), err=err)


def print_csv(rows: Iterable[Iterable[str]]) -> None:
    """Prints the rows as CSV, one a line. A cell that a spreadsheet would run gets a `'` first, which keeps it text."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(map(_as_text, row) for row in rows)
    typer.echo(text.getvalue(), nl=False)


def _as_text(cell: str) -> str:
    shown = _FORMULA_AFTER_SEMICOLON.sub(";'", _printable(cell))
    may_run = shown.lstrip().startswith(_FORMULA_STARTS) or cell.lstrip(" ").startswith(("\t", "\r", "\n"))
    return f"'{shown}" if may_run else shown


def _printable(line: str) -> str:
    if line.isprintable():
        return line
    return "".join(character if character.isprintable() else " " for character in line)


def count(number: int, noun: str) -> str:
    """Returns the number with its noun, such as `1 policy` or `2 policies`."""
    plural = noun[:-1] + "ies" if noun.endswith("y") and noun[-2] not in "aeiou" else noun + "s"
    return f"{number} {noun if number == 1 else plural}"


def refuse(message: str) -> NoReturn:
    """Prints the message on stderr, and exits with the code for bad input."""
    typer.echo(message, err=True)
    raise typer.Exit(BAD_INPUT)


@contextmanager
def reporting_bad_input() -> Iterator[None]:
    """Turns an error that the user can correct into a message and an exit code, with no traceback."""
    try:
        yield
    except ConfigError as error:
        refuse(f"{error}\n\n{count(len(error.problems), 'problem')} in the config.")
    except (ProgramError, InitError, BadQuestion, DiffError, SavedPlanError, FactsError, OSError) as error:
        refuse(str(error))
