"""Rewrites a quality rule of ODCS 3.0, such as `rule: duplicateCount`, as later versions spell it."""

from lakezone.core.problems import quoted, suggestion
from lakezone.core.yaml_tree import Node

from .nodes import text
from .thresholds import OPERATORS, read_threshold
from .unenforced import cannot_enforce

_METRICS = {
    **dict.fromkeys(
        ("duplicatecount", "duplicatevalues", "duplicatecheck", "unique", "uniquecheck"), "duplicateValues"
    ),
    **dict.fromkeys(("nullcheck", "nullcount", "nullvalues", "notnull"), "nullValues"),
    **dict.fromkeys(("missingcount", "missingvalues"), "missingValues"),
    **dict.fromkeys(("validvalues", "invalidvalues", "invalidcount"), "invalidValues"),
    **dict.fromkeys(("rowcount", "countcheck"), "rowCount"),
}
# These may be read as counting the rows that pass. Only a threshold that limits the count from above is clear.
_NAMED_FOR_GOOD_ROWS = ("validvalues", "notnull", "unique")
_ARGUMENTS = ("validValues", "missingValues", "pattern", "properties")  # 3.0 has them beside the rule's name
_OTHER_KEYS = (
    *("type", "metric", "rule", "arguments", "query", "unit", "id", "name", "description", "dimension", "method"),
    *("severity", "businessImpact", "schedule", "scheduler", "tags", "authoritativeDefinitions", "customProperties"),
)


def check_keys(rule: Node) -> None:
    """Refuses a key that would be skipped. The schema of 3.0 allows any."""
    known = (*_OTHER_KEYS, *OPERATORS, *(() if rule.child("metric") or rule.child("query") else _ARGUMENTS))
    for key, value in rule.entries.items():
        if key not in known:
            cannot_enforce(value, f"{quoted(key)} in a rule", suggestion(key, known, "remove it"))


def with_metric(rule: Node) -> Node:
    """Returns a rule that has a `rule` with its `metric` and `arguments`. With no threshold, it allows no bad row."""
    if rule.child("metric"):
        return rule
    written = text(rule.section("rule"))
    name = written.lower().replace("_", "")
    if name not in _METRICS:
        cannot_enforce(rule, f"the rule {quoted(written)}", "write it as a metric, or as `type: sql`")
    arguments = rule.section("arguments").entries | {key: rule.entries[key] for key in _ARGUMENTS if rule.child(key)}
    rule = rule.replacing("metric", Node(_METRICS[name], rule.place))
    rule = rule.replacing("arguments", Node(arguments, rule.place))
    if not has_threshold(rule):
        return rule if _METRICS[name] == "rowCount" else rule.replacing("mustBe", Node("0", rule.place))
    if name in _NAMED_FOR_GOOD_ROWS and not read_threshold(rule).is_upper_limit:
        cannot_enforce(rule, f"this threshold on {written}", "limit the bad rows, as `mustBeLessThan: 5` does")
    return rule


def has_threshold(rule: Node) -> bool:
    return any(map(rule.child, OPERATORS))
