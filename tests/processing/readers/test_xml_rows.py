import random
from decimal import Decimal
from xml.etree import ElementTree

import pytest

from lakezone.processing.readers import xml_document
from lakezone.processing.readers.limits import MAX_ROW_BYTES
from tests.processing.readers.file_rows import read_rows
from tests.processing.readers.sample_files import TWO_STRINGS

XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'


def read_xml(workdir, content, *properties, **settings):
    return read_rows(workdir, "a.xml", content, workdir.contract(*properties or TWO_STRINGS, **settings))


def test_elements_and_attributes_are_columns(workdir):
    contract = workdir.contract(
        "name: id, logicalType: integer",
        "name: note, logicalType: string",
        "name: price, logicalType: number",
        "name: currency, logicalType: string, physicalName: price.currency",
        "name: email, logicalType: string, physicalName: customer.email",
    )
    content = f"""<?xml version="1.0"?>
        <orders xmlns="urn:orders" xmlns:c="urn:customers" {XSI}>
          <order id="1" xsi:type="Order">
            <note> a &amp; <!-- no value --><![CDATA[<b>]]></note>
            <price currency="EUR">
              1.10
            </price>
            <c:customer><c:email>a@example.com</c:email></c:customer>
          </order>
          <order><ID>2</ID><note/><price xsi:nil="true"/><customer xsi:nil="true"/></order>
          <order id="x"/>
        </orders>"""

    outcome = workdir.process(content, contract, "a.xml")

    assert outcome.accepted == [(1, " a & <b>", Decimal("1.10"), "EUR", "a@example.com"), (2, None, None, None, None)]
    assert [(place, 'id="x"' in text) for place, text, _ in outcome.rejected] == [(3, True)]


def test_a_prefix_or_an_at_sign_tells_apart_fields_of_one_name(workdir):
    properties = [
        f"name: {name}, logicalType: string, physicalName: '{source}'"
        for name, source in {"a": "@id", "b": "id", "c": "x:id"}.items()
    ]

    read = read_xml(workdir, '<r xmlns:x="urn:x"><row id="1"><x:id>3</x:id><id>2</id></row></r>', *properties)

    assert read.rows == [(None, "1", "2", "3")]


@pytest.mark.parametrize("rows_at", ["reply/page/row", "/reply/page/row", "page.row", "x:page/x:row"])
def test_rows_at_finds_the_rows_under_each_parent(workdir, rows_at):
    content = "<reply><row a='0'/><page><n>1</n><row a='1'/></page><page/><page><row a='2'/></page></reply>"

    assert read_xml(workdir, content, rowsAt=rows_at).rows == [(None, "1", None), (None, "2", None)]


@pytest.mark.parametrize(
    ("content", "settings", "values"),
    [
        ("<rows/>", {}, []),
        ("<r><rows/></r>", {"rowsAt": "rows/row"}, []),
        ("<row><a>1</a><b>2</b></row>", {"rowsAt": "row"}, ["1"]),
        ("<list><a>1</a><a>2</a></list>", {}, ["1", "2"]),
        ('\n<?xml version="1.0"?><r><row a="é"/></r>', {}, ["é"]),
        ('<?xml version="1.0" encoding="windows-1252"?><r><row a="€"/></r>'.encode("cp1252"), {}, ["€"]),
        ('<?xml version="1.0" encoding="UTF-16"?><r><row a="€"/></r>'.encode("utf-16"), {}, ["€"]),
        ('<?xml version="1.0" encoding="utf-16"?><r><row a="€"/></r>', {}, ["€"]),
        ('<r><row a="€"/></r>'.encode("cp1252"), {"encoding": "windows-1252"}, ["€"]),
    ],
)
def test_the_layouts_and_encodings_that_are_read(workdir, content, settings, values):
    read = read_xml(workdir, content, **settings)

    assert (read.cause, read.rows and [row[1] for row in read.rows]) == (None, values)


