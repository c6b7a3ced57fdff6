"""Checks the regular expressions in a contract."""

import re
import warnings

from lakezone.core.problems import quoted
from lakezone.core.yaml_tree import Node

from .nodes import refuse, text
from .unenforced import cannot_enforce

_RE2_MAX_REPEATS = 1000
# A Unicode class, a character's code, an escape other than a backreference or one of Python's own, or a POSIX class.
_RE2_ESCAPE = r"\\[pP](\{\^?\w+\}|\w)|\\x\{[0-9a-fA-F]+\}|\\[^1-9uUZN]|\[:\w+:\]"
_CHARACTER_SET = r"\[[^\]\\]*\]"
# Lookaround and the other groups that RE2 lacks, any escape that is left, or a possessive quantifier.
_NOT_IN_RE2 = r"\(\?(<?[=!]|[>#(]|P=)|\\|[*+?}]\+"


def read_pattern(node: Node) -> str:
    """Returns a regular expression as it was written, if DuckDB can run it.

    DuckDB matches with RE2, which planning doesn't have. So this refuses what only Python would take, and then lets
    Python check the rest of the syntax.
    """
    pattern = text(node)
    without_escapes = re.sub(_RE2_ESCAPE, "x", pattern)
    without_sets = re.sub(_CHARACTER_SET, "x", without_escapes)
    if re.search(_NOT_IN_RE2, without_sets) or _most_repeats(without_sets) > _RE2_MAX_REPEATS:
        fix = r"use RE2's syntax: no lookaround, backreference or count above 1000, and \x{e9} for \u00e9"
        cannot_enforce(node, f"the pattern {quoted(pattern)}", fix)
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(without_escapes.replace("(?<", "(?P<"))  # Python has one way to name a group, and RE2 two
    except re.error as error:
        refuse(node, f"{quoted(pattern)} is no regular expression: {error.msg}", "correct it")
    return pattern


def _most_repeats(pattern: str) -> int:
    """Returns the greatest count in any quantifier such as {3} or {2,5}."""
    ranges = re.findall(r"\{(\d+),?(\d*)\}", pattern)
    return max((int(count) for counts in ranges for count in counts if count), default=0)
