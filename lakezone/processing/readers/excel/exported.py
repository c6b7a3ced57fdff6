"""What the process that reads a workbook hands back."""

from dataclasses import dataclass

# Starts the text of a real date in a column with a declared format, so that the format is never applied to it.
REAL_DATE_MARK = " "


@dataclass(frozen=True)
class ExportedSheet:
    """Describes a CSV file with a line for each row: its number in the sheet, its fault, and each cell as text."""

    names: list[str]  # one for each cell
    positions: dict[int, int]  # each property's position in `names`, by its index in the contract
    count: int
    rows_above_header: int
    last_rows: list[tuple[int, list[str]]]  # a few, each with its number
    footer: list[tuple[int, list[str]]]  # the rows that `footerLines` left out
    other_sheets: tuple[int, ...]  # the numbers of those that hold something, and that no setting left out