@pytest.mark.parametrize(
    ("content", "settings", "cause"),
    [
        (
            "<r><rows><row><a>1</a></row></rows></r>",
            {},
            "rowsAt to the path of the rows, which seems to be 'r/rows/row'",
        ),
        ("<r><n>1</n><row a='1'/></r>", {}, "several kinds of element: set rowsAt"),
        ("<r><row a='1'/><total/></r>", {}, "seems to be 'r/row'"),
        ("<r><row a='1'/></r>", {"rowsAt": "r/item"}, "no element at 'r/item'"),
        ("<error>Harbour</error>", {}, "holds text"),
        ("<r><row a='1'/>\n<row a='2'/>", {}, "not well-formed XML at line 2"),
        ("<r><Harbour></r>", {}, "tag name mismatch"),
        ("<r><row a='&Harbour;'/></r>", {}, "undeclared entity"),
        ("<r><row><a>&Harbour;</a></row></r>", {}, "undeclared entity"),
        ("<r>" * 1000, {}, "nested too deeply"),
        ("<r><row a='é'/></r>".encode("cp1252"), {}, "not UTF-8"),
        ("<?xml version='1.0' encoding='rot13'?><r/>", {}, "encoding rot13"),
        ("<!DOCTYPE r [<!ENTITY e 'Harbour'>]><r><row a='&e;'/></r>", {}, "DOCTYPE"),
        ("<!DOCTYPE r [<!ENTITY e SYSTEM 'a.xml'>]><r><row><a>&e;</a></row></r>", {}, "DOCTYPE"),
    ],
)
def test_a_document_that_is_not_read_is_rejected_with_the_cause(workdir, content, settings, cause):
    read = read_xml(workdir, content, **settings)

    assert cause in read.cause and "Harbour" not in read.cause


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("<a>1</a><a>2</a>", "a: is given twice"),
        ("<a>1</a><tier>gold</tier>", "lacks ('tier')"),
        ("<a unit='kg'>1</a>", "lacks ('a.unit')"),
        ("<a>1</a>and more", "lacks ('#text')"),
        ("<a>1<i>2</i></a>", "a: holds elements"),
        ("<list><i>1</i></list>", "list: holds elements, and XML is not turned into JSON"),
        (f"<a {XSI} xsi:nil='true'>1</a>", "marked as nil"),
        ("", "none of the contract's"),
        ("<a>1</a>" * (MAX_ROW_BYTES // 6), "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_row_that_does_not_fit_costs_only_itself(workdir, row, fault):
    content = f"<r><row a='0'/><row>{row}</row><row a='2'/></r>"

    read = read_xml(workdir, content, "name: a, logicalType: string", "name: list, logicalType: array")

    assert [row[1] for row in read.rows] == ["0", None, "2"] and fault in read.faults[0]


def test_ignored_and_absent_columns_are_named(workdir):
    read = read_xml(workdir, "<r><row a='1' n='2'><tier><x/></tier></row></r>", extraColumns="ignore")

    assert (read.file.ignored_columns, read.file.column_set) == (("n", "tier"), {"a"})


def test_any_cut_into_pieces_gives_what_element_tree_reads(workdir, monkeypatch):
    choose = random.Random(1)
    contract = workdir.contract(*TWO_STRINGS, rowsAt="r/page/row")
    texts = ["x", " ", "é", "&lt;", "&#10;", "\r\n", "<![CDATA[</row>]]>", "<!-- <row/> -->", "<?p?>"]

    def child():
        text = "".join(choose.choices(texts, k=choose.randrange(5)))
        return choose.choice([f"<row b='{choose.random()}'><a>{text}</a></row>", "\n ", "<other><row/><row/></other>"])

    for _ in range(40):
        pages = ("".join(child() for _ in range(choose.randrange(9))) for _ in range(4))
        content = f"<r><page><row b='0'/></page><page>{'</page><page>'.join(pages)}</page></r>"
        monkeypatch.setattr(xml_document, "_PIECE_CHARACTERS", choose.randint(1, 200))
        rows = ElementTree.fromstring(content).findall("page/row")

        expected = [(None, row.findtext("a") or None, row.get("b")) for row in rows]
        assert read_rows(workdir, "a.xml", content, contract).rows == expected


def test_a_comment_that_never_ends_is_not_held_in_memory(workdir, monkeypatch):
    monkeypatch.setattr(xml_document, "_MOST_BYTES_BETWEEN_ELEMENTS", 100_000)

    assert "no new element" in read_xml(workdir, "<r><!--" + "<row/>" * 100_000).cause
    assert len(read_xml(workdir, "<r>" + "<row a='1'/>" * 30_000 + "</r>").rows) == 30_000
