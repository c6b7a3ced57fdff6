"""Sums up the findings by the controls of a compliance framework."""

import re
from collections import Counter, defaultdict
from typing import Any

from lakezone.analysis.rules.controls import FRAMEWORKS, controls
from lakezone.analysis.rules.rule import Rule

from .check_report import CheckReport
from .output import count

EVIDENCE_ONLY = (
    "This is evidence about planned resources, not a certification. A control asks for more than these rules "
    "test, and controls that no rule supports are not listed."
)


def control_rows(report: CheckReport, framework: str) -> list[dict[str, Any]]:
    """Returns a row for each control that a rule supports, with its status, its open findings and its rules."""
    rules_by_control: defaultdict[str, list[Rule]] = defaultdict(list)
    for rule in report.rules:
        for control in controls(rule, framework):
            rules_by_control[control].append(rule)
    open_by_rule = Counter(finding.rule.id for finding in report.open)
    excused_rules = {finding.rule.id for finding in report.excused}

    rows = []
    for control in sorted(rules_by_control, key=_natural_order):
        rules = rules_by_control[control]
        open_count = sum(open_by_rule[rule.id] for rule in rules)
        if open_count:
            status = "findings"
        elif any(rule.id in excused_rules for rule in rules):
            status = "excused"
        elif any(_has_something_to_test(rule, report) for rule in rules):
            status = "no findings"
        else:
            status = "nothing to test"
        rule_ids = [rule.id for rule in rules]
        rows.append({"control": control, "status": status, "findings": open_count, "rules": rule_ids})
    return rows


def unmapped_findings(report: CheckReport, framework: str) -> list[dict[str, Any]]:
    """Returns the open findings whose rule supports none of the framework's controls, so that no row counts them."""
    return [
        {"rule": finding.rule.id, "scope": finding.scope, "message": finding.message}
        for finding in report.open
        if not controls(finding.rule, framework)
    ]


def control_table(report: CheckReport, framework: str) -> list[str]:
    """Returns the lines for a terminal: the table of controls, and then the findings."""
    rows = [("Control", "Result", "Rules")]
    for row in control_rows(report, framework):
        result = count(row["findings"], "finding") if row["findings"] else row["status"]
        rows.append((row["control"], result, ", ".join(row["rules"])))
    control_width = max(len(control) for control, _, _ in rows)
    result_width = max(len(result) for _, result, _ in rows)
    table = [f"{control:<{control_width}}  {result:<{result_width}}  {rules}" for control, result, rules in rows]
    return [FRAMEWORKS[framework], "", *table, "", EVIDENCE_ONLY, "", *report.text()]


def _has_something_to_test(rule: Rule, report: CheckReport) -> bool:
    """Whether the plan has a resource of the rule's kinds. A rule that names no kind applies to every plan."""
    kinds = list(rule.kinds)
    return not kinds or bool(report.graph.of(*kinds))


def _natural_order(control: str) -> str:
    """Pads the numbers in a control's id, so that SC-8 sorts before SC-12."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(6), control)
