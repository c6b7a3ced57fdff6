"""Turns the rules on the inside of an object or an array into SQL conditions.

In these functions, `node` is an SQL expression for a part of the value, as JSON text with no space around it. One
condition tests all the rules, and takes each object apart once. Only a bad row is then tested rule by rule.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from lakezone.contracts.contract import ANY_KIND, JSON_KINDS, TEMPORAL_KINDS, FileFormat, Property
from lakezone.processing.database import list_sql, literal

from .casts import cast_sql
from .rules import RowRule, property_rules

# The text is stored as it is, so no digit is lost. A file's separators and null values are for its own fields.
_AS_JSON_WRITES = FileFormat(truncates_sub_microseconds=True)
_STRING_OR_NUMBER = r'"((?:\\.|[^"\\])*)"|(-?[0-9][0-9.eE+-]*)'


class _Part(NamedTuple):
    """A property, where it is in the JSON."""

    column: Property  # named by its path, such as `lines[].price`
    depth: int  # names its variables, which must differ from those of the parts around it

    def inner(self, column: Property, path: str) -> "_Part":
        return _Part(replace(column, name=path), self.depth + 1)


def nested_rules(value: str, column: Property, file_format: FileFormat) -> Iterator[RowRule]:
    """Yields the rules of a property's own properties and items. `value` is the SQL for its valid JSON text."""
    if column.kind not in JSON_KINDS:
        return
    is_present = f"{value} IS NOT NULL"
    if _has_exact_numbers(column):  # DuckDB would round a number to a float, so each is put in quotes first
        value = rf"""regexp_replace({value}, {literal(_STRING_OR_NUMBER)}, '"\1\2"', 'g')"""
    whole = _Part(column, 0)
    if causes := tuple((_let("json", value, cause), reason) for cause, reason in _inner_causes("json", whole)):
        is_broken = _let("json", value, _any_of(_inner_conditions("json", whole)))
        reason = f"{column.name}: breaks a rule on its inside"
        yield RowRule(f"CASE WHEN {is_present} THEN {is_broken} END", reason, causes)


def _has_exact_numbers(column: Property) -> bool:
    parts = filter(None, (*column.properties, column.items))
    return column.kind in ("integer", "decimal") or any(map(_has_exact_numbers, parts))


def _inner_conditions(node: str, part: _Part) -> Iterator[str]:
    """Yields conditions of which one is true if anything inside an object or an array breaks a rule."""
    yield from (rule.is_broken for rule in _collection_rules(node, part))
    if properties := list(_properties(part)):
        values = f"values{part.depth}"
        conditions = (_is_broken(f"{values}[{place}]", inner) for place, (_, inner) in enumerate(properties, 1))
        pointers = ", ".join(pointer for pointer, _ in properties)
        yield _let(values, f"json_extract({node}, [{pointers}])", _any_of(conditions))
    for entries, inner in _entries(node, part):
        yield _any_entry(entries, inner, _is_broken(_entry(inner), inner))


def _is_broken(node: str, part: _Part) -> str:
    conditions = [rule.is_broken for rule in _shape_rules(node, part.column)]
    if part.column.kind in JSON_KINDS:
        conditions.append(_if_right_kind(node, part.column, _any_of(_inner_conditions(node, part))))
    elif rules := list(_value_rules(part.column)):
        conditions.append(_on_text(node, _any_of(rule.is_broken for rule in rules)))
    return _any_of(conditions)


def _inner_causes(node: str, part: _Part) -> Iterator[tuple[str, str]]:
    """Yields a condition and a reason for each rule inside an object or an array."""
    yield from ((rule.is_broken, rule.reason) for rule in _collection_rules(node, part))
    for pointer, inner in _properties(part):
        for condition, reason in _causes(_entry(inner), inner):
            yield _let(_entry(inner), f"json_extract({node}, {pointer})", condition), reason
    for entries, inner in _entries(node, part):
        for condition, reason in _causes(_entry(inner), inner):
            yield _any_entry(entries, inner, condition), reason


def _causes(node: str, part: _Part) -> Iterator[tuple[str, str]]:
    yield from ((rule.is_broken, rule.reason) for rule in _shape_rules(node, part.column))
    if part.column.kind in JSON_KINDS:
        for condition, reason in _inner_causes(node, part):
            yield _if_right_kind(node, part.column, condition), reason
    else:
        yield from ((_on_text(node, rule.is_broken), rule.reason) for rule in _value_rules(part.column))


def _properties(part: _Part) -> Iterator[tuple[str, _Part]]:
    """Yields each of an object's properties, after the SQL for its JSON Pointer."""
    for column in part.column.properties:
        pointer = "/" + column.source.replace("~", "~0").replace("/", "~1")
        yield literal(pointer), part.inner(column, f"{part.column.name}.{column.name}")


