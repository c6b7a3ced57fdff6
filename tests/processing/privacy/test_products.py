"""A product's own `suppress`, over time."""

import pytest

from .insurer import ANN, BOB, CAT, Insurer, files_with

COUNT = "SELECT plan, count(*) AS members FROM m GROUP BY plan"


def insurer(tmp_path, sql=COUNT, engine="duckdb"):
    lake = Insurer(tmp_path).opt_out(1).deliver(1, ANN, BOB)
    return lake.with_product("a", sql, engine, (lake.opt_out_use(),), m=lake.members.enriched).run()


@pytest.mark.parametrize("engine", ["duckdb", pytest.param("spark", marks=pytest.mark.slow)])
def test_the_sql_sees_no_row_of_a_listed_person(tmp_path, request, engine):
    if engine == "spark":
        request.getfixturevalue("spark_on_path")
    lake = insurer(tmp_path, "SELECT * FROM m", engine)
    lake.deliver(2, (None, "x", "x"), CAT).opt_out(2, "M-ann").run()
    assert lake.result("a") == [BOB, CAT]
    assert files_with(lake.root, ["M-ann", "Annabel"], but=("members", "lists")) == []


def test_a_held_list_is_applied_to_the_rows_that_the_result_already_had(tmp_path):
    lake = insurer(tmp_path)
    lake.deliver(2, CAT).opt_out(2, bad=["M-ann"]).run()
    assert lake.result("a") == [("gold", 1)]
    assert "consent/opt-outs is held" in lake.causes("waiting", "actuaries")
    assert lake.opt_out(3, "M-ann").run().result("a") == [("basic", 1), ("gold", 1)]


def test_a_waiting_result_is_emptied_if_those_rows_are_gone(tmp_path):
    lake = insurer(tmp_path)
    lake.with_product("b", "FROM a", a=lake.curated("a")).run()
    lake.deliver(2, CAT).opt_out(2, bad=["nobody"]).run()
    assert lake.later(days=8).run().result("a") == [("gold", 2)]
    assert lake.opt_out(3, bad=["M-ann"]).run().result("a") == []
    assert lake.later(hours=25).run().result("b") == []


def test_a_lost_list_brings_no_one_back(tmp_path):
    lake = insurer(tmp_path).opt_out(2, "M-ann").run()
    (lake.root / "lists/opt-outs").rename(lake.root / "lists/gone")
    assert lake.run().result("a") == [("gold", 1)]
    assert "never had a good delivery" in lake.causes("waiting", "actuaries")


def test_an_id_in_doubt_is_left_out_with_an_alert_on_every_run(tmp_path):
    lake = insurer(tmp_path).opt_out(2, "m-ann").run().run()
    assert lake.result("a") == [("gold", 1)]
    assert "only in how they are written" in lake.causes("waiting", "actuaries")
