"""The keys of a source of tables, and of its datasets."""

import pytest

from lakezone.processing import spec
from tests.support.databases import AMOUNT, CLAIMS, KEY, MODIFIED, column, with_database, write_contract
from tests.support.project import HUB_GROUP, PROD

SQL_SERVER_ID = f"{HUB_GROUP}/providers/Microsoft.Sql/servers/acme"


def zone_of(project):
    (zone,) = project.estate().zones
    return zone


def owner_of(project):
    return next(owner for owner in zone_of(project).owners if owner.name == "claims")


def changes_of(project):
    (job,) = zone_of(project).jobs
    return {dataset.name: dataset.changes for dataset in spec.decode(job.spec).datasets}


def test_forty_tables_are_forty_lines_and_six_objects_in_the_factory(project):
    names = [f"t{number}" for number in range(38)]
    write_contract(project, **{name: [KEY, AMOUNT, MODIFIED] for name in ("claim", "plan", *names)})
    project.write(
        CLAIMS,
        "owner: claims-team@example.com\n"
        "source: {type: sql_server, host: sql01.corp.example.com, database: Claims, user: lake, runtime: self_hosted}\n"
        "defaults: {class: sensitive, contract: claims.odcs.yaml, schedule: {every: 1h, start: 2027-01-01}}\n"
        "datasets:\n"
        "  claim: {table: dbo.Claim, watermark: ModifiedDate}\n"
        "  plan: {table: dbo.Plan, kind: master}\n"
        + "".join(f"  {name}: {{table: dbo.{name}, watermark: ModifiedDate}}\n" for name in names),
    )

    (use,) = owner_of(project).sources
    assert len(use.needs.factory_objects) == 6
    grant, java = use.needs.manual_steps
    assert "GRANT SELECT ON [dbo].[Plan] TO [lake];" in grant and "Java" in java


@pytest.mark.parametrize(
    ("defaults", "expected"),
    [
        ({"class": "secret"}, "defaults.class: 'secret' is not allowed"),
        ({"schedule": {"every": "1s"}}, "defaults.schedule.every: '1s' is not a length of time"),
        ({"schedule": {"start": None}}, "defaults.schedule.start: "),
        ({"contract": "claim.yaml"}, "defaults.contract: there is no file"),
        ({"compare": "1d"}, "defaults.compare: "),
        ({"extract": "zip"}, "defaults.extract: does not apply"),
    ],
)
def test_a_bad_default_is_reported_once(project, defaults, expected):
    (problem,) = with_database(project).set(CLAIMS, defaults=defaults).problems()

    assert problem.startswith(f"{CLAIMS}:") and expected in problem


def test_a_bad_default_in_an_environment_is_reported_once(project):
    claims = {"defaults": {"schedule": {"delay": "soon"}}}
    with_database(project).set(PROD, zones={"sales": {"integrations": {"claims": claims}}})

    (problem,) = project.problems("prod")
    assert problem.startswith(f"{PROD}:") and "defaults.schedule.delay" in problem


@pytest.mark.parametrize(
    ("source_type", "claim", "expected"),
    [
        ("sql_server", {"table": None}, "claim.table: is required"),
        ("sql_server", {"table": "Claim"}, "is not of the form schema.table"),
        ("mysql", {"table": "other.Claim"}, "is not of the form table"),
        ("sql_server", {"table": "dbo..Claim"}, "is not the name of a table"),
        ("sql_server", {"table": "dbo.@{pipeline().RunId}"}, "is not the name of a table"),
        ("sql_server", {"table": "dbo.a@{b}"}, "copy a view of it"),
        ("postgres", {"table": "dbo." + "é" * 32}, "is longer than the source allows"),
        ("oracle", {"table": 'A.B"C'}, "holds a double quote"),
        ("salesforce", {"table": "Account WHERE Name != null"}, "is not an API name"),
        ("sql_server", {"path": "claims/"}, "the source has tables, and no files"),
        ("sql_server", {"contract": None}, "claim.contract: is required"),
        ("sql_server", {"watermark": None}, "claim.watermark: is required"),
        ("sql_server", {"kind": "master"}, "master data is copied whole"),
        ("sql_server", {"watermark": "Modifed"}, "did you mean 'modified'?"),
        ("sql_server", {"watermark": "Amount"}, "is not a timestamp or a date"),
        ("sql_server", {"watermark_timezone": "Central"}, "is not a time zone"),
        ("sql_server", {"compare_every": "5m"}, "is not from 60m to 31d"),
    ],
)
def test_a_bad_dataset_is_one_problem(project, source_type, claim, expected):
    (problem,) = with_database(project, source_type).set(CLAIMS, datasets={"claim": claim}).problems()

    assert expected in problem


