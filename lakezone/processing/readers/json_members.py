"""The quick way to read any JSON rows: DuckDB parses a batch of them, and Arrow sorts their members into columns.

It takes only rows that it is sure of, and leaves the odd ones to the careful way in `json_parser`.

DuckDB would turn 1.10 into a float. So each such number is first put in quotes, behind a mark that tells it from a
string. If that hits text inside a string, the row is no longer valid JSON, which makes it an odd one.
"""

from dataclasses import dataclass, field
from typing import Any

import pyarrow
import pyarrow.compute

from lakezone.contracts.contract import JSON_KINDS, Contract
from lakezone.processing.database import Database

from .field_names import FieldMatcher
from .json_parser import EXACT_KINDS, plain_number
from .limits import MAX_ROW_BYTES

compute: Any = pyarrow.compute  # its functions are made when it is imported, so a type checker can't see them
Array = Any  # of Arrow

_MARK = "\x01"
_INTEGER = r"-?(?:0|[1-9][0-9]*)"
_NUMBER_TO_QUOTE = rf"{_INTEGER}(?:\.[0-9]+(?:[eE][+-]?[0-9]+)?|[eE][+-]?[0-9]+)|-0|-?[1-9][0-9]{{18,}}"
_AFTER_A_KEY, _IN_AN_ARRAY = r'[^\\]"\s*:\s*', r"[\[,]\s*"
_ODD_TEXT = "|".join(
    (
        r",\s*[\]}]",  # DuckDB allows a final comma,
        r"[:,\[]\s*-?(?i:nan|inf|infinity)\s*[,\]}]",  # and these in any spelling
        r"\\u00[01]",  # the mark, and the control characters, which DuckDB escapes in its own way
        r'\\\\"\s*:',  # a key that ends in a backslash, after which a number would be missed
        rf",\s*(?:{_NUMBER_TO_QUOTE})\s*:",  # a number in place of a key, which quotes would make valid
    )
)


@dataclass
class SortedBatch:
    """The values of a batch, each with its cell. Cells are numbered down the first column, then down the second.

    Only `odd_rows` says anything about the odd rows.
    """

    row_count: int
    odd_rows: list[Array] = field(default_factory=list)
    values: list[Array] = field(default_factory=list)
    cells: list[Array] = field(default_factory=list)  # if a cell comes again, the later value holds
    columns: dict[int, Array] = field(default_factory=dict)  # values that are in order already, by property
    rows_by_path: dict[str, int] = field(default_factory=dict)  # how many of the rows have each key


