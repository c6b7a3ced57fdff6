"""`lakezone contract` prints a draft, and each test validates the sample against what was printed."""

import gzip
import io
import json
from datetime import date, datetime
from decimal import Decimal
from importlib.resources import files

import fastavro
import jsonschema
import pyarrow
import pytest
import xlsxwriter
import yaml
from pyarrow import orc, parquet
from typer.testing import CliRunner

from lakezone.cli.app import app
from lakezone.contracts.odcs.reader import read_contract
from tests.processing.helpers import capture_file, table_rows

STANDARD = json.loads(files("lakezone.contracts.odcs").joinpath("schemas/v3.1.json").read_text(encoding="utf-8"))


@pytest.fixture
def run(workdir):
    def run(content, name="in.csv", *options):
        arguments = ["contract", str(workdir.write(name, content)), *options]
        return CliRunner().invoke(app, arguments, catch_exceptions=False)

    return run


@pytest.fixture
def drafted(workdir, run):
    """Returns the command's result, the draft as a contract, and the sample's rows as that contract reads them."""

    def drafted(content, name="in.csv", *options):
        result = run(content, name, *options)
        assert result.exit_code == 0, result.output
        contract = read_contract(workdir.write("draft.yaml", result.stdout))
        outcome = workdir.process(content, contract, name)
        assert (outcome.rejected, outcome.causes, contract.unenforced) == ([], [], ())
        return result, contract, outcome.accepted

    return drafted


def test_a_european_export_is_read_rightly_and_the_next_one_fits(drafted, workdir):
    header = "order_id;zip;ref;amount;ordered;paid;contact_by;qty\n"
    sample = (
        f"Orders\n\n{header}1;1000;007;1.234,50;31.01.2027;true;ann@example.com;NA\n2;2000;12;7;1.02.2027;false;;3\n"
    )

    result, contract, rows = drafted(sample)

    assert rows == [
        (1, "1000", "007", Decimal("1234.5"), date(2027, 1, 31), True, "ann@example.com", None),
        (2, "2000", "12", Decimal(7), date(2027, 2, 1), False, None, 3),
    ]
    assert contract.personal == ("zip", "contact_by") and not contract.keys
    assert not any(value in result.stdout for value in ("ann", "007", "1234", "2027", "Orders"))
    assert "accepts 2 of the sample's 2 rows" in result.stderr
    jsonschema.validate(yaml.safe_load(result.stdout), STANDARD)
    later = f"{header}99999999999;0150;A-1;9.999.999.999,12345;5.5.2031;;longer than any before;\n;;;;;;;1\n"
    assert len(workdir.process(later, contract).accepted) == 2


@pytest.mark.parametrize(
    ("sample", "rows"),
    [
        ("1,Ann\n2,Bo\n", [(1, "Ann"), (2, "Bo")]),
        ('id\tsize\n1\t"5 inch\n2\t7"x\n', [(1, '"5 inch'), (2, '7"x')]),
        ('id,note\n1,"say \\"hi\\", then go"\n', [(1, 'say "hi", then go')]),
        (",id\n0,5\n1,6\n", [(5,), (6,)]),
        ("id,n\n1,2\n2,3\n3,4\nTotal,9\n", [(1, 2), (2, 3), (3, 4)]),
        ('id,price\n1,"1,234.5"\n', [(1, Decimal("1234.5"))]),
        ("at|day\n1/13/2027 1:05 PM|20270131\n", [(datetime(2027, 1, 13, 13, 5), date(2027, 1, 31))]),
        ("at\n2027-01-02T10:00:00.1234567+01:00\n", [(datetime(2027, 1, 2, 9, 0, 0, 123456),)]),
        ("id,x\n12345678901234567890123,1e-30\n", [("12345678901234567890123", 1e-30)]),
        ("id,city\n1,Tromsø\n".encode("utf-16"), [(1, "Tromsø")]),
    ],
)
def test_it_finds_how_a_file_is_written(drafted, sample, rows):
    assert drafted(sample)[2] == rows


@pytest.mark.parametrize(
    ("value", "said"), [("01/02/2027", "'d/M/yyyy' or 'M/d/yyyy'"), ("31/01/68", "two digits"), ("1,234", "marks")]
)
def test_what_is_ambiguous_stays_text_and_is_said(drafted, value, said):
    result, _, rows = drafted(f"id;x\n1;{value}\n")

    assert rows == [(1, value)] and said in result.stderr


def test_awkward_names_stay_text(drafted):
    names = ["no", "a: b # c", 'say "x"', "two\nlines", "[x]", "*é", "null", "_delivery", "\x1b[0m", "{a}"]
    sample = ",".join('"' + name.replace('"', '""') + '"' for name in names) + "\n" + ",".join("1" * len(names))

    result, _, rows = drafted(json.dumps([dict.fromkeys(names, 1)]), "in.json")

    properties = yaml.safe_load(result.stdout)["schema"][0]["properties"]
    assert [column.get("physicalName", column["name"]) for column in properties] == names
    assert rows == drafted(sample.replace("\nl", " l"))[2] == [(1,) * len(names)]