@pytest.mark.parametrize(
    ("source_type", "properties", "expected"),
    [
        ("sql_server", [AMOUNT, MODIFIED], "needs a primary key"),
        ("sql_server", [KEY, MODIFIED, column("a", "string", "x@{y}")], "holds @{"),
        ("postgres", [KEY, MODIFIED, column("(" * 30, "string")], "Parquet can't hold the name"),
        ("salesforce", [KEY, MODIFIED, column("a", "string", "Name FROM User")], "is not an API name"),
        ("sql_server", [KEY, MODIFIED | {"logicalTypeOptions": {"format": "dd/MM/yyyy HH:mm"}}], "with no `format`"),
        ("sql_server", [KEY, MODIFIED | {"logicalTypeOptions": {"defaultTimezone": "Asia/Tokyo"}}], "Asia/Tokyo"),
    ],
)
def test_a_contract_that_no_query_can_serve_is_one_problem(project, source_type, properties, expected):
    with_database(project, source_type).set(CLAIMS, defaults={"watermark_timezone": "Europe/Paris"})

    (problem,) = write_contract(project, claim=properties, plan=[KEY]).problems()
    assert expected in problem


@pytest.mark.parametrize(
    ("source_type", "source", "expected"),
    [
        ("sql_server", {"host": "Server=a;Password=hunter2"}, "holds a user or a connection string"),
        ("sql_server", {"host": "sql01\\claims"}, "goes under `port`"),
        ("sql_server", {"database": "a;Password=hunter2"}, "is not a name"),
        ("mysql", {"user": "@pipeline().RunId"}, "is not a name"),
        ("mysql", {"user": "a@{b}"}, "is not a name"),
        ("oracle", {"database": "a)(HOST=b"}, "is not a service's name"),
        ("azure_sql", {"host": "acme.example.com"}, "is not a server of Azure SQL Database"),
        ("azure_sql", {"server_id": f"{SQL_SERVER_ID}2"}, "is not the id of acme.database.windows.net"),
        ("azure_sql", {"server_id": SQL_SERVER_ID, "runtime": "self_hosted"}, "through your own network"),
        ("salesforce", {"url": "https://login.example.com"}, "is not an org's My Domain"),
    ],
)
def test_a_bad_source_is_one_problem(project, source_type, source, expected):
    (problem,) = with_database(project, source_type).set(CLAIMS, source=source).problems()

    assert expected in problem and "hunter2" not in problem


@pytest.mark.parametrize(
    ("source_type", "name", "fix"),
    [
        ("sql_server", "x@{y}", "make a view that renames the column"),
        ("oracle", 'x"y', "set its physicalName to the column's name in the source"),
        ("salesforce", "x@{y}", "set its physicalName to the column's name in the source"),
    ],
)
def test_a_view_is_the_fix_only_for_a_name_that_the_source_can_have(project, source_type, name, fix):
    with_database(project, source_type)

    (problem,) = write_contract(project, claim=[KEY, MODIFIED, column("a", "string", name)], plan=[KEY]).problems()
    assert f"fix: {fix}" in problem and ("view" in problem) == ("view" in fix)


def test_an_unknown_key_is_answered_with_every_key(project):
    (problem,) = with_database(project).set(CLAIMS, datasets={"claim": {"where": "a > 1"}}).problems()

    assert {"class", "table", "watermark", "compare_every"} <= set(problem.split("use one of: ")[1].split(", "))


def test_queries_that_would_not_fit_in_a_pipeline_are_refused(project):
    wide = [column(f"c{number}", "timestamp", f"{number}{'x' * 100}") for number in range(400)]
    write_contract(with_database(project), claim=[KEY, MODIFIED, *wide], plan=wide)

    (problem,) = project.problems()
    assert "a pipeline holds 170,000" in problem


def test_the_later_query_wins_whatever_the_watermark_says(project):
    with_database(project).set(CLAIMS, datasets={"claim": {"changes": {"deleted_when": {"amount": "0"}}}})
    changes = changes_of(project)
    assert (changes["claim"].order_by, changes["plan"]) == (None, None)
    assert [name for name, _ in changes["claim"].deleted_when] == ["amount"]

    (job,) = zone_of(project).jobs
    watermarks = {dataset.name: dataset.watermark for dataset in spec.decode(job.spec).datasets}
    assert watermarks == {"claim": "modified", "plan": None}


def test_azure_sql_needs_no_secret_and_gets_a_private_endpoint(project):
    with_database(project, "azure_sql").set(CLAIMS, source={"server_id": SQL_SERVER_ID})

    owner = owner_of(project)
    (use,) = owner.sources
    assert not use.needs.secret
    assert [(endpoint.group, endpoint.outside_id) for endpoint in use.needs.factory_endpoints] == [
        ("sqlServer", SQL_SERVER_ID)
    ]
    assert f"CREATE USER [{owner.identity.azure_name}] FROM EXTERNAL PROVIDER;" in use.needs.manual_steps[0]


def test_a_table_is_named_for_a_catalogue(project):
    owner = owner_of(with_database(project, "azure_sql"))
    (use,) = owner.sources

    origin = use.source.origin(use.config, owner.datasets[0].config)
    assert (origin.type_name, origin.qualified_name) == (
        "azure_sql_table",
        "mssql://acme.database.windows.net/Claims/dbo/Claim",
    )


def test_two_stacks_that_pull_one_sensitive_table_are_warned_of(project):
    (warning,) = with_database(project).load().sibling_warnings()
    assert "mssql://sql01.corp.example.com:1433/claims" in warning

    project.set(PROD, zones={"sales": {"integrations": {"claims": {"source": {"database": "Live"}}}}})
    assert list(project.load().sibling_warnings()) == []