class MemberSorter:
    """Sorts the members of one batch. It changes nothing that is shared, so several can work at the same time."""

    def __init__(self, database: Database, matcher: FieldMatcher, texts: Array) -> None:
        self._database = database
        self._matcher = matcher
        self._contract = matcher.contract
        self._texts = texts
        self._batch = SortedBatch(len(texts))
        self._given_cells: list[Array] = []
        self._paths_and_rows: list[tuple[Array, Array]] = []  # of the members at each depth

    def sort(self) -> SortedBatch:
        texts = self._texts.cast(pyarrow.binary())  # on bytes, regular expressions are quicker
        self._mark_odd(compute.indices_nonzero(has_odd_text(texts)))
        self._mark_odd(compute.indices_nonzero(compute.greater(compute.binary_length(texts), int32(MAX_ROW_BYTES))))
        keeps_json = any(column.kind in JSON_KINDS for column in self._contract.properties)
        before = f"{_AFTER_A_KEY}|{_IN_AN_ARRAY}" if keeps_json else _AFTER_A_KEY
        quoted = compute.replace_substring_regex(texts, f"({before})({_NUMBER_TO_QUOTE})", r'\1"\\u0001\2"')
        self._sort_objects(quoted.view(pyarrow.string()), positions(len(texts)), None)
        self._mark_rows_with_too_few_or_many_values()
        if self._batch.odd_rows:
            self._drop_odd_rows()
        for paths, _ in self._paths_and_rows:
            for count in paths.value_counts().to_pylist():
                path = count["values"]
                self._batch.rows_by_path[path] = self._batch.rows_by_path.get(path, 0) + count["counts"]
        return self._batch

    def _drop_odd_rows(self) -> None:
        batch = self._batch
        odd_rows = pyarrow.concat_arrays(batch.odd_rows)
        is_kept = compute.inverse_permutation(odd_rows, max_index=batch.row_count - 1).is_null()
        height = int32(batch.row_count)
        for number, cells in enumerate(batch.cells):
            row_of_cell = compute.subtract(cells, compute.multiply(compute.divide(cells, height), height))
            batch.cells[number] = compute.if_else(is_kept.take(row_of_cell), cells, None)
        self._paths_and_rows = [(paths.filter(is_kept.take(rows)), rows) for paths, rows in self._paths_and_rows]

    def _sort_objects(self, objects: Array, rows: Array, prefixes: Array | None) -> None:
        """Sorts the members of these objects, and then of the objects inside them that a dotted path goes through."""
        keys, value_lists = self._query(objects, "json_keys(text)", "json_extract_string(text, '$.*')")
        owners = compute.list_parent_indices(keys)
        values, paths, rows = value_lists.flatten(), keys.flatten(), rows.take(owners)
        if not len(paths):
            return
        if prefixes is not None:
            paths = compute.binary_join_element_wise(prefixes.take(owners), paths, ".")
        paths = paths.dictionary_encode()
        fields = [self._matcher.field(path) for path in paths.dictionary.to_pylist()]
        kinds = [None if found.position is None else self._contract.properties[found.position].kind for found in fields]

        def where(is_wanted: list[bool], members: Array | None = None) -> Array:
            """Returns the positions of the members whose path is wanted, among all or among some."""
            if not any(is_wanted):
                return positions(0)
            if members is None:
                return compute.indices_nonzero(pyarrow.array(is_wanted).take(paths.indices))
            return members.filter(pyarrow.array(is_wanted).take(paths.indices.take(members)))

        first_cells = [None if found.position is None else found.position * self._batch.row_count for found in fields]
        cells = compute.add(pyarrow.array(first_cells, pyarrow.int32()).take(paths.indices), rows)
        self._given_cells.append(cells)
        self._add(values, cells)

        numbers = compute.indices_nonzero(compute.starts_with(values, _MARK))
        for wanted in {kind for kind in kinds if kind}:
            if len(members := where([kind == wanted for kind in kinds], numbers)):
                unmarked = compute.ascii_ltrim(values.take(members), _MARK)
                self._add(number_texts(unmarked, wanted, self._contract), cells.take(members))

        may_be_nested = compute.or_(compute.starts_with(values, "{"), compute.starts_with(values, "["))
        is_used = [found.position is not None or found.is_parent for found in fields]
        nested = where(is_used, compute.indices_nonzero(may_be_nested))
        if len(nested):  # a string can start with a bracket too
            (types,) = self._query(objects, "json_type(text, '$.*')")
            nested = nested.filter(compute.not_equal(types.flatten().take(nested), "VARCHAR"))
        if len(kept := where([kind in JSON_KINDS for kind in kinds], nested)):
            self._add(compute.replace_substring_regex(values.take(kept), r'"\\u0001([^"]*)"', r"\1"), cells.take(kept))
        self._mark_odd(rows.take(where([kind not in (None, *JSON_KINDS) for kind in kinds], nested)))

        is_extra = [found.is_extra and not found.is_parent for found in fields]
        if not self._contract.file_format.ignore_extra_columns:
            self._mark_odd(rows.take(where(is_extra)))
        self._paths_and_rows.append((paths, rows))

        is_parent = [found.is_parent for found in fields]
        if len(parents := where(is_parent)):
            self._mark_repeats(compute.add(compute.multiply(owners, len(fields)), paths.indices), rows, parents)
            is_object = compute.and_(compute.is_in(parents, nested), compute.starts_with(values.take(parents), "{"))
            self._mark_odd(rows.take(parents.filter(compute.invert(is_object))))  # null is neither
            inner = parents.filter(is_object)
            self._sort_objects(values.take(inner), rows.take(inner), paths.take(inner).dictionary_decode())

    def _query(self, objects: Array, *expressions: str) -> list[Array]:
        """Works out each expression for each object. It is null for a text that is not JSON."""
        self._database.register("objects", pyarrow.table({"text": objects}))
        query = f"SELECT {', '.join(expressions)} FROM (SELECT if(json_valid(text), text, NULL) AS text FROM objects)"
        return [column.combine_chunks() for column in self._database.execute(query).to_arrow_table().columns]

    def _mark_repeats(self, ids: Array, rows: Array, members: Array) -> None:
        """Marks the rows in which two of these members have the same id."""
        ids = ids.take(members)
        is_repeat = compute.not_equal(compute.index_in(ids, ids), positions(len(ids)))
        self._mark_odd(rows.take(members.filter(is_repeat)))

    def _mark_rows_with_too_few_or_many_values(self) -> None:
        """Marks the rows that have none of the contract's keys, as invalid JSON has, or two keys for one property."""
        row_count = self._batch.row_count
        cells = pyarrow.concat_arrays([positions(0), *self._given_cells])
        rows = pyarrow.concat_arrays([positions(0), *(rows for _, rows in self._paths_and_rows)])
        if cells.null_count:
            cells, rows = cells.drop_null(), rows.filter(cells.is_valid())
        self._mark_odd(compute.indices_nonzero(compute.inverse_permutation(rows, max_index=row_count - 1).is_null()))
        last_members = compute.inverse_permutation(cells, max_index=row_count * len(self._contract.properties) - 1)
        if len(last_members) - last_members.null_count < len(cells):
            self._mark_odd(rows.filter(compute.not_equal(last_members.take(cells), positions(len(cells)))))

    def _add(self, values: Array, cells: Array) -> None:
        self._batch.values.append(values)
        self._batch.cells.append(cells)

    def _mark_odd(self, rows: Array) -> None:
        if len(rows):
            self._batch.odd_rows.append(rows.cast(pyarrow.int32()))


def number_texts(numbers: Array, kind: str, contract: Contract) -> Array:
    """Writes JSON numbers as `JsonRowParser` does for a property of this kind."""
    if kind in EXACT_KINDS:
        is_not_plain = compute.match_substring_regex(numbers, r"[eE]|\.0+$").fill_null(False)
        if is_not_plain.true_count:
            numbers = compute.replace_substring_regex(numbers, r"\.0+$", "")
            has_exponent = compute.match_substring_regex(numbers, "[eE]").fill_null(False)
            written_out = [plain_number(number) for number in numbers.filter(has_exponent).to_pylist()]
            numbers = compute.replace_with_mask(numbers, has_exponent, pyarrow.array(written_out, pyarrow.string()))
    separator = contract.file_format.decimal_separator
    return numbers if kind == "string" or separator == "." else compute.replace_substring(numbers, ".", separator)


def has_odd_text(texts: Array) -> Array:
    """Says of each text whether it may hold something that DuckDB reads in another way than Python does."""
    return compute.match_substring_regex(texts, _ODD_TEXT)


def positions(count: int) -> Array:
    """Returns the numbers from 0 to just below `count`."""
    return pyarrow.arange(0, count).cast(pyarrow.int32())


def int32(number: int) -> Any:
    return pyarrow.scalar(number, pyarrow.int32())
