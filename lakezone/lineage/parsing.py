"""Parses a product's SQL into a tree that keeps every argument of every function."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, ClassVar

from sqlglot import Dialect, exp
from sqlglot.errors import ParseError, TokenError
from sqlglot.parser import Parser
from sqlglot.tokenizer_core import Token, TokenType

from lakezone.core.problems import closest, quoted

from .columns import SqlError

_ENGINE_NAMES = {"duckdb": "DuckDB", "spark": "Spark"}
_FIRST_WORDS = ("SELECT", "WITH", "FROM", "(", "VALUES", "TABLE", "PIVOT", "UNPIVOT", "SUMMARIZE", "DESCRIBE", "DESC")
_QUERIES = (exp.Query, exp.Values, exp.Pivot, exp.Summarize, exp.Describe)
_NAME_TOKENS = (TokenType.VAR, TokenType.IDENTIFIER)
# The functions that take keywords among their arguments, as in EXTRACT(year FROM ordered).
_OWN_SYNTAX = ("CAST", "TRY_CAST", "EXTRACT", "TRIM", "SUBSTRING", "SUBSTR", "POSITION", "OVERLAY")
_FREE_WORDS = re.compile(
    r"current_\w+|session_user|localtime(stamp)?|alter|drop|force|grant|insert|install|lock|revoke|rollback|uncache"
)
_AFTER_MAP = (TokenType.L_PAREN, TokenType.L_BRACE, TokenType.LT)
_AFTER_LIST = (TokenType.FROM, TokenType.R_PAREN, TokenType.ORDER_BY, TokenType.HAVING, None)
_CANNOT_FOLLOW: dict[TokenType | None, tuple[TokenType | None, ...]] = {
    TokenType.SELECT: (TokenType.COMMA, TokenType.ALIAS, *_AFTER_LIST),
    TokenType.GROUP_BY: (TokenType.COMMA, *_AFTER_LIST),
    TokenType.FROM: (TokenType.FROM, TokenType.SELECT),
    TokenType.ALIAS: (TokenType.COMMA, TokenType.R_PAREN, None),
    TokenType.COMMA: (TokenType.COMMA, TokenType.ALIAS),
    TokenType.L_PAREN: (TokenType.COMMA,),
}
_ONE_SELECT = "write one SELECT over the dataset's inputs, with WITH for its steps"


@dataclass(frozen=True)
class ParsedQuery:
    tree: exp.Expr | None  # None if it is nested too deeply to parse. It is shared, so nothing may change it
    digest: str
    lost_names: frozenset[str] = frozenset()  # names that the text holds more often than the tree does


@lru_cache(maxsize=1024)
def parse_query(sql: str, engine: str) -> ParsedQuery:
    """Parses one SELECT in the engine's dialect, or raises SqlError."""
    tokens = _one_statement(_tokenize(sql, engine))
    telling = [token for token in tokens if token.token_type != TokenType.ALIAS]  # AS is optional
    words = [token.text if "STRING" in token.token_type.name else token.text.lower() for token in telling]
    kinds = ["STRING" in token.token_type.name for token in telling]
    digest = hashlib.sha256(ascii((words, kinds)).encode()).hexdigest()
    if tokens[0].token_type == TokenType.TABLE:  # TABLE orders is FROM orders, which both dialects parse
        tokens = Dialect.get_or_raise(engine).tokenize("SELECT * FROM") + tokens[1:]
    _free_keywords(tokens, engine)
    parser = _parser_class(engine)(dialect=engine)
    try:
        (tree,) = parser.parse(tokens, sql)
    except ParseError as error:
        if isinstance(error.__cause__, RecursionError):
            return ParsedQuery(None, digest)
        first = error.errors[0] if error.errors else {}
        raise _syntax_error(engine, first.get("line") or 1, first.get("highlight") or tokens[0].text) from None
    except (AttributeError, IndexError, TypeError, ValueError):  # sqlglot trips over some mistakes, such as {: 1}
        raise _syntax_error(engine, parser._prev.line, parser._prev.text) from None
    if not isinstance(tree, _QUERIES) or tree.find(exp.Into, exp.Insert, exp.Update, exp.Delete):
        raise SqlError(tokens[0].line, "is not a SELECT", _ONE_SELECT)
    _refuse_gaps(tokens, engine)
    return ParsedQuery(tree, digest, _lost_names(tokens, tree))


def line_of(node: exp.Expr) -> int:
    """Returns the line on which a part of the tree starts, or failing that, the part around it."""
    lines = [part.meta["line"] for part in node.walk() if "line" in part.meta]
    return min(lines) if lines else line_of(node.parent) if node.parent else 1


def function_name(node: exp.Expr | None) -> str:
    """Returns the name of the function that a node calls, in lower case, or "" if it calls none."""
    return node.name.lower() if isinstance(node, exp.Anonymous) else ""


