"""`lakezone contract` on CREATE TABLE statements.

In scripts/, pg_dump.sql and mysqldump.sql are real dumps. The other two are written in the manner of their tools.
"""

import re
from pathlib import Path

import pytest
import sqlglot
import yaml
from typer.testing import CliRunner

from lakezone.cli.app import app
from lakezone.config.schema import source_types
from lakezone.contracts.odcs.reader import read_contract
from lakezone.sources.databases.query import select_all

SCRIPTS = Path(__file__).parent / "scripts"
SOURCES = {"ssms": "sql_server", "pg_dump": "postgres", "mysqldump": "mysql", "oracle": "oracle"}


class Drafted:
    def __init__(self, folder, script, *options):
        (file := folder / "in.sql").write_bytes(script if isinstance(script, bytes) else script.encode())
        result = CliRunner().invoke(app, ["contract", str(file), *options], catch_exceptions=False)
        self.exit_code, self.text, self.said = result.exit_code, result.stdout, " ".join(result.stderr.split())
        self._file = folder / "draft.odcs.yaml"
        self._file.write_text(self.text, encoding="utf-8")

    @property
    def datasets(self):
        return yaml.safe_load(re.sub(r"(?m)^# ", "", self.text[self.text.rindex("# datasets:") :]))["datasets"]

    def contract(self, name):
        return read_contract(self._file, object_name=name)

    def columns(self, name):
        """Each column's type by its name in the database, with `!` if it is required."""
        return {column.source: _type_of(column) + "!" * column.required for column in self.contract(name).properties}


def _type_of(column):
    if column.is_plain_number:
        return "number"
    if column.kind == "decimal":
        return f"decimal({column.precision},{column.scale})"
    return f"{column.kind} with zone" if column.has_offset else column.kind


@pytest.fixture
def draft(tmp_path):
    return lambda script, *options: Drafted(tmp_path, script, *options)


def script(name):
    return (SCRIPTS / f"{name}.sql").read_text(encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_sql_server(draft, encoding):
    drafted = draft(script("ssms").replace("\n", "\r\n").encode(encoding))

    assert drafted.exit_code == 1 and "Claim.Version is left out, because a table can't hold bytes" in drafted.said
    assert "Views are left out: dbo.OpenClaim." in drafted.said
    assert drafted.datasets == {
        "claim": {"table": "dbo.Claim", "watermark": "ModifiedDate"},
        "plan": {"table": "dbo.Plan", "kind": "master"},
    }
    assert drafted.columns("claim") == {
        "ClaimID": "integer!",
        "LastName": "string!",
        "Paid (EUR)": "decimal(19,4)",
        "Units": "decimal(18,0)",
        "Notes": "string",
        "Größe": "float",
        "IsOpen": "boolean!",
        "Seen": "timestamp with zone",
        "ModifiedDate": "timestamp!",
    }
    claim = drafted.contract("claim")
    assert (claim.personal, claim.file_format.truncates_sub_microseconds) == (("LastName",), True)
    assert set(drafted.contract("plan").primary_key) == {"Year", "Code"}


def test_postgres(draft):
    drafted = draft(script("pg_dump").replace("\n", " \n"))

    assert (
        drafted.exit_code == 1 and "claim.place is drafted as text, because its type point is unknown" in drafted.said
    )
    assert list(drafted.datasets) == ["claim_line", "base", "child", "claim", "event"]
    assert drafted.datasets["claim_line"]["table"] == 'public."Claim.Line"'
    assert drafted.columns("claim") == {
        "id": "integer!",
        "Member Email": "string!",
        "total": "decimal(12,2)",
        "ratio": "number",
        **dict.fromkeys(("state", "wide", "body", "key", "place"), "string"),
        "tags": "array",
        "at_local": "timestamp",
        "updated_at": "timestamp with zone!",
    }
    assert drafted.columns("child") == {"id": "integer!", "note": "string"}
    assert drafted.contract("event").primary_key == ("id", "day")
    assert "brien" not in drafted.text + drafted.said


def test_mysql(draft):
    drafted = draft(script("mysqldump"))

    assert drafted.exit_code == 0 and "Views are left out: big." in drafted.said
    assert drafted.datasets["order"] == {"table": "order", "watermark": "touched"}
    assert drafted.columns("order") == {
        "id": "decimal(20,0)!",
        "key": "string!",
        **dict.fromkeys(("1st`x", "paid", "y"), "integer"),
        "flag": "boolean",
        "total": "decimal(12,2)",
        **dict.fromkeys(("state", "body"), "string"),
        "made": "timestamp",
        "took": "time",
        "touched": "timestamp with zone!",
    }
    assert list(drafted.datasets) == ["line", "order"] and drafted.contract("line").primary_key == ("order_id", "sku")


def test_oracle(draft):
    drafted = draft(script("oracle"))

    assert drafted.exit_code == 0
    assert drafted.datasets["policy"] == {"table": "INS.POLICY", "watermark": "LAST_UPDATE_DATE"}
    assert drafted.columns("policy") == {
        "POLICY_ID": "integer!",
        "HOLDER_NAME": "string!",
        "PREMIUM": "decimal(12,2)",
        "FACTOR": "number",
        "SERIAL#": "decimal(38,0)",
        "ROUNDED": "decimal(22,0)",
        "STARTS": "timestamp",
        "TERM": "string",
        "LAST_UPDATE_DATE": "timestamp with zone!",
    }
    assert drafted.columns("region") == {"CODE": "string!", "TITLE": "string"}


@pytest.mark.parametrize(("name", "source_type"), SOURCES.items())
def test_the_draft_and_its_datasets_load_in_a_config_unchanged(draft, example, name, source_type):
    drafted = draft(script(name))
    example.write("zones/sales/contracts/db.odcs.yaml", drafted.text).set(
        "zones/sales/integrations/db.yaml",
        owner="db-team@example.com",
        source={"type": source_type, "host": "db.example.com", "database": "db", "user": "lake"},
        defaults={"class": "sensitive", "contract": "db.odcs.yaml", "schedule": {"every": "1h", "start": "2027-01-01"}},
        datasets=drafted.datasets,
    )

    assert example.problems() == []


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("CREATE TABLE b AS SELECT * FROM a", "Line 2: CREATE TABLE b AS SELECT * FROM a is not read"),
        ("CREATE TABLE b (LIKE a)", "with LIKE"),
        ("CREATE TABLE b (x int", "never ends"),
        ("CREATE TABLE b (x int,\n y int\n z int)", "a comma is missing after the column y"),
        ("CREATE TABLE b (x int, PRIMARY KEY (y))", "has no column y"),
        ("CREAT TABLE b (x int)", "does not start with CREATE TABLE"),
        ("CREATE TABLE a (y int)", "an earlier table has that name"),
        ("ALTER TABLE b ADD PRIMARY KEY (x)", "no table b was read"),
        ("ALTER TABLE a RENAME COLUMN x TO y", "doesn't follow"),
        ("ALTER TABLE a ADD PRIMARY KEY USING INDEX i", "does not list its columns"),
        ("DO $$ BEGIN CREATE TABLE b (x int); END $$", "inside a string"),
        ('ALTER TABLE a ADD "X" int', "a.X is left out"),
    ],
)
def test_what_is_not_read_is_named_and_the_rest_is_drafted(draft, statement, words):
    drafted = draft(f"CREATE TABLE a (x int);\n{statement};", "--dialect", "postgresql")

    assert drafted.exit_code == 1 and words in drafted.said
    assert list(drafted.datasets) == ["a"] and drafted.columns("a") == {"x": "integer"}


