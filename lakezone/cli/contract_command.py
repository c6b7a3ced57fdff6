"""Defines `lakezone contract`, which drafts a contract from a sample file."""

from pathlib import Path
from typing import Annotated

import typer

from lakezone.contracts.odcs.file_format import text_encoding

from .output import FINDING, count, print_lines, refuse
from .process_command import reporting_processing_errors, require_processing
from .progress import working

_MOST_REASONS_SHOWN = 10


def contract(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file, or a folder or archive of like files.")],
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The encoding of its text.", show_default="utf-8")
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="Which sheet, of a workbook with several.")] = None,
    has_header: Annotated[
        bool | None, typer.Option("--header/--no-header", help="Whether a row names the columns, if that is unclear.")
    ] = None,
    rows_at: Annotated[
        str | None, typer.Option(metavar="PATH", help="Where the rows are in JSON or XML. $ is the top of a JSON file.")
    ] = None,
) -> None:
    """Print a draft contract that accepts a sample. Exits 1 if some of the sample is rejected all the same."""
    require_processing()
    from lakezone.processing.drafting.draft import draft_contract
    from lakezone.processing.drafting.layout import Hints

    if not file.exists():
        refuse(f"{file} is not a file or a folder.")
    if encoding and not text_encoding(encoding):
        refuse(f"Unknown encoding {encoding!r}: use a name such as utf-8, windows-1252 or utf-16.")
    with reporting_processing_errors(), working("Reading the sample"):
        draft = draft_contract(file, Hints(encoding and text_encoding(encoding), sheet, has_header, rows_at))
    typer.echo(draft.text.encode(), nl=False)  # as bytes, since a contract is UTF-8 whatever the terminal is

    record = draft.record
    lines = [f"The draft accepts {record['rows_accepted']} of the sample's {count(record['rows_read'], 'row')}."]
    lines += [f"  {rows} rejected: {reason}" for reason, rows in record["reasons"].items()][:_MOST_REASONS_SHOWN]
    lines += [f"  {entry['name']} is rejected: {entry['rejected']}" for entry in record["files"] if "rejected" in entry]
    if personal := [column.name for column in draft.columns if column.why_personal]:
        lines.append(f"These look personal, and others may be: {', '.join(personal)}.")
    lines += [*draft.notes, *(f"{column.name}: {column.doubt}" for column in draft.columns if column.doubt)]
    print_lines(lines, err=True)
    if record["rows_rejected"] or record["files_rejected"]:
        raise typer.Exit(FINDING)
