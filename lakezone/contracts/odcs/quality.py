"""Reads `quality` rules. One that allows no bad row is checked row by row, and any other on the whole delivery."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from lakezone.contracts.contract import DeliveryRule, Property
from lakezone.core.problems import quoted, suggestion
from lakezone.core.yaml_tree import Node

from .nodes import items, optional_text, refuse, short_label, text
from .patterns import read_pattern
from .rule_spellings import check_keys, has_threshold, with_metric
from .rule_sql import read_query
from .thresholds import Threshold, read_threshold
from .unenforced import Unenforced, cannot_enforce
from .values import canonical_value

# The metrics that a rule may use, on a property and on the whole object, each with the arguments that it takes.
_PROPERTY_METRICS = {
    "nullValues": (),
    "missingValues": ("missingValues",),
    "invalidValues": ("validValues", "pattern"),
    "duplicateValues": (),
}
_OBJECT_METRICS: dict[str, tuple[str, ...]] = {"duplicateValues": ("properties",), "rowCount": ()}
_IS_PERCENT_BY_UNIT = {"rows": False, "row": False, "percent": True, "percentage": True, "%": True}
_NESTED_FIX = "use a metric with `mustBe: 0`, or put a rule of `type: sql` on its column"


@dataclass
class QualityReader:
    """Reads the rules of one object and of its properties, and gathers those that don't belong in a Property."""

    table: str
    unenforced: Unenforced
    rules: list[DeliveryRule] = field(default_factory=list)

    def read_property_rules(self, column: Property, node: Node, is_nested: bool) -> tuple[Property, bool]:
        """Returns the property with its rules on single rows added, and whether one of them makes it unique."""
        is_unique = False
        for rule, label in _labelled_rules(node, column.name):
            with self.unenforced.unless_allowed(label):
                if is_nested and optional_text(rule, "type") == "sql":
                    cannot_enforce(rule, "SQL on a nested property", _NESTED_FIX)
                if not (rule := self._rule_with_metric(rule, label, column.name)):
                    continue
                metric, threshold = _read_metric(rule, _PROPERTY_METRICS), read_threshold(rule)
                if not threshold.is_zero and is_nested:
                    cannot_enforce(rule, "a threshold on a nested property", _NESTED_FIX)
                elif not threshold.is_zero:
                    self.rules.append(_property_delivery_rule(rule, metric, threshold, column))
                elif metric == "duplicateValues":
                    is_unique = True
                else:
                    column = _with_row_rule(column, rule, metric)
        return column, is_unique

    def read_object_rules(self, schema_object: Node, property_names: list[str]) -> list[tuple[str, ...]]:
        """Returns the keys that the rules on the whole object make unique."""
        keys = []
        for rule, label in _labelled_rules(schema_object, self.table):
            with self.unenforced.unless_allowed(label):
                if not (rule := self._rule_with_metric(rule, label, None)):
                    continue
                metric, threshold = _read_metric(rule, _OBJECT_METRICS), read_threshold(rule)
                if metric == "rowCount":
                    self.rules.append(_counting_rule(rule, metric, metric, threshold, ()))
                    continue
                listed = _listed_properties(rule, property_names)
                key = listed or tuple(property_names)
                if threshold.is_zero:
                    keys.append(key)
                else:
                    measured = short_label(f"{metric} of {', '.join(listed) or 'whole rows'}")
                    self.rules.append(_counting_rule(rule, measured, metric, threshold, key))
        return keys

    def _rule_with_metric(self, rule: Node, label: str, column: str | None) -> Node | None:
        """Returns a rule that has a metric, as ODCS 3.1 spells it. It reads any other itself, and returns None."""
        rule_type = "library" if rule.child("metric") else optional_text(rule, "type")
        if rule_type == "custom":
            engine = short_label(text(rule.section("engine")))
            cannot_enforce(rule, f"a rule for the engine {quoted(engine)}", "write it as `type: sql`")
        if rule_type == "text":  # a description
            return None
        check_keys(rule)
        if rule_type == "sql":
            limits, is_negated = read_threshold(rule, allow_truth_values=True)
            query = read_query(rule.section("query"), self.table, column)
            columns = (column,) if column else ()
            self.rules.append(DeliveryRule(label, "sql", limits, is_negated, columns=columns, query=query))
        elif rule.child("metric") or rule.child("rule"):
            if has_threshold(rule := with_metric(rule)):
                return rule
            self.unenforced.note(f"{label}: it has no threshold")
        return None


