import pytest

from lakezone.processing.readers.delimited.footer import UNDECLARED_FOOTER
from lakezone.processing.readers.delimited.reader import DelimitedFile

SALES = ("name: region, logicalType: string", "name: amount, logicalType: integer")
ROWS = "region,amount\nnorth,1011\nsouth,2022\n"


def faults(workdir, text, *properties, **settings):
    file = DelimitedFile(workdir.write("a.csv", text), workdir.contract(*(properties or SALES), **settings))
    return [fault for batch in file.batches() for fault in batch["fault"].to_pylist()]


@pytest.mark.parametrize(
    "footer",
    [
        "Total,3033",
        '"TOTAL","3033"',
        "Total sales,3034",
        "Summe,3033",
        "Grand total,7",
        ",3033",
        "Everywhere,3033",
        "***END OF FILE***",
        "***END OF FILE***,",
        "TRAILER,2",
        "Record count: 2,",
        "(2 rows affected)",
        "Total,3033\nMade on Monday\nEOF,",
    ],
)
def test_a_total_or_a_trailer_is_not_taken_as_data(workdir, footer):
    assert faults(workdir, f"{ROWS}{footer}\n\n") == [None, None, *[UNDECLARED_FOOTER] * len(footer.splitlines())]


@pytest.mark.parametrize(
    "text",
    [
        f"{ROWS}Total,25",
        f"{ROWS},25",
        f"{ROWS}Trailer,25",
        f"{ROWS}Total,3033\neast,1",
        f'{ROWS}"a note, and\nTotal",3033',
        "region,amount\nnorth,10\nsouth,20\neast,30",
        "region,amount\nTotal,30",
    ],
)
def test_an_honest_last_row_is_data(workdir, text):
    assert not any(faults(workdir, text))


def test_a_total_is_read_with_the_contracts_separators(workdir):
    text = "region;amount\nnorth;1.000,25\nsouth;2,5\nTotal;1.002,75\n"

    assert faults(workdir, text, decimalSeparator=",", thousandsSeparator=".") == [None, None, UNDECLARED_FOOTER]


def test_an_undeclared_footer_is_rejected_with_its_line_and_text(workdir):
    outcome = workdir.process(f"{ROWS}\nTotal,3033\n,\n", workdir.contract(*SALES))

    assert len(outcome.accepted) == 2 and outcome.rejected == [(5, "Total,3033", [UNDECLARED_FOOTER])]


def test_a_declared_footer_is_left_out(workdir):
    outcome = workdir.process(f'{ROWS}Mean,1516\n\nsaid "the end\n\n', workdir.contract(*SALES, footerLines=3))

    assert outcome.accepted == [("north", 1011), ("south", 2022)] and outcome.rejected == []


def test_a_full_row_that_starts_with_text_is_no_declared_footer_but_a_trailer_is(workdir):
    contract = workdir.contract(*SALES, "name: day, logicalType: date", footerLines=1)
    rows = "region,amount,day\nnorth,10,2027-01-01\nsouth,25,2027-01-01\n"

    assert "`footerLines`" in workdir.process(rows, contract).causes[0]
    assert workdir.process(f"{rows}T,2,2027-01-02\n", contract).record["rows_accepted"] == 2


def test_a_declared_footer_that_is_missing_does_not_cost_a_row(workdir):
    contract = workdir.contract(*SALES, footerLines=1)

    assert "`footerLines`" in workdir.process("amount,region\n10,north\n20,south\n", contract).causes[0]
    assert workdir.process("amount,region\n10,north\n20,south\n30,\n", contract).record["rows_accepted"] == 2


def test_the_dashes_below_a_header_and_the_mark_that_ends_a_dos_file_are_no_data(workdir):
    contract = workdir.contract("name: a, logicalType: string", "name: b, logicalType: string")

    assert workdir.process("a,b\n-,----\n1,x\x1a", contract).accepted == [("1", "x")]
    assert workdir.process("a,b\n-,-\n", contract).accepted == [("-", "-")]


def test_a_row_that_holds_a_columns_name_is_no_header(workdir):
    columns = (f"name: {name}, logicalType: string" for name in ("name", "email", "kind", "mobile"))

    outcome = workdir.process("Ann,a@example.com,Mobile,555\n", workdir.contract(*columns, extraColumns="ignore"))

    assert "`header: false`" in outcome.causes[0] and "Ann" not in str(outcome.record)