def test_later_statements_change_a_table(draft):
    drafted = draft(
        """CREATE TABLE dbo.a (x int CONSTRAINT k PRIMARY KEY, gone int, y int, sum AS x + y) CREATE TABLE #t (x int)
        ALTER TABLE a DROP COLUMN gone  ALTER TABLE a ADD z date NOT NULL, w bit
        ALTER TABLE a ALTER COLUMN y decimal(5,1) NOT NULL
        CREATE TABLE b (x int) DROP TABLE b"""
    )

    assert drafted.columns("a") == {
        "x": "integer!",
        "y": "decimal(5,1)!",
        "sum": "string",
        "z": "date!",
        "w": "boolean",
    }
    assert list(drafted.datasets) == ["a"] and "it is computed" in drafted.said


@pytest.mark.parametrize(
    ("dialect", "column", "conversion"),
    [
        ("sql_server", "c AS x * 1.5", "CONVERT(nvarchar(max), [c], 126)"),
        ("sql_server", "c sql_variant", "CONVERT(nvarchar(max), [c], 126)"),
        ("sql_server", "c dbo.Amount", "CONVERT(nvarchar(max), [c], 126)"),
        ("mysql", "c decimal(65,2)", "CAST(`c` AS CHAR)"),
        ("oracle", "c AS (x * 1.5)", 'JSON_ARRAY("C")'),
    ],
)
def test_a_query_converts_what_is_drafted_as_text_and_may_be_none(draft, dialect, column, conversion):
    contract = draft(f"CREATE TABLE a (x varchar(9), {column})", "--dialect", dialect).contract("a")

    query = select_all("s.a", contract, source_types()[dialect].dialect)

    plain, converted = sqlglot.parse_one(query, dialect.replace("sql_server", "tsql")).selects
    assert isinstance(plain, sqlglot.exp.Column) and converted.alias.lower() == "c" and conversion in query


