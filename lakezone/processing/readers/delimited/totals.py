"""Tells a line that sums up the rows above it from an honest last row."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import pyarrow

from lakezone.contracts.contract import FileFormat

from .arrow import compute
from .blocks import Block

_WORDS = "totals?|totale|totaal|totalt|totaux|sum|summe|summa|suma|somme|som|gesamt|insgesamt|razem|итого|合计|合計"
_LABEL = re.compile(rf"(?i)\W*(?:{_WORDS})(?:[ _]\w+){{0,2}}\W*")  # which may also be a name, as of the oil company
_CERTAIN_LABEL = re.compile(
    rf"(?i)\W*(?:grand[ _]?totals?|sub[ _-]?totals?|gesamtsumme|total général|(?:{_WORDS}) ?:)\W*"
)
_NUMBER = r"^[-+]?[0-9]{1,30}(\.[0-9]{1,30})?$"
_ROUNDING = 0.001  # rows that were rounded one by one miss their total by about this share
_DIGITS_THAT_ARE_NO_ACCIDENT = 4


@dataclass
class ColumnTotals:
    """How many rows there are, and for some columns, by position, how many numbers other than zero and their sum."""

    row_count: int = 0
    terms: dict[int, int] = field(default_factory=dict[int, int])
    sums: dict[int, float] = field(default_factory=dict[int, float])


TotalsAbove = Callable[[set[int]], ColumnTotals]  # reads the file again, so it is called only when there is a cause


class TotalJudge:
    """Reads numbers as the contract says they are written, and compares a line's with the sums of their columns."""

    def __init__(self, file_format: FileFormat) -> None:
        self._replacements = [(file_format.thousands_separator or " ", ""), (file_format.decimal_separator, ".")]

    def add_up(self, blocks: Iterable[Block], positions: set[int]) -> ColumnTotals:
        """Counts the rows of the blocks, and sums the numbers in the columns at these positions."""
        totals = ColumnTotals(0, dict.fromkeys(positions, 0), dict.fromkeys(positions, 0.0))
        for block in blocks:
            totals.row_count += len(block.cells) - len(block.faults)
            for position in positions & set(range(block.cells.num_columns)):
                cells = compute.utf8_trim_whitespace(block.cells[position])
                for old, new in self._replacements:
                    cells = compute.replace_substring(cells, old, new)
                numbers = cells.filter(compute.match_substring_regex(cells, _NUMBER)).cast(pyarrow.float64())
                totals.sums[position] += compute.sum(numbers).as_py() or 0
                totals.terms[position] += compute.sum(compute.not_equal(numbers, 0)).as_py() or 0
        return totals

    def has_label(self, cells: list[str]) -> bool:
        """Says whether the first cell that is not a number is a word for a total."""
        label = next(iter(self._texts(cells)), "")
        return bool(_LABEL.fullmatch(label) or _CERTAIN_LABEL.fullmatch(label))

    def counts_or_sums(self, cells: list[str], totals_above: TotalsAbove) -> bool:
        """Says whether a line has the number of rows above it, or the sum of a column."""
        numbers = self._numbers(cells)
        totals = totals_above(set(numbers))
        return totals.row_count in numbers.values() or bool(_summed(numbers, totals, fewest_terms=2))

    def is_total(self, cells: list[str], rows_above: Iterable[list[str]], totals_above: TotalsAbove) -> bool:
        """Says whether a line is a total. The less its words say so, the more its numbers must.

        `rows_above` has a few of the nearest rows, nearest first.
        """
        numbers, texts = self._numbers(cells), self._texts(cells)
        if not numbers:
            return False
        if self.has_label(cells):
            return self._is_labelled_total(cells, list(rows_above), totals_above)
        if len(texts) > 1:
            return False
        above = list(rows_above)
        if not above:
            return False
        possible = {position for position in numbers if self._could_be_sum(position, numbers[position], above)}
        if not texts and not cells[0] and all(row[0] for row in above):
            return bool(possible and _summed(numbers, totals_above(possible), fewest_terms=2))
        digits = max(len(re.sub("[^0-9]", "", cells[position]).strip("0")) for position in numbers)
        if digits < _DIGITS_THAT_ARE_NO_ACCIDENT or len(possible) < len(numbers):
            return False
        totals = totals_above(possible)
        return _summed(numbers, totals, fewest_terms=2) >= {position for position in numbers if numbers[position]}

    def _is_labelled_total(self, cells: list[str], above: list[list[str]], totals_above: TotalsAbove) -> bool:
        numbers, (label, *_) = self._numbers(cells), self._texts(cells)
        if _CERTAIN_LABEL.fullmatch(label):
            return True
        if not above:
            return False
        label_position = cells.index(label)
        is_among_numbers = all(label_position in self._numbers(row) for row in above)
        always_filled = (position for position in range(len(cells)) if all(any(row[position:][:1]) for row in above))
        is_bare_word = len(label.split()) == 1
        if is_bare_word and (is_among_numbers or any(not cells[position] for position in always_filled)):
            return True
        totals = totals_above(set(numbers))
        return bool(_summed(numbers, totals, fewest_terms=1, tolerance=_ROUNDING))

    def _could_be_sum(self, position: int, number: float, above: list[list[str]]) -> bool:
        """Rules out, from the nearest rows alone, a number that is too small to be the sum of its column."""
        terms = [term for row in above if position < len(row) and (term := self._number(row[position])) is not None]
        return bool(terms) and (min(terms) < 0 or number >= sum(terms) * (1 - _ROUNDING))

    def _numbers(self, cells: list[str]) -> dict[int, float]:
        numbers = enumerate(map(self._number, cells))
        return {position: number for position, number in numbers if number is not None}

    def _texts(self, cells: list[str]) -> list[str]:
        return [cell for cell in cells if cell and self._number(cell) is None]

    def _number(self, cell: str) -> float | None:
        for old, new in self._replacements:
            cell = cell.replace(old, new)
        return float(cell) if re.match(_NUMBER, cell) else None


def _summed(numbers: dict[int, float], totals: ColumnTotals, fewest_terms: int, tolerance: float = 1e-11) -> set[int]:
    """Returns the positions at which a line's number is the sum of its column."""
    return {
        position
        for position, total in totals.sums.items()
        if totals.terms[position] >= fewest_terms
        and math.isclose(numbers[position], total, rel_tol=tolerance, abs_tol=1e-7)
    }
