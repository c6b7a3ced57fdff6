import pytest

from lakezone.lineage import parsing
from lakezone.lineage.columns import InputColumn, InputTable, SqlError
from lakezone.lineage.trace import trace
from tests.lineage.oracle import INPUTS, is_personal


def sources(sql, inputs=INPUTS):
    columns = trace(sql, "duckdb", inputs).columns
    return {column.name: {origin.column: how for origin, how in column.sources} for column in columns}


@pytest.mark.parametrize("engine", ["duckdb", "spark"])
@pytest.mark.parametrize(
    ("sql", "line", "message", "fix"),
    [
        ("SELECT id,\n  regoin\nFROM orders", 2, "no column 'regoin'", "did you mean 'region'"),
        ("SELECT id FROM orders\nWHERE 1 = 1\nAND amuont > 0", 3, "no column 'amuont'", "'amount'"),
        ("SELECT 1 FROM orders\nGROUP BY regoin", 2, "no column 'regoin'", "'region'"),
        ("SELECT o.emial FROM orders o", 1, "'o' has no column 'emial'", "'email'"),
        ("SELECT order.id FROM orders", 1, "'order' is no table", "'orders'"),
        ("WITH t AS (SELECT id FROM orders)\nSELECT email FROM t", 2, "no column 'email'", "use one of: id"),
        ("SELECT *\nFROM order_s", 2, "not one of the dataset's inputs", "'orders'"),
        ("SELECT * FROM other.orders", 1, "'other.orders' is not one", "'orders'"),
        ("SELECT * FROM read_parquet('a.parquet')", 1, "reads files", "`inputs`"),
        ("SELECT 1,\nregion FROM orders, regions", 2, "more than one table", "<table>.region"),
        ("SELECT 1 FROM orders\nJOIN leads USING (email)", 2, "on both sides", "ON"),
        ("SELECT * FROM orders, regions", 1, "2 columns named 'region'", "AS"),
        ("SELECT 1, 2\nUNION SELECT id FROM orders", 2, "2 and 1 columns", "same columns"),
        ("SELECT id\nFROM orders\nWHERE", 3, "syntax error", "correct it"),
        ("SELECT id,\n(amount FROM orders", 2, "syntax error", "correct it"),
        ("SELECT id,\n, amount FROM orders", 1, "syntax error", "correct it"),
        ("SELECT id AS, amount FROM orders", 1, "syntax error", "correct it"),
        ("SELECT FROM orders", 1, "syntax error", "correct it"),
        ("SELECT {: 1, 'a': 2}", 1, "syntax error", "correct it"),
        ("SELECT id,\n'north FROM orders", 2, "never closed", "close it"),
        ("-- totals\nSELEC id FROM orders", 2, "starts with 'SELEC'", "did you mean SELECT"),
        ("DELETE FROM orders", 1, "must be one SELECT", "write one SELECT"),
        ("WITH t AS (SELECT 1) DELETE FROM orders", 1, "not a SELECT", "write one SELECT"),
        ("SELECT 1;\nSELECT 2", 2, "second statement", "write one SELECT"),
        ("-- nothing yet", 1, "no SELECT", "write one SELECT"),
    ],
)
def test_sql_that_cannot_run_is_refused_with_its_line_and_a_fix(engine, sql, line, message, fix):
    with pytest.raises(SqlError, match=message) as caught:
        trace(sql, engine, INPUTS)

    assert caught.value.line == line and fix in caught.value.fix


def test_each_source_says_how_it_reaches_the_column():
    sql = "SELECT a, b, n + 1 AS c FROM (SELECT id a, id + amount b, count(email) n FROM orders GROUP BY ALL)"

    assert sources(sql) == {
        "a": {"id": "copied"},
        "b": {"id": "computed", "amount": "computed"},
        "c": {"email": "counted"},
    }


def test_hidden_columns_can_be_named_and_shift_positions_but_are_in_no_star():
    inputs = INPUTS | {"regions": InputTable(INPUTS["regions"].columns, hidden=("_delivery", "_loaded_at"))}

    assert list(sources("SELECT *, r._loaded_at FROM regions r", inputs)) == ["region", "target", "_loaded_at"]
    assert "email" in sources("SELECT #6 AS a, _delivery FROM regions, orders", inputs)["a"]
    with pytest.raises(SqlError, match="_delivery"):
        sources("SELECT _delivery FROM (FROM regions)", inputs)


@pytest.mark.parametrize("name", ["current_user", "list", "text", "date", "map", "grant", "lock", "interval"])
def test_a_column_that_is_named_like_a_keyword_is_still_a_column(name):
    inputs = {"t": InputTable((InputColumn(name),))}

    assert sources(f"SELECT {name}[1] AS a FROM t", inputs) == {"a": {name: "computed"}}


def test_the_digest_ignores_comments_layout_and_keywords_case_and_nothing_else():
    def digest(sql):
        return trace(sql, "duckdb", INPUTS).digest

    original = digest("SELECT id, 'a' AS b FROM orders GROUP BY ALL")

    assert digest("-- ids\nselect id,\n  'a' as b /* b */\nfrom orders group\n by all;\n") == original
    assert digest("SELECT id, 'A' AS b FROM orders GROUP BY ALL") != original
    assert digest("SELECT 'id', 'a' AS b FROM orders GROUP BY ALL") != original


def test_a_column_is_used_only_if_its_values_can_change_the_result():
    def used(sql):
        return {origin.column for origin in trace(sql, "duckdb", {"orders": INPUTS["orders"]}).used}

    assert used("WITH t AS (SELECT * FROM orders) SELECT count(*), max(id) FROM t WHERE ssn > 0") == {"id", "ssn"}
    assert len(used("SELECT count(*) FROM (SELECT DISTINCT * FROM orders)")) == 6
    assert len(used("SELECT count(*) FROM query_table('orders')")) == 6


def test_long_queries_are_traced_and_one_too_deep_to_follow_is_untraced():
    unions = " UNION ALL ".join(["SELECT region FROM orders"] * 1200)
    conditions = " OR ".join(f"id = {number}" for number in range(1200))

    assert sources(f"{unions} WHERE {conditions}") == {"region": {"region": "copied"}}
    for deep in (f"{'(' * 1200}id{')' * 1200}", "+".join(["id"] * 1200)):
        (column,) = trace(f"SELECT {deep} AS a FROM orders", "duckdb", INPUTS).columns
        assert (column.name, column.is_traced) == ("*", False)


def test_a_column_that_the_parser_drops_makes_the_query_untraced():
    (column,) = trace("SELECT map([1], [2], email) AS a FROM orders", "duckdb", INPUTS).columns

    assert is_personal(column)


def test_a_text_is_parsed_once_for_all_the_datasets_that_share_it():
    sql, before = "SELECT region AS shared FROM orders", parsing.parse_query.cache_info().misses

    assert sources(sql) == sources(sql, {"orders": INPUTS["regions"]})
    assert parsing.parse_query.cache_info().misses == before + 1
