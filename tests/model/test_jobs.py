"""When each job runs, and the SQL that it is given."""

from collections import Counter

from lakezone.model.deployment_warnings import deployment_warnings
from tests.support.project import BY_REGION_SQL, REVENUE, ZONE
from tests.support.queries import one


def test_a_product_is_started_by_another_product_and_never_by_its_own_results(example):
    again = {"class": "general", "inputs": {"orders": "revenue/by_region"}, "sql": "again.sql"}
    example.write("zones/sales/transforms/again.sql", "SELECT * FROM orders")
    example.set(REVENUE, datasets={"again": again}, curated={"general": {"readers": ["product:board"]}})
    example.set("zones/sales/products/board.yaml", owner="board@example.com", datasets={"again": again})

    events = {
        job.pipeline: {(event.container, event.folder) for event in job.events}
        for job in example.estate().zones[0].jobs
    }

    assert events["produce_board"] == {("curated", "data/revenue/general/by_region")}
    assert {container for container, _ in events["produce_revenue"]} == {"enriched"}


def test_sweeps_are_spread_over_the_hour_but_for_those_that_wake_the_runtime(example, example_plan):
    dataset = {"class": "sensitive", "contract": "orders.odcs.yaml"}
    integration = {"owner": "a@example.com", "inbox": {}, "datasets": {"orders": dataset}}
    example.set(ZONE, integrations={f"i{number}": integration for number in range(100)})
    estate = example.estate()

    minutes = Counter(job.sweep_start_minute for job in estate.zones[0].jobs)

    assert len(minutes) > 40 and max(minutes.values()) < 8 and max(minutes) < 60
    assert any("its jobs would take 206 cores" in warning for warning in deployment_warnings(estate))
    jobs = {job.owner.key: job for job in estate.zones[0].jobs}
    loading = jobs["sales/product/revenue"]
    assert loading.warehouse_datasets and loading.sweep_start_minute < 5
    for job in (jobs["sales/integration/crm"], loading):
        sweep = one(example_plan, "Trigger", f"{job.owner.key}/{job.pipeline}__sweep").inputs["properties"]
        assert sweep["recurrence"]["startTime"] == f"2026-01-01T00:{job.sweep_start_minute:02}:00Z"


def test_sql_as_windows_saves_it_gives_the_same_job(example):
    clean = example.estate()

    example.write(BY_REGION_SQL, (example.config / BY_REGION_SQL).read_text().replace("\n", "\r\n").encode("utf-8-sig"))

    assert example.estate() == clean
