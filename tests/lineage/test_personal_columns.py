"""Personal columns from the config to the facts, the rule and the job, on the worked example."""

import subprocess
import sys
from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import pytest

from lakezone.analysis.rules.data_flow import personal_columns
from lakezone.analysis.rules.evaluate import evaluate
from lakezone.core.facts import OwnerFacts
from lakezone.plan.graph import Graph
from tests.processing.helpers import table_rows
from tests.support.project import BY_REGION_SQL, CRM, ORDERS_CONTRACT, PLATFORM, REVENUE, ROOT

CLAIM = {"reason": "totals only", "approved_by": "privacy@example.com"}
EMAIL_LINE = "      - {name: email, logicalType: string, classification: pii, logicalTypeOptions: {format: email}}\n"
ROWS = "order_id,email,amount,ordered,region\n1,ann@a.org,10,2026-12-01,north\n"
PIVOT = "PIVOT (SELECT region, amount FROM orders) ON region IN ('north', 'south') USING sum(amount)"


def approve(project, **columns):
    return project.set(REVENUE, datasets={"by_region": {"deidentified": {"columns": columns}}})


def add_dataset(project, name, data_class, source, sql, **more):
    project.write(f"zones/sales/transforms/{name}.sql", sql)
    dataset = {"class": data_class, "inputs": {"t": source}, "sql": f"{name}.sql"} | more
    return project.set(REVENUE, datasets={name: dataset})


def produced(project):
    return {dataset.name: dataset for job in project.estate().zones[0].jobs for dataset in job.produced}


@pytest.fixture
def findings(example_plan):
    """Judges the example's plan with the datasets of another config, which saves planning that."""

    def findings(project):
        owners = [
            (resource, owner.model_copy(update={"datasets": list(produced(project).values())}))
            if owner.owner == "revenue"
            else (resource, owner)
            for resource, owner in Graph(example_plan.resources).all_facts(OwnerFacts)
        ]
        access = SimpleNamespace(graph=SimpleNamespace(all_facts=lambda _: owners))
        return [f"{found.scope}: {found.message}" for found in personal_columns.check_stack(access)]

    return findings


def test_a_personal_column_is_a_finding_under_a_claim_until_the_claim_names_it(example, findings):
    example.write(BY_REGION_SQL, "SELECT md5(email) AS Customer, count(email) AS n FROM orders GROUP BY ALL")

    assert findings(example) == [
        "sales/revenue/by_region: it is general, and its column Customer is computed from the personal column email of "
        "sales/crm/orders"
    ]
    assert findings(approve(example, customer="a hash")) == []
    assert produced(example)["by_region"].deidentified.columns == {"Customer": "a hash"}


def test_a_column_stays_personal_along_a_chain_until_a_general_dataset_approves_it(example, findings):
    approved = CLAIM | {"columns": {"who": "a reason"}}
    add_dataset(example, "a", "sensitive", "crm/orders", "SELECT email AS who, amount FROM t", deidentified=approved)
    add_dataset(example, "b", "general", "revenue/a", "FROM t", deidentified=CLAIM)
    add_dataset(example, "c", "general", "revenue/b", "SELECT upper(who) AS name, amount FROM t")

    assert [finding.partition(":")[0][-1] for finding in findings(example)] == ["b", "c"]
    assert findings(example.set(REVENUE, datasets={"b": {"deidentified": approved}})) == []
    datasets = produced(example)
    assert [[column.personal for column in datasets[name].columns] for name in "bc"] == [[True, False], [False, False]]
    assert datasets["c"].columns[0].sources[0].dataset == "sales/revenue/b"


def test_what_is_untraced_is_personal_only_with_a_sensitive_input(example, findings):
    add_dataset(example, "pages", "general", "web/views", "SUMMARIZE t").write(BY_REGION_SQL, PIVOT)

    (finding,) = findings(example)

    assert "by_region" in finding and "can't be named or traced" in finding
    assert [(column.name, column.traced) for column in produced(example)["pages"].columns] == [("*", False)]
    assert findings(approve(example, north="a total")) == []


def test_a_plan_from_before_columns_were_traced_does_not_pass(example_plan):
    def untraced(resource):
        datasets = [dataset | {"columns": None} for dataset in resource.inputs["datasets"]]
        return replace(resource, inputs=resource.inputs | {"datasets": datasets})

    (revenue,) = (
        resource for resource, owner in Graph(example_plan.resources).all_facts(OwnerFacts) if owner.owner == "revenue"
    )
    graph = Graph(untraced(resource) if resource is revenue else resource for resource in example_plan.resources)

    found = [finding.scope for finding in evaluate(graph, date(2027, 1, 1)) if finding.rule is personal_columns]

    assert found == ["sales/revenue/by_region"]


