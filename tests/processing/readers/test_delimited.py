from dataclasses import replace
from decimal import Decimal

import pytest

from lakezone.processing.errors import ProcessingError
from lakezone.processing.readers.delimited.odd_rows import OddRowReader
from tests.processing.helpers import CLEAN_ROWS
from tests.processing.readers.sample_files import SAME_ROWS, TWO_STRINGS, csv_text

ID_AND_NAME = ("name: id, logicalType: integer", "name: name, logicalType: string")
ANN_AND_BOB = [(1, "Ann"), (2, "Bob")]


def test_the_contract_can_declare_how_files_are_written(workdir):
    contract = workdir.contract(
        "name: name, physicalName: Nom, logicalType: string",
        "name: price, logicalType: number",
        encoding="windows-1252",
        decimalSeparator=",",
        nullValues=["n/a"],
        extraColumns="ignore",
    )

    outcome = workdir.process("nom;price;note\né;1,5;x\nb;n/a;\nc;1.234;\n".encode("cp1252"), contract)

    assert outcome.accepted == [("é", Decimal("1.5")), ("b", None)]
    assert outcome.record["files"][0]["columns_ignored"] == 1


def test_a_broken_line_costs_only_itself(workdir):
    outcome = workdir.process(
        'a,b\n1,"two\nlines"\n\n2\n3,x,y\n4,"open\n5,ok\na,b\n6,"fine"\n', workdir.contract(*TWO_STRINGS)
    )

    assert outcome.accepted == [("1", "two\nlines"), ("5", "ok"), ("6", "fine")]
    assert [row[:2] for row in outcome.rejected] == [(5, "2"), (6, "3,x,y"), (7, '4,"open'), (9, "a,b")]


def test_a_regular_file_is_not_judged_row_by_row(workdir, monkeypatch):
    monkeypatch.delattr(OddRowReader, "read")
    contract = workdir.contract(*TWO_STRINGS)

    for name in ("bom.csv", "empty rows.csv", "title [1]*.csv", "mixed.csv", "trailing.csv", "padded.csv"):
        assert workdir.process(SAME_ROWS[name], name=name).accepted == CLEAN_ROWS
    assert workdir.process('a,b\n1,"x, y\nz",\n\n2,,\n', contract).accepted == [("1", "x, y\nz"), ("2", None)]


@pytest.mark.parametrize(
    "text",
    [
        "a,b_c\n1,2\nb_c,a\n4,3\n",
        "a,b_c\n\nb_c,a\n4,3\n",
        "a,b_c\n1,2\nB C, A\n4,3\n",
        "a,b_c\n1,2\nb_c,a,x\n4,3,\n",
        "a,b_c,x\n1,2,9\ny,a,b_c\n9,3,4\n",
    ],
)
def test_a_second_table_with_its_columns_in_another_order_is_not_read_under_the_first_header(workdir, text):
    outcome = workdir.process(
        text, workdir.contract(TWO_STRINGS[0], "name: b_c, logicalType: string", extraColumns="ignore")
    )

    assert outcome.accepted == [] and "line 3 is a header" in outcome.causes[0]


def test_a_header_that_comes_again_in_another_case_is_no_row(workdir):
    outcome = workdir.process("a,b\n1,2\nA,B\n3,4\n", workdir.contract(*TWO_STRINGS))

    assert outcome.accepted == [("1", "2"), ("3", "4")] and outcome.rejected == [
        (3, "A,B", ["the row repeats the header"])
    ]


def test_a_row_that_only_holds_a_columns_name_is_a_row(workdir):
    assert workdir.process("a,b\nb,b\n", workdir.contract(*TWO_STRINGS)).accepted == [("b", "b")]