@cache
def _parser_class(engine: str) -> type[Parser]:
    """Returns the dialect's parser, without what it knows of functions.

    That knowledge is for translating between dialects. It turns some columns into constants, drops some arguments, and
    refuses calls that the engines accept.
    """
    base: Any = Dialect.get_or_raise(engine).parser_class

    class _PlainCallParser(base):
        FUNCTIONS: ClassVar = {"COLUMNS": exp.Columns.from_arg_list} if engine == "duckdb" else {}
        FUNCTION_PARSERS: ClassVar = {
            name: parse for name, parse in base.FUNCTION_PARSERS.items() if name in _OWN_SYNTAX
        }

        def _parse_types(self, check_func: bool = False, *arguments: Any, **options: Any) -> Any:
            # Where a value may stand, struct(email) and text[1] are values, and not types.
            if check_func and self._next and self._next.token_type in (TokenType.L_PAREN, TokenType.L_BRACKET):
                return None
            return super()._parse_types(check_func, *arguments, **options)

        def _parse_bracket(self, this: exp.Expr | None = None) -> exp.Expr | None:
            # sqlglot would take list(email)[1] or a column called list for the start of ARRAY[1], and drop it.
            is_keyword = self._prev and self._prev.token_type == TokenType.ARRAY and not (this and this.text("table"))
            if this and this.name.upper() in self.ARRAY_CONSTRUCTORS and not is_keyword:
                this = exp.Paren(this=this) if self._match(TokenType.L_BRACKET, advance=False) else this
            return super()._parse_bracket(this)

    return _PlainCallParser


def _tokenize(sql: str, engine: str) -> list[Token]:
    tokenizer = Dialect.get_or_raise(engine).tokenizer()
    try:
        return tokenizer.tokenize(sql)
    except TokenError:
        end = tokenizer.tokens[-1].end + 1 if tokenizer.tokens else 0
        start = len(sql) - len(sql[end:].lstrip())
        line = sql.count("\n", 0, start) + 1
        raise SqlError(line, "has a quote or a comment that is never closed", "close it") from None


def _one_statement(tokens: list[Token]) -> list[Token]:
    """Returns the tokens without semicolons, if they are one statement that starts as a query does."""
    statement = [token for token in tokens if token.token_type != TokenType.SEMICOLON]
    if not statement:
        raise SqlError(1, "holds no SELECT", _ONE_SELECT)
    first = statement[0]
    if first.text.upper() not in _FIRST_WORDS:
        match = closest(first.text, ("SELECT", "WITH")) if first.token_type == TokenType.VAR else None
        fix = f"did you mean {match}?" if match else _ONE_SELECT
        raise SqlError(first.line, f"starts with {quoted(first.text)}, and must be one SELECT", fix)
    for token, following in pairwise(tokens):
        if token.token_type == TokenType.SEMICOLON != following.token_type and following is not first:
            raise SqlError(following.line, "has a second statement, and must be one SELECT", _ONE_SELECT)
    return statement


def _free_keywords(tokens: list[Token], engine: str) -> None:
    """Makes plain names of the words that sqlglot keeps for itself, and that a column may have in the engine."""
    for token, following in _with_next(tokens):
        word = token.text.lower()
        if "STRING" in token.token_type.name or token.token_type == TokenType.IDENTIFIER:
            continue
        is_free_in_duckdb = word in ("regexp", "rlike", "xor")
        is_free_in_spark = word == "window" and following not in _NAME_TOKENS  # WINDOW w AS (...) is a clause
        if _FREE_WORDS.fullmatch(word) or (is_free_in_spark if engine == "spark" else is_free_in_duckdb):
            token.token_type = TokenType.VAR
        elif (word, following) == ("interval", TokenType.L_BRACKET) or (word == "map" and following not in _AFTER_MAP):
            token.token_type = TokenType.IDENTIFIER


def _refuse_gaps(tokens: list[Token], engine: str) -> None:
    """Refuses a missing item or name, which sqlglot lets pass."""
    before = None
    for token, following in _with_next(tokens):
        kind = None if before in (TokenType.ALIAS, TokenType.DOT) else token.token_type  # there, any word is a name
        is_last_comma = kind == TokenType.COMMA and following in _AFTER_LIST
        if following in _CANNOT_FOLLOW.get(kind, ()) or (is_last_comma and engine == "spark"):  # DuckDB allows that
            raise _syntax_error(engine, token.line, token.text)
        before = token.token_type


def _with_next(tokens: list[Token]) -> Iterator[tuple[Token, TokenType | None]]:
    return zip(tokens, [*(token.token_type for token in tokens[1:]), None], strict=True)


def _syntax_error(engine: str, line: int, near: str) -> SqlError:
    fix = f"correct it, in {_ENGINE_NAMES[engine]}'s SQL: the mistake is there or just before"
    return SqlError(line, f"has a syntax error near {quoted(near)}", fix)


def _lost_names(tokens: list[Token], tree: exp.Expr) -> frozenset[str]:
    """Returns the names that follow a bracket, a comma or an operator in the text, and that the parser left out."""
    written = Counter(
        token.text.lower()
        for before, token, after in zip(tokens, tokens[1:], [*tokens[2:], tokens[0]], strict=False)
        if token.token_type in _NAME_TOKENS and not re.search(r"\w", before.text) and after.text != "("
    )
    kept = Counter(node.name.lower() for node in tree.find_all(exp.Identifier, exp.Var))
    return frozenset(written - kept)