def test_mistakes_are_config_errors_at_their_own_lines_and_do_not_spread(example):
    add_dataset(example, "a", "sensitive", "crm/orders", "SELECT region,\n  emial\nFROM t")
    add_dataset(example, "b", "sensitive", "revenue/a", "SELECT email FROM t")

    claim, column = approve(example, revenu="a total").problems()

    assert "revenue.yaml" in claim and "'revenu' is not a column" in claim and "did you mean 'revenue'" in claim
    assert column.startswith("zones/sales/transforms/a.sql:2: ") and "did you mean 'email'" in column


@pytest.mark.slow
def test_a_config_with_no_sql_does_not_load_sqlglot(project):
    code = (
        "import sys, pathlib; from lakezone.planning import load_project; "
        f"load_project(pathlib.Path({str(project.root)!r}), 'dev', None); print('sqlglot' in sys.modules)"
    )

    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True).stdout == "False\n"


@pytest.fixture
def run(example, lakezone):
    """Delivers an order, and gives a function that runs the jobs and returns their output and the general table."""
    example.set(REVENUE, datasets={"by_page": None, "by_region": {"warehouse": False}}).replace(
        REVENUE, "  by_page: null\n", ""
    )
    example.write("../orders.csv", ROWS)
    assert lakezone("deliver", "crm/orders", "orders.csv", "--at", "2026-12-01").exit_code == 0

    def run():
        output = " ".join(lakezone("run").stdout.split())
        return output, table_rows(example.root / "lake/sales/curated/data/revenue/general/by_region")

    return run


def test_the_job_keeps_the_last_table_until_a_column_is_approved_or_excused(example, run):
    example.write(BY_REGION_SQL, "SELECT region, count(*) FROM orders GROUP BY ALL")
    assert run()[1] == [("north", 1)]

    example.write(BY_REGION_SQL, "SELECT email AS who FROM orders")
    exception = {"rule": "personal-columns", "scope": "sales", "reason": "a trial", "expires": "2020-01-01"}
    example.set(PLATFORM, exceptions=[exception])
    output, rows = run()
    assert rows == [("north", 1)] and "its SQL gives 'who', which may hold personal data" in output

    example.set(PLATFORM, exceptions=[exception | {"expires": "2999-01-01"}])
    assert run()[1] == [("ann@a.org",)]
    example.set(PLATFORM, exceptions=[])
    assert "its SQL gives 'who'" in run()[0]
    approve(example, who="a reason")
    assert "its SQL gives" not in run()[0]


def test_of_the_columns_that_a_plan_cannot_name_the_job_publishes_only_the_approved(example, run):
    approve(example.write(BY_REGION_SQL, PIVOT), north="a total")
    output, rows = run()
    assert rows is None and "its SQL gives 'south'" in output

    approve(example, south="a total")
    assert run()[1] == [(10, None)]


def test_a_column_that_has_left_the_contract_is_out_of_reach(example, run):
    run()
    example.replace(ORDERS_CONTRACT, EMAIL_LINE, "").set(CRM, datasets={"orders": {"accept": ["column=email"]}})
    example.write(BY_REGION_SQL, "SELECT *, to_json(o) AS whole FROM orders o")

    (row,) = run()[1]

    assert len(row) == 5 and "ann@a.org" not in str(row)
    assert "ann@a.org" in str(table_rows(example.root / "lake/sales/enriched/data/crm/sensitive/orders"))


def test_transform_refuses_what_the_job_would(example, lakezone):
    example.write("../orders.csv", ROWS).write(BY_REGION_SQL, "SELECT email FROM orders")
    arguments = ("transform", "revenue/by_region", "--input", "orders=orders.csv", "--out", "out")

    result = lakezone(*arguments)

    assert result.exit_code == 1 and "'email'" in result.output and table_rows(example.root / "out") is None
    approve(example, email="a reason")
    assert lakezone(*arguments).exit_code == 0


def test_a_personal_column_that_comes_back_without_its_label_is_still_personal(example, run):
    published = run()[1]
    example.replace(ORDERS_CONTRACT, EMAIL_LINE, "      # no address\n")
    run()
    example.replace(ORDERS_CONTRACT, "# no address", "- {name: Email, logicalType: string}")
    example.write(BY_REGION_SQL, "SELECT email FROM orders")

    output, rows = run()

    assert rows == published and "needs its label again" in output
