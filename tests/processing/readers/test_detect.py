import json

import pytest

from tests.processing.helpers import CLEAN_CSV, CLEAN_ROWS, capture_file
from tests.processing.readers.sample_files import OBJECTS, SAME_ROWS, TWO_STRINGS, zipped


@pytest.mark.parametrize("name", SAME_ROWS)
def test_a_file_as_people_save_it_gives_the_clean_files_result(workdir, name):
    outcome = workdir.process(SAME_ROWS[name], name=name)

    assert (outcome.accepted, outcome.rejected, outcome.causes) == (CLEAN_ROWS, [], [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (CLEAN_CSV.encode("cp1252"), "not UTF-8"),
        (CLEAN_CSV.encode("utf-16"), "encoding"),
        (CLEAN_CSV.encode() + b"9,a,,,,,\n" * 20_000 + b"\xff,,,,,,\n", "not UTF-8"),
        (CLEAN_CSV.partition("\n")[2], "no header"),
        (CLEAN_CSV.replace("customer", "client"), "missing: customer"),
        (CLEAN_CSV.replace("status", "state"), "lacks ('state')"),
        (CLEAN_CSV.replace("status", "Code"), "twice"),
        (f"{CLEAN_CSV.splitlines()[3]}\n{CLEAN_CSV}", "line 1 is above the header"),
        (json.dumps(OBJECTS)[:-1], "not valid JSON at line 1"),
        ("[" * 100_000, "nested too deeply"),
        (b"%PDF-1.7 Harbour", "a PDF document, which is not supported"),
        (b"SQLite format 3\0Harbour", "SQLite"),
        (b"ARROW1\0\0Harbour", "Arrow or Feather"),
        (bytes(12) + b"\xc2\xea\x81\x60Harbour", "SAS"),
        (b"\x04\x22\x4d\x18Harbour", "LZ4"),
        ("\r\n<HTML><table><tr><td>Harbour", "an HTML page"),
        ('<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"/>', "Excel 2003"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": "Harbour"}), "a Word document"),
        (zipped({"mimetype": "", "META-INF/manifest.xml": ""}), "OpenDocument"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".ljust(1152) + "EncryptedPackage\0".encode("utf-16-le"), "encrypted"),
        (b"PAR1 Harbour", "damaged"),
        (capture_file(b"{}", b"Harbour")[:-20], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_an_unreadable_file_goes_to_error_whole_with_its_cause(workdir, content, cause):
    outcome = workdir.process(content, name="orders")

    assert cause in outcome.causes[0] and "Harbour" not in json.dumps(outcome.record)
    assert outcome.error_file(".rejected").read_bytes() == (workdir.path / "orders").read_bytes()
    assert cause in outcome.error_file(".cause.txt").read_text()
    assert not outcome.accepted


def test_a_mark_of_utf_8_is_named_under_another_encoding_and_hides_no_repeated_header(workdir):
    joined = "\ufeffa,b\n1,2\n\ufeffa,b\n3,4\n"

    assert workdir.process(joined, workdir.contract(*TWO_STRINGS)).accepted == [("1", "2"), ("3", "4")]
    assert "declares" in workdir.process(joined, workdir.contract(*TWO_STRINGS, encoding="windows-1252")).causes[0]


@pytest.mark.parametrize("first", ["ORCID", "<5"])
def test_a_csv_file_may_start_as_another_format_does(workdir, first):
    contract = workdir.contract(f"name: a, physicalName: '{first}', logicalType: string", TWO_STRINGS[1])

    assert workdir.process(f"{first},b\n1,2\n", contract).accepted == [("1", "2")]


def test_a_table_of_html_that_is_named_xls_is_called_html(workdir):
    assert "an HTML page" in workdir.process("<table><tr><td>1</td></tr></table>", name="a.xls").causes[0]
