"""Made-up orders of any width, their contract, and a hand-written DuckDB query that applies the same rules.

A row has a key, and then one or more groups of six columns. One row in a hundred is bad, in one of five ways.
"""

from dataclasses import replace

from lakezone.contracts.contract import Contract, FileFormat
from lakezone.contracts.odcs.reader import read_contract
from tests.support.project import ROOT

# Each column's value as text, its type, and the checks on its text and on its typed value. `{c}` is its name.
_COLUMNS = {
    "customer": ("'customer ' || hash(i) % 100000", "VARCHAR", "length({c}) <= 20", "length({c}) <= 20"),
    "code": (
        "CASE WHEN i % 500 = 200 THEN 'x' ELSE lpad((hash(i, 1) % 1000)::VARCHAR, 3, '0') END",
        "VARCHAR",
        *["({c} IS NULL OR regexp_matches({c}, '^[0-9]{{3}}$'))"] * 2,
    ),
    "amount": (
        "CASE WHEN i % 500 = 300 THEN '-1.00' ELSE (hash(i, 2) % 10000) || '.' || (10 + hash(i, 3) % 90) END",
        "DECIMAL(12,2)",
        r"({c} IS NULL OR regexp_full_match({c}, '[+-]?[0-9]+(\.[0-9]{{1,2}})?') "
        "AND TRY_CAST({c} AS DECIMAL(12,2)) >= 0)",
        "({c} IS NULL OR {c} >= 0)",
    ),
    "ordered": (
        "CASE WHEN i % 500 = 400 AND NOT {is_typed} THEN '2027-02-30' "
        "ELSE (DATE '2027-01-01' + (i % 365)::INT)::VARCHAR END",
        "DATE",
        "({c} IS NULL OR regexp_full_match({c}, '[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}') "
        "AND TRY_CAST({c} AS DATE) IS NOT NULL)",
        "true",
    ),
    "status": (  # a typed file can't hold a bad date, so it has another bad status
        "CASE WHEN i % 500 = 0 OR (i % 500 = 400 AND {is_typed}) THEN 'lost' ELSE ['open', 'paid'][1 + i % 2] END",
        "VARCHAR",
        *["({c} IS NULL OR {c} IN ('open', 'paid'))"] * 2,
    ),
    "country": ("['DE', 'FR', 'NO'][1 + i % 3]", "VARCHAR", *["({c} IS NULL OR {c} IN ('DE', 'FR', 'NO'))"] * 2),
}
_KEY = "CASE WHEN i % 500 = 100 THEN i - 1 ELSE i END"


def _columns(groups: int) -> list[tuple[str, tuple[str, ...]]]:
    return [(f"{name}{group or ''}", parts) for group in range(groups) for name, parts in _COLUMNS.items()]


def column_names(groups: int) -> list[str]:
    return ["order_id", *(name for name, _ in _columns(groups))]


def rows_sql(rows: int, groups: int, is_typed: bool) -> str:
    values = [f"({_KEY})::{'BIGINT' if is_typed else 'VARCHAR'} AS order_id"]
    for name, (value, column_type, *_) in _columns(groups):
        values.append(f"({value.format(is_typed=is_typed)})::{column_type if is_typed else 'VARCHAR'} AS {name}")
    return f"SELECT {', '.join(values)} FROM range(1, {rows} + 1) AS numbers(i)"


def contract(groups: int, rows_at: str | None = None) -> Contract:
    narrow = read_contract(ROOT / "tests/processing/samples/orders.odcs.yaml")
    key, *group = narrow.properties
    named = zip(column_names(groups)[1:], group * groups, strict=True)
    properties = (key, *(replace(column, name=name, source=name) for name, column in named))
    return replace(narrow, properties=properties, file_format=FileFormat(rows_at=rows_at))


def by_hand_sql(source: str, groups: int, is_typed: bool, out: str) -> str:
    """Applies the rules and splits the rows into two files. Its last statement gives the number of bad rows.

    Unlike lakezone, it gives no reasons, line numbers, original text, checksum, record or Delta table.
    """
    key_check = "regexp_full_match(order_id, '[+-]?[0-9]+') AND TRY_CAST(order_id AS BIGINT) IS NOT NULL"
    checks = ["order_id IS NOT NULL" if is_typed else key_check]
    checks += [(typed if is_typed else text).format(c=name) for name, (_, _, text, typed) in _columns(groups)]
    casts = ", ".join(f"{name}::{column_type} AS {name}" for name, (_, column_type, *_) in _columns(groups))
    return f"""
        CREATE TABLE checked AS SELECT *, coalesce({" AND ".join(checks)}, false) AS good FROM {source};
        CREATE TABLE repeats AS SELECT max(rowid) FROM checked WHERE good GROUP BY order_id::BIGINT HAVING count(*) > 1;
        COPY (SELECT order_id::BIGINT AS order_id, {casts} FROM checked WHERE good AND rowid NOT IN (FROM repeats))
        TO '{out}/good.parquet';
        COPY (FROM checked WHERE NOT good OR rowid IN (FROM repeats)) TO '{out}/bad.parquet';
    """