def test_personal_columns_are_known_by_name_and_by_values(drafted):
    personal = {"firstName": "x", "DOB": "x", "a": "call a@b.no", "b": "+47 912 34 567", "c": "4111 1111 1111 1111"}
    personal |= {"d": "DE89370400440532013000", "e": "10.1.2.3", "f": "078-05-1120", "g": [{"last_name": "x"}]}
    personal |= {"MBI": "x", "county": "x"}
    general = {"product_name": "x", "page": 1, "day": "2027-01-02", "n": "4111111111111112", "h": {"size": 1}}

    assert drafted(json.dumps([personal | general]), "in.json")[1].personal == tuple(personal)


def typed(write):
    columns = {"id": [1], "code": ["12"], "sum": [Decimal("1.50")], "on": [date(2027, 1, 2)], "tags": [["a"]]}
    write(pyarrow.table(columns), stream := io.BytesIO())
    return stream.getvalue()


def avro():
    fields = [{"name": "id", "type": "long"}, {"name": "x", "type": ["null", "double"]}]
    fastavro.writer(stream := io.BytesIO(), {"type": "record", "name": "r", "fields": fields}, [{"id": 1, "x": 2.0}])
    return stream.getvalue()


def workbook(*sheets):
    with xlsxwriter.Workbook(stream := io.BytesIO(), {"default_date_format": "dd/mm/yyyy"}) as book:
        for sheet in map(book.add_worksheet, sheets):
            rows = [["Report"], [], ["id", "code", "on"], [1, "007", date(2027, 1, 2)], ["Total", 1]]
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return stream.getvalue()


TYPED_ROW = (1, "12", Decimal("1.50"), date(2027, 1, 2), '["a"]')
XML = '<r><made>x</made><all><o id="1"><who><name>A</name></who><t>a</t><t>b</t></o><o id="2"><who/></o></all></r>'


@pytest.mark.parametrize(
    ("name", "make", "rows"),
    [
        ("a.json", lambda: '{"n": 1, "data": {"rows": [{"id": "1", "l": [{"a": 1}]}]}}', [("1", '[{"a":1}]')]),
        ("a.jsonl", lambda: '{"id": 1}\n{"id": 2, "x": 0.5}\n', [(1, None), (2, Decimal("0.5"))]),
        ("a.xml", lambda: XML, [(1, "A"), (2, None)]),
        ("a.csv.gz", lambda: gzip.compress(b"id\n1\n"), [(1,)]),
        ("a.parquet", lambda: typed(parquet.write_table), [TYPED_ROW]),
        ("events.avro", lambda: capture_file(b'[{"id": 1}, {"id": 2}]'), [(1,), (2,)]),
        pytest.param("a.orc", lambda: typed(orc.write_table), [TYPED_ROW], marks=pytest.mark.slow),
        pytest.param("a.avro", avro, [(1, 2.0)], marks=pytest.mark.slow),
        pytest.param("a.xlsx", lambda: workbook("a"), [(1, "007", date(2027, 1, 2))], marks=pytest.mark.slow),
    ],
)
def test_it_drafts_from_each_format(drafted, name, make, rows):
    assert drafted(make(), name)[2] == rows


@pytest.mark.parametrize(
    ("name", "make", "options"),
    [
        ("a.csv", lambda: "id,city\n1,Tromsø\n".encode("cp1252"), ["--encoding", "windows-1252"]),
        ("a.csv", lambda: "Ann,Oslo\nBo,Rome\n", ["--no-header"]),
        pytest.param("a.xlsx", lambda: workbook("a", "b"), ["--sheet", "b"], marks=pytest.mark.slow),
    ],
)
def test_what_a_file_cannot_say_is_asked_for(run, drafted, name, make, options):
    result = run(make(), name)

    assert (result.exit_code, result.stdout) == (2, "") and options[0] in result.stderr
    assert drafted(make(), name, *options)[2]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "no rows"),
        ("a.json", "[{", "not valid JSON"),
        ("a.json", '{"ann@example.com": {"n": 1}}', "keys seem to be data"),
        ("a.csv", "id,ID\n1,2\n", "twice"),
        ("a.parquet", "PAR1 and no more", "damaged"),
    ],
)
def test_a_sample_that_cannot_be_read_is_bad_input(run, name, content, cause):
    result = run(content, name)

    assert (result.exit_code, result.stdout) == (2, "") and cause in result.stderr


def test_a_broken_row_is_reported_and_is_not_taken_for_a_footer(run):
    result = run("id,a,b\n1,x,y\n2,x,y\n3,x\n")

    assert result.exit_code == 1 and "accepts 2 of the sample's 3 rows" in result.stderr
    assert "footerLines" not in result.stdout


@pytest.mark.parametrize("path", ["t", "t/country=DE", "t/country=DE/part-00000.csv"])
def test_a_partitions_folder_becomes_a_property_from_wherever_it_is_named(workdir, path):
    (workdir.path / "t/country=DE").mkdir(parents=True)
    workdir.write("t/country=DE/part-00000.csv", "id,n\n--,---\n1,2\n")
    workdir.write("t/_SUCCESS", "")
    sample, out = str(workdir.path / path), workdir.path / "out"

    draft = workdir.write("draft.yaml", CliRunner().invoke(app, ["contract", sample]).stdout)
    result = CliRunner().invoke(app, ["process", sample, "--contract", str(draft), "--out", str(out)])

    assert result.exit_code == 0, result.output
    assert table_rows(out / "enriched", ["id", "n", "country"]) == [(1, 2, "DE")]
