"""Seeded fuzzing of the CSV reader: against Python's csv module, and its quick way against its careful way."""

import csv
import io
import random
import re
from dataclasses import replace

import pytest

from lakezone.contracts.contract import Contract, FileFormat, Property
from lakezone.processing.errors import UnreadableFileError
from lakezone.processing.readers.delimited import blocks, lines
from lakezone.processing.readers.delimited.dialect import Dialect
from lakezone.processing.readers.delimited.odd_rows import BROKEN_QUOTE, OddRowReader
from lakezone.processing.readers.delimited.reader import DelimitedFile
from lakezone.processing.readers.rows import BLANK_LINE

ROUNDS = [80, pytest.param(3000, marks=pytest.mark.slow)]
PIECES = [*'xxxé  ,,;""\'\\\n\r', '""', "\r\n", '",', ',"', "\n\n", ", "]


def read(tmp_path, text, width, file_format):
    """Returns each row's fault, values, line and text, or the cause for which the file is refused."""
    properties = tuple(Property(name, name, "string") for name in "abc"[:width])
    file = tmp_path / "fuzz.csv"
    file.write_bytes(text.encode(file_format.encoding))
    try:
        delimited = DelimitedFile(file, Contract("t", "1", properties, file_format=file_format))
        rows = [list(row.values()) for batch in delimited.batches() for row in batch.to_pylist()]
    except UnreadableFileError as error:
        return str(error)
    originals = delimited.rows_from("").originals(range(len(rows)))
    found = zip(rows, originals, strict=True)
    return [(fault, None if fault else values, *place) for (fault, *values), place in found if fault != BLANK_LINE]


def junk(chance, most_pieces):
    return "".join(chance.choices(PIECES, k=chance.randint(0, most_pieces)))


def use_small_blocks(patch, chance):
    patch.setattr(blocks, "BLOCK_BYTES", chance.choice([1, 9, 30, 1000]))
    patch.setattr(lines, "CHUNK_BYTES", chance.choice([1, 7, 1000]))


@pytest.mark.parametrize("rounds", ROUNDS)
def test_what_the_csv_module_writes_is_read_back(tmp_path, monkeypatch, rounds):
    chance = random.Random(1)
    for _ in range(rounds):
        use_small_blocks(monkeypatch, chance)
        width, delimiter = chance.randint(1, 3), chance.choice(",;\t")
        quote, escape, options = chance.choice(
            [
                ('"', '"', {}),
                ("'", "'", {"quoting": csv.QUOTE_ALL}),
                ('"', "\\", {"quoting": csv.QUOTE_ALL, "escapechar": "\\", "doublequote": False}),
                ("", "\\", {"quoting": csv.QUOTE_NONE, "escapechar": "\\"}),
            ]
        )
        # The last value ends in a mark, so that no row is blank, and no two are alike enough to look like stray quotes.
        rows = [
            [*(junk(chance, 4) for _ in range(width - 1)), junk(chance, 4) + "!"] for _ in range(chance.randint(0, 5))
        ]
        writer = csv.writer(stream := io.StringIO(), delimiter=delimiter, quotechar=quote or None, **options)
        writer.writerows([list("abc"[:width]), *rows])
        encoding = chance.choice(["utf-8", "utf-16", "cp1252"])
        file_format = FileFormat(encoding, delimiter, quote=quote, escape=escape)

        found = read(tmp_path, stream.getvalue(), width, file_format)

        if not (quote and escape == "\\" and any("stray" in (fault or "") for fault, *_ in found)):
            assert [values for _, values, *_ in found] == [[cell or None for cell in row] for row in rows], rows


@pytest.mark.parametrize("rounds", ROUNDS)
def test_any_text_is_read_alike_in_each_way_and_as_the_csv_module_reads_it(tmp_path, monkeypatch, rounds):
    chance = random.Random(2)
    for _ in range(rounds):
        width, is_padded = chance.randint(1, 3), chance.random() < 0.3
        quote, escape = chance.choice([('"', None), ('"', '"'), ('"', "\\"), ("", None), ("", "\\")])
        file_format = replace(FileFormat(delimiter=","), quote=quote, escape=escape)
        delimiter = ", " if is_padded else ","
        cells = [lambda: "x", lambda: junk(chance, 2), lambda: f'"{junk(chance, 3)}"']
        body = (delimiter.join(chance.choice(cells)() for _ in range(width)) for _ in range(chance.randint(1, 4)))
        text = chance.choice(["\n", "\r\n"]).join([delimiter.join("abc"[:width]), *body])

        found = read(tmp_path, text, width, file_format)

        with monkeypatch.context() as patch:
            use_small_blocks(patch, chance)
            assert read(tmp_path, text, width, file_format) == found, text
            patch.setattr(blocks.BlockReader, "_read_quickly", lambda *_: None)
            assert read(tmp_path, text, width, file_format) == found, text
            patch.setattr(Dialect, "plain_rows", lambda *_: re.compile(rb"[\r\n]*"))
            assert read(tmp_path, text, width, file_format) == found, text
        if not isinstance(found, str):
            check_against_the_text(found, text, Dialect.declared(file_format, ","), is_padded and width > 1)


def check_against_the_text(found, text, dialect, is_padded):
    text_lines = list(io.StringIO(text, newline=""))
    unused = dict(enumerate(text_lines[1:], 2))
    for fault, values, line, original in found:
        assert "".join(text_lines[line - 1 :]).startswith(original), text
        for number in range(line, line + len(original.encode().splitlines())):
            del unused[number]
        if not fault and not (dialect.escape and dialect.escape in original):
            quoting = csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE
            stream = io.StringIO(original, newline="")
            (cells,) = csv.reader(stream, quoting=quoting, skipinitialspace=is_padded, strict=True)
            assert [cell or None for cell in cells] == values + [None] * (len(cells) - len(values)), text
    assert not "".join(unused.values()).strip(' ,"\r\n\\'), text


def test_lines_that_each_close_the_quote_of_the_one_before_take_linear_work(tmp_path, monkeypatch):
    split, matched = OddRowReader._split, []

    class CountingDialect:
        def __init__(self, dialect):
            self.delimiter, self.field, self._field = dialect.delimiter, self, dialect.field

        def match(self, *arguments):
            matched.append(1)
            return self._field.match(*arguments)

    monkeypatch.setattr(
        OddRowReader, "_split", lambda self, dialect, *rest: split(self, CountingDialect(dialect), *rest)
    )

    found = read(tmp_path, "a,b,c\n" + '1","Ann","5.00\n' * 500, 3, FileFormat())

    assert [(fault, line) for fault, _, line, _ in found] == [(BROKEN_QUOTE, line) for line in range(2, 502)]
    assert len(matched) < 20 * 500