def test_rejected_rows_keep_their_line_and_text_below_blank_lines_and_long_values(workdir):
    text = 'Title\r\nid,name\r\n\r\n1,"a\r\n\r\nb"\r\nx,"é\nd"\r\n  \r\n3\r\n\r\ny,e'

    outcome = workdir.process(text.encode("utf-16"), workdir.contract(*ID_AND_NAME, encoding="utf-16"))

    assert outcome.accepted == [(1, "a\r\n\r\nb")]
    assert [row[:2] for row in outcome.rejected] == [(7, 'x,"é\nd"'), (10, "3"), (12, "y,e")]


def test_a_line_over_the_limit_costs_only_itself(workdir):
    outcome = workdir.process(f"id,name\n1,Ann\n9,{'é' * 3_000_000}\n2,Bob\nx,y\n", workdir.contract(*ID_AND_NAME))

    assert outcome.accepted == ANN_AND_BOB and [row[0] for row in outcome.rejected] == [3, 5]
    assert "longer than the limit" in outcome.rejected[0][2][0]


def test_a_file_with_no_header_needs_the_setting(workdir):
    assert "`header: false`" in workdir.process("1,Ann\n2,Bob\n", workdir.contract(*ID_AND_NAME)).causes[0]

    contract = workdir.contract(*ID_AND_NAME, header="false")
    outcome = workdir.process("\ufeff1;Ann\nx;y\n2;Bob\n", contract)
    assert outcome.accepted == ANN_AND_BOB and outcome.rejected[0][:2] == (2, "x;y")
    assert workdir.process("id,name\n1,Ann\n", contract).rejected == [(1, "id,name", ["the row repeats the header"])]
    assert "extraColumns" in workdir.process("1,Ann,x\n2,Bob,y\n", contract).causes[0]


@pytest.mark.parametrize(
    "text",
    [
        ",id,name\n0,1,Ann\n1,2,Bob\n",
        '"","id","name"\n"1",1,"Ann"\n"2",2,"Bob"\n',
        '"id","name"\n"1",1,"Ann"\n"2",2,"Bob"\n',
        "id,name\n1,1,Ann\n2,2,Bob\n",
        "id,name\nfirst,1,Ann\nsecond,2,Bob\n",
    ],
)
def test_an_index_column_is_an_extra_column(workdir, text):
    assert "`extraColumns: ignore`" in workdir.process(text, workdir.contract(*ID_AND_NAME)).causes[0]
    assert workdir.process(text, workdir.contract(*ID_AND_NAME, extraColumns="ignore")).accepted == ANN_AND_BOB


def test_a_field_with_no_name_that_could_be_the_first_or_the_last_is_not_guessed(workdir):
    outcome = workdir.process("a,b\n1,x,\n2,y,z\n", workdir.contract(*TWO_STRINGS, extraColumns="ignore"))

    assert outcome.accepted == [] and "the first or the last" in outcome.causes[0]


@pytest.mark.parametrize("last_line", ['1000,Single 12"', '1000,Single 12",more'])
def test_two_stray_quotes_do_not_join_rows(workdir, last_line):
    text = "\n".join(["id,name", '1,"Untitled', *(f"{number},Plain" for number in range(2, 1000)), last_line])

    outcome = workdir.process(text, workdir.contract(*ID_AND_NAME))

    assert outcome.accepted == [] and len(outcome.rejected) == 1000
    assert outcome.rejected[1][:2] == (3, "2,Plain") and "`quote: none`" in outcome.rejected[1][2][0]


def test_quotes_can_be_text_or_single(workdir):
    text = 'id\tname\n1\t"Untitled\n2\tSingle 12"\n'

    assert len(workdir.process(text, workdir.contract(*ID_AND_NAME)).rejected) == 2
    unquoted = workdir.process(text, workdir.contract(*ID_AND_NAME, quote="none"))
    assert unquoted.accepted == [(1, '"Untitled'), (2, 'Single 12"')]
    single = workdir.process("'id','name'\n1,'it''s, \"so'\n", workdir.contract(*ID_AND_NAME, quote="'"))
    assert single.accepted == [(1, "it's, \"so")]


