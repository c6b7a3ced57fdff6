"""Parses FHIRPath with fhirpathpy's grammar. Its own `parse` recovers from errors, and would drop part of a path."""

import re
from typing import Any

from lakezone.core.problems import quoted

from .errors import ViewError

Node = Any  # of ANTLR's parse tree

_ESCAPES = {"f": "\f", "n": "\n", "r": "\r", "t": "\t"}


def parse(text: str) -> Node:
    from antlr4 import CommonTokenStream, InputStream
    from antlr4.error.ErrorListener import ErrorListener
    from fhirpathpy.parser.generated.FHIRPathLexer import FHIRPathLexer
    from fhirpathpy.parser.generated.FHIRPathParser import FHIRPathParser

    class Refusal(ErrorListener):
        def syntaxError(self, recognizer: Any, offendingSymbol: Any, line: int, column: int, msg: str, e: Any) -> None:
            rest = text.split("\n")[line - 1][column:]
            raise ViewError(f"is not valid FHIRPath at {quoted(rest) if rest else 'its end'}", "correct the path")

    lexer = FHIRPathLexer(InputStream(text))
    parser = FHIRPathParser(CommonTokenStream(lexer))
    for step in (lexer, parser):
        step.removeErrorListeners()
        step.addErrorListener(Refusal())
    return parser.entireExpression().expression()


def rule_of(node: Node) -> str:
    """Returns the grammar's name for a node, such as AndExpression."""
    return type(node).__name__.removesuffix("Context")


def unquoted(text: str) -> str:
    """Returns what a string or a name stands for, with or without quotes."""
    if text[0] not in "'`":
        return text

    def unescaped(match: re.Match[str]) -> str:
        return chr(int(match[1], 16)) if match[1] else _ESCAPES.get(match[2], match[2])

    units = re.sub(r"\\(?:u([0-9a-fA-F]{4})|(.))", unescaped, text[1:-1])
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # which joins the halves of an emoji