def _entries(node: str, part: _Part) -> Iterator[tuple[str, _Part]]:
    """Yields the SQL for the list of an array's items, or of a map's values or keys, with what each must be."""
    column = part.column
    if column.items:
        wildcard, path = ("[*]", "[]") if column.kind == "array" else (".*", ".*")
        yield f"json_extract({node}, '${wildcard}')", part.inner(column.items, column.name + path)
    if column.map_keys:
        yield f"json_extract(to_json(json_keys({node})), '$[*]')", part.inner(column.map_keys, f"{column.name} (a key)")


def _shape_rules(node: str, column: Property) -> Iterator[RowRule]:
    """Yields the rules that a part is an object, an array or a single value, as its type says."""
    if column.kind in JSON_KINDS:
        if column.required:
            yield RowRule(f"coalesce({node}::VARCHAR, 'null') = 'null'", f"{column.name}: is required")
        is_wrong = f"{node}::VARCHAR <> 'null' AND NOT {_is_kind(node, column.kind)}"
        yield RowRule(is_wrong, f"{column.name}: is not a JSON {column.kind}")
    elif column.kind != ANY_KIND:
        is_wrong = " OR ".join(_is_kind(node, kind) for kind in JSON_KINDS)
        yield RowRule(is_wrong, f"{column.name}: is an object or array, not a single value")


def _value_rules(column: Property) -> Iterator[RowRule]:
    """Yields the rules on a single value, which `_on_text` gives to them."""
    column = replace(column, kind="string") if column.kind == ANY_KIND else column
    text = f"CASE WHEN text NOT IN {list_sql(column.null_values)} THEN text END" if column.null_values else "text"
    return property_rules(f"({text})", f"({_typed_sql(f'({text})', column)})", column, _AS_JSON_WRITES)


def _typed_sql(text: str, column: Property) -> str:
    if column.kind == "integer":  # in JSON, 1.000 can't be a thousand
        text = rf"regexp_replace({text}, '\.0+$', '')"
    value = cast_sql(text, column, _AS_JSON_WRITES, is_typed_in_file=False)
    if column.kind in TEMPORAL_KINDS and column.format:  # a date in Parquet or Avro comes here in ISO 8601
        return f"coalesce({value}, {cast_sql(text, column, _AS_JSON_WRITES, is_typed_in_file=True)})"
    return value


def _collection_rules(node: str, part: _Part) -> Iterator[RowRule]:
    """Yields the rules on an object's keys, or on an array's items taken together."""
    column, keys = part.column, f"json_keys({node})"
    size, noun = (f"json_array_length({node})", "items") if column.kind == "array" else (f"len({keys})", "keys")
    if column.properties:  # only the first would be checked, and most readers take the last
        yield RowRule(_let("keys", keys, "list_unique(keys) < len(keys)"), f"{column.name}: has a key twice")
    for key in column.required_keys:
        yield RowRule(f"NOT list_contains({keys}, {literal(key)})", f"{column.name}: lacks the key {key}")
    if column.min_entries:
        yield RowRule(f"{size} < {column.min_entries}", f"{column.name}: has fewer than {column.min_entries} {noun}")
    if column.max_entries is not None:
        yield RowRule(f"{size} > {column.max_entries}", f"{column.name}: has more than {column.max_entries} {noun}")
    if column.has_unique_items:
        items = f"json_extract({node}, '$[*]')"
        if column.items and column.items.kind not in (*JSON_KINDS, ANY_KIND):  # 1 and 1.0 are the same number
            as_typed = f"coalesce(({_typed_sql('text', column.items)})::VARCHAR, text, '')"
            items = f"list_transform(json_extract_string({node}, '$[*]'), lambda text: {as_typed})"
        yield RowRule(f"list_unique({items}) < {size}", f"{column.name}: has an item twice")


def _is_kind(node: str, kind: str) -> str:
    return f"prefix({node}::VARCHAR, '{'[' if kind == 'array' else '{'}')"


def _if_right_kind(node: str, column: Property, condition: str) -> str:
    return f"CASE WHEN {_is_kind(node, column.kind)} THEN {condition} END"


def _on_text(node: str, condition: str) -> str:
    return _let("text", f"json_extract_string({node}, '$')", condition)


def _entry(part: _Part) -> str:
    return f"entry{part.depth}"


def _any_entry(entries: str, part: _Part, condition: str) -> str:
    return f"list_contains(list_transform({entries}, lambda {_entry(part)}: {condition}), true)"


def _any_of(conditions: Iterable[str]) -> str:
    return " OR ".join(f"({condition})" for condition in conditions) or "false"


def _let(name: str, value: str, expression: str) -> str:
    """Returns SQL that works a value out once, and gives it to an expression by name."""
    return f"list_transform([{value}], lambda {name}: {expression})[1]"