def _labelled_rules(node: Node, subject: str) -> Iterator[tuple[Node, str]]:
    """Yields each rule with the words that name it in a record, such as `sql rule balances of payments`."""
    for position, rule in enumerate(items(node, "quality"), start=1):
        name = optional_text(rule, "name") or optional_text(rule, "id") or str(position)
        keys = ("type",) if optional_text(rule, "type") == "sql" else ("engine", "metric", "rule")
        kind = next(filter(None, (optional_text(rule, key) for key in keys)), "text")
        yield rule, f"{short_label(kind)} rule {short_label(name)} of {short_label(subject)}"


def _with_row_rule(column: Property, rule: Node, metric: str) -> Property:
    if metric != "invalidValues":  # nullValues and missingValues both require a value
        return replace(column, required=True, forbidden_values=column.forbidden_values + _missing_values(rule))
    values, pattern = _what_is_valid(rule)
    column = with_valid_values(column, values) if values else column
    return column if pattern is None else replace(column, patterns=(*column.patterns, pattern))


def with_valid_values(column: Property, values: list[Node]) -> Property:
    """Returns the property limited to these values. If it already has a list, a value must be in both."""
    allowed = _canonical_values(values, column)
    if column.valid_values is not None:
        allowed.intersection_update(column.valid_values)
    return replace(column, valid_values=tuple(sorted(allowed)))


def _read_metric(rule: Node, metrics: dict[str, tuple[str, ...]]) -> str:
    """Returns the rule's metric. Refuses one that belongs elsewhere, and an argument that it doesn't take."""
    metric = text(rule.section("metric"))
    if metric not in _PROPERTY_METRICS | _OBJECT_METRICS:
        cannot_enforce(rule, f"the metric {quoted(metric)}", suggestion(metric, metrics, "write it as `type: sql`"))
    if metric not in metrics:
        other_place = "the object" if metric in _OBJECT_METRICS else "a property"
        cannot_enforce(rule, f"the metric {metric} here", f"move the rule to the `quality` of {other_place}")
    for key, argument in rule.section("arguments").entries.items():
        if key not in metrics[metric]:
            cannot_enforce(argument, f"the argument {quoted(key)}", suggestion(key, metrics[metric], "remove it"))
    return metric


def _property_delivery_rule(rule: Node, metric: str, threshold: Threshold, column: Property) -> DeliveryRule:
    counting = _counting_rule(rule, short_label(f"{metric} of {column.name}"), metric, threshold, (column.name,))
    if metric == "missingValues":
        return replace(counting, values=_missing_values(rule))
    if metric == "invalidValues":
        values, pattern = _what_is_valid(rule)
        valid_values = tuple(sorted(_canonical_values(values, column))) if values else None
        return replace(counting, values=valid_values, pattern=pattern)
    return counting


def _counting_rule(rule: Node, label: str, metric: str, threshold: Threshold, columns: tuple[str, ...]) -> DeliveryRule:
    """Returns a rule that counts rows, as a number or as a percentage."""
    unit = optional_text(rule, "unit") or "rows"
    is_percent = _IS_PERCENT_BY_UNIT.get(unit.lower())
    if is_percent is None or (is_percent and metric == "rowCount"):
        fix = "use rows" if metric == "rowCount" else "use rows or percent"
        cannot_enforce(rule.section("unit"), f"{metric} in the unit {quoted(unit)}", fix)
    return DeliveryRule(label, metric, threshold.limits, threshold.is_negated, is_percent, columns)


def _listed_properties(rule: Node, property_names: list[str]) -> tuple[str, ...]:
    listed = []
    for node in items(rule.section("arguments"), "properties"):
        name = text(node)
        if name not in property_names:
            refuse(node, f"no property is named {quoted(name)}", suggestion(name, property_names))
        listed.append(name)
    return tuple(listed)


def _missing_values(rule: Node) -> tuple[str, ...]:
    """Returns the values that count as missing, besides null."""
    listed = items(rule.section("arguments"), "missingValues")
    return tuple(text(value) for value in listed if value.value is not None)


def _what_is_valid(rule: Node) -> tuple[list[Node], str | None]:
    """Returns the valid values and the pattern of an invalidValues rule, which needs at least one of the two."""
    arguments = rule.section("arguments")
    values, pattern = items(arguments, "validValues"), arguments.child("pattern")
    if not values and not pattern:
        refuse(rule, "invalidValues doesn't say what is valid", "add arguments: {validValues: [...]}")
    return values, read_pattern(pattern) if pattern else None


def _canonical_values(values: list[Node], column: Property) -> set[str]:
    return {canonical_value(text(value), column, value.place) for value in values if value.value is not None}