@pytest.mark.parametrize(
    "value", ["Main St\nSpringfield, IL", "Main St\n12, rue Haute", "x\nbuy eggs,milk", '{\n"a":1,"b":2}']
)
def test_an_honest_value_of_several_lines_is_kept(workdir, value):
    text = csv_text([("id", "name"), (1, value)])

    assert workdir.process(text, workdir.contract(*ID_AND_NAME)).accepted == [(1, value)]


# Each value, and what Spark 3.5 writes for it by default.
WRITTEN_BY_SPARK = {
    '12" pipe': r'"12\" pipe"',
    r"C:\temp": r"C:\temp",
    r"C:\temp, D:": r'"C:\\temp, D:"',
    r"\\srv\x": r"\\srv\x",
    "end\\": "end\\",
    "a,end\\": r'"a,end\\"',
    r"a\"b": r'"a\\\"b"',
    "two\nli\\nes": '"two\nli\\\\nes"',
}


def numbered(fields):
    return "id,name\n" + "".join(f"{number},{field}\n" for number, field in enumerate(fields))


def test_backslash_escapes_are_read_as_spark_and_data_factory_write_them(workdir):
    quoted = workdir.process(numbered(WRITTEN_BY_SPARK.values()), workdir.contract(*ID_AND_NAME, escape="backslash"))
    unquoted = workdir.process(
        numbered([r"a\,b", r"C:\\temp", r"\N"]), workdir.contract(*ID_AND_NAME, escape="backslash", quote="none")
    )

    assert quoted.accepted == list(enumerate(WRITTEN_BY_SPARK))
    assert unquoted.accepted == [(0, "a,b"), (1, r"C:\temp"), (2, r"\N")]


@pytest.mark.parametrize("field", [r'"12\" pipe"', r'"12\""', r'"a\",b"', '"a\nb\\"c"', r'"C:\\temp, D:"'])
def test_backslash_escapes_with_no_setting_name_it(workdir, field):
    outcome = workdir.process(numbered(["x", field, "y"]), workdir.contract(*ID_AND_NAME))

    assert outcome.accepted == [] and "`escape: backslash`" in outcome.causes[0]


@pytest.mark.parametrize("values", [[r"\\srv\x, y"], ["a,b\\"], [r"a\\b"], [r"a\\b, c", 'say "x"']])
def test_backslashes_that_are_text_need_no_setting(workdir, values):
    text = csv_text([("id", "name"), *enumerate(values)])

    assert workdir.process(text, workdir.contract(*ID_AND_NAME)).accepted == list(enumerate(values))


def test_a_quote_that_is_declared_as_its_own_escape_ends_all_doubt(workdir):
    contract = workdir.contract(*ID_AND_NAME)
    contract = replace(contract, file_format=replace(contract.file_format, escape='"'))

    assert workdir.process(numbered([r'"a\\b"', '"x\n2,y"']), contract).accepted == [(0, r"a\\b"), (1, "x\n2,y")]


@pytest.mark.parametrize(("last_line", "cause"), [(b"9,\xe9", "not UTF-8"), (b"name,id", "line 200002 is a header")])
def test_a_fault_far_into_a_file_is_named_and_no_row_before_it_is_kept(workdir, last_line, cause):
    text = b"id,name\n" + b"1,some text that fills the line up to about sixty bytes\n" * 200_000 + last_line

    outcome = workdir.process(text, workdir.contract(*ID_AND_NAME))

    assert outcome.accepted == [] and cause in outcome.causes[0]


def test_a_failing_disk_is_not_blamed_on_the_file(workdir, monkeypatch):
    def fail(*_):
        raise OSError("the disk failed")

    monkeypatch.setattr("lakezone.processing.readers.delimited.blocks.parse_rows", fail)

    with pytest.raises((OSError, ProcessingError), match="the disk failed"):
        workdir.process("id,name\n1,Ann\n", workdir.contract(*ID_AND_NAME))
