"""Two sets of tables that differ only in their personal values, and a comparison of a trace with an engine's results.

The second set changes each personal value, its copies elsewhere and their order, and keeps which ones are equal. So
joins and counts stay the same, and a column whose values change is one that carries personal data.
"""

from pathlib import Path

from lakezone.lineage.columns import InputColumn, InputTable, Origin
from lakezone.lineage.trace import trace

COLUMNS = {
    "orders": ("id", "email", "amount", "region", "ssn", "details"),
    "regions": ("region", "target"),
    "leads": ("address", "score"),
}
PERSONAL = {Origin("orders", name) for name in ("email", "ssn", "details")}
INPUTS = {
    table: InputTable(tuple(InputColumn(name, is_personal=(table, name) in PERSONAL) for name in names))
    for table, names in COLUMNS.items()
}
PEOPLE = (
    [("ann@a.org", 11), ("bob@b.org", 12), ("cy@c.org", 13)],
    [("zed@z.example", 96), ("yvonne@y.example", 85), ("xi@x.example", 74)],
)


def views(people):
    """Returns the SELECT of each table, which both engines can run."""
    (first, first_ssn), (second, second_ssn), (third, third_ssn) = people
    orders = [(1, first, 10, "north", first_ssn), (2, second, 25, "north", second_ssn)]
    orders += [(3, first, 47, "south", first_ssn), (4, third, 90, "west", third_ssn)]
    rows = {
        "orders": [(*row, f'{{"name": "{row[1]}"}}') for row in orders],
        "regions": [("north", 100), ("south", 200), ("east", 300)],
        "leads": [(first, 5), (second, 7)],
    }
    return {
        table: f"SELECT * FROM (VALUES {str(rows[table])[1:-1]}) AS t({', '.join(names)})"
        for table, names in COLUMNS.items()
    }


def corpus(name):
    lines = Path(__file__).with_name(name).read_text().splitlines()
    return [line for line in lines if line and not line.startswith("--")]


def is_personal(column):
    return not column.is_traced or any(origin in PERSONAL and how != "counted" for origin, how in column.sources)


def assert_agrees(sql, engine, names, results, is_exact):
    """Each column that changed must be personal. In an exact trace no other is, and every column is traced."""
    values = [[sorted(repr(row[at]) for row in rows) for at in range(len(names))] for rows in results]
    changed = {name for name, before, after in zip(names, *values, strict=True) if before != after}
    columns = trace(sql, engine, INPUTS).columns
    if any(column.naming == "any" for column in columns):
        named = {column.name: column for column in columns if column.naming == "named"}
        (rest,) = (column for column in columns if column.naming != "named")
        assert named.keys() <= set(names), sql
        traced = {name: named.get(name, rest) for name in names}
    else:
        assert len(columns) == len(names), sql
        traced = dict(zip(names, columns, strict=True))
        assert all(column.name == name for name, column in traced.items() if column.naming == "named"), sql
    personal = {name for name, column in traced.items() if is_personal(column)}

    assert results[0], sql
    assert changed <= personal, sql
    assert not is_exact or (changed == personal and all(column.is_traced for column in columns)), sql