def test_awkward_names_stay_exact_and_apart(draft):
    names = ["a%", "a#", "a", "_delivery", "%", "x: y # z", "line\nbreak", "no"]
    columns = ", ".join(f'"{name}" int' for name in names)
    drafted = draft(
        f'CREATE TABLE a."T\n" ({columns}); CREATE TABLE b.t (x int); CREATE TABLE "表" (x int)', "--dialect=postgres"
    )

    assert list(drafted.datasets) == ["a_t", "b_t", "table"]
    assert list(drafted.columns("a_t")) == names


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        ("CREATE TABLE a (x int)", (), "pass --dialect"),
        ("CREATE TABLE a (x int)", ("--dialect", "db2"), "Unknown dialect"),
        ("CREATE TABLE `a` (x int)", ("--sheet", "a"), "for a sample"),
        ("CREATE TABLE public.a (x int);\nCOPY public.a (x) FROM stdin;\n1\n", (), "cut short"),
        ("", (), "no CREATE TABLE"),
        ("CREATE TABLE `a` LIKE b", (), "no table that can be read"),
        ("CREATE TABLE `a` (\nx int COMMENT 'open)", (), "line 2 never ends"),
        ("CREATE TABLE `é` (x int)".encode("cp1252"), (), "pass its --encoding"),
    ],
)
def test_a_script_that_gives_no_table_is_refused(draft, content, options, words):
    drafted = draft(content, *options)

    assert (drafted.exit_code, drafted.text) == (2, "") and words in drafted.said


def dataset_line(draft, columns, dialect="sql_server"):
    return draft(f"CREATE TABLE dbo.Categories ({columns})", "--dialect", dialect).text.splitlines()[-1]


@pytest.mark.parametrize(
    "name",
    [
        "UpdatedAt",
        "ModifiedDate",
        "LastUpdate",
        "LastEditedWhen",
        "SystemModstamp",
        "CategoryUpdatedAt",
        "row_changed_at",
        "RecordModifiedUtc",
        "SYS_UPD_DT",
        "datemodified",
        "mtime",
    ],
)
def test_a_name_for_the_whole_row_is_the_watermark(draft, name):
    line = dataset_line(draft, f"Id int primary key, PasswordChangedAt datetime2 not null, {name} datetime2 not null")

    assert line.endswith(f"watermark: {name}}}")


@pytest.mark.parametrize(
    "name", ["PasswordChangedAt", "PriceChangedDate", "StatusUpdatedAt", "UpdatedPriceAt", "passwordchangedat"]
)
def test_a_name_for_one_value_is_only_mentioned(draft, name):
    line = dataset_line(draft, f"Id int primary key, {name} datetime2 not null")

    assert "kind: master}" in line and f"Use {name} only if" in line


@pytest.mark.parametrize(
    ("other", "ending"),
    [
        ("PriceChangedAt", "watermark: LastUpdate}"),
        ("UpdatedAt", "watermark: UpdatedAt}  # the watermark could also be LastUpdate"),
    ],
)
def test_a_date_is_the_watermark_if_no_timestamp_fits(draft, other, ending):
    line = dataset_line(draft, f"Id int primary key, LastUpdate date not null, {other} datetime2 not null")

    assert line.endswith(ending)


@pytest.mark.parametrize(
    ("columns", "why"),
    [
        ("Id binary(16), K int, primary key (Id, K)", "its primary key needs Id, which the draft leaves out"),
        ("Id int, primary key nonclustered (Id) not enforced", "its primary key is not enforced"),
        ("Id int", "it has no primary key"),
    ],
)
def test_the_comment_says_why_there_is_no_key(draft, columns, why):
    assert f"kind: master}}  # {why}" in dataset_line(draft, columns)


@pytest.mark.parametrize(
    ("columns", "personal"),
    [
        ("MBI SubscriberID MbrNbr SSN4 EMPI County ZCTA PlanCode", "MBI SubscriberID MbrNbr SSN4 EMPI County ZCTA"),
        ("LastName City", "LastName City"),
        ("MemberCounty StoreCity", "MemberCounty"),
        ("OrderID OrderNumber ProductName City County Region OrderDate", ""),
        ("Name County District Population", "Name"),
    ],
)
def test_identifiers_are_labelled_and_a_place_is_one_only_in_rows_about_people(draft, columns, personal):
    definitions = ", ".join(f"{name} varchar(20)" for name in columns.split())

    assert draft(f"CREATE TABLE t ({definitions});", "--dialect", "sql_server").contract("t").personal == tuple(
        personal.split()
    )


@pytest.mark.parametrize(
    ("dialect", "lengths"),
    [
        ("sql_server", {"varchar(8)": 8, "nchar(1)": 1, "varchar(9)": None, "nvarchar(max)": None}),
        ("postgres", {"character varying(5)": 5, "varchar": None, "bit(8)": None, "varchar(3)[]": None}),
        ("mysql", {"char(2)": 2, "text(8)": None, "enum('1')": None}),
        ("oracle", {"varchar2(8 char)": 8, "nvarchar2(4)": 4}),
    ],
)
def test_only_a_short_length_that_the_database_enforces_is_kept(draft, dialect, lengths):
    definitions = ", ".join(f"c{number} {type_}" for number, type_ in enumerate(lengths))
    contract = draft(f"CREATE TABLE t ({definitions});", "--dialect", dialect).contract("t")

    assert [column.max_length for column in contract.properties] == list(lengths.values())
