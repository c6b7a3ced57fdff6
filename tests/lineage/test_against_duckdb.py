import duckdb
import pytest

from tests.lineage.oracle import PEOPLE, assert_agrees, corpus, views

EXACT = [*corpus("exact.sql"), *corpus("exact_duckdb.sql")]


@pytest.fixture(scope="module")
def databases():
    connections = [duckdb.connect(config={"threads": 1}) for _ in PEOPLE]
    for connection, people in zip(connections, PEOPLE, strict=True):
        for name, select in views(people).items():
            connection.execute(f"CREATE TABLE {name} AS {select}")
    yield connections
    for connection in connections:
        connection.close()


@pytest.mark.parametrize("sql", [*EXACT, *corpus("cautious_duckdb.sql")])
def test_the_names_are_duckdbs_and_every_column_that_carries_personal_values_is_personal(databases, sql):
    results = [connection.execute(sql).fetchall() for connection in databases]
    names = [name for name, *_ in databases[0].description]

    assert_agrees(sql, "duckdb", names, results, is_exact=sql in EXACT)
