"""Builds the one query that casts and checks all the rows of a file.

Columns are named by the index of their property, so that no name from a contract can clash. The first property is
`v0` as a reader gives it, `s0` once spaces and null values are taken out, and `t0` once it is cast to its type.
"""

from dataclasses import replace

from lakezone.contracts.contract import NUMBER_KINDS, Contract, FileFormat, Property, null_values_of, sql_type
from lakezone.processing.database import list_sql, literal
from lakezone.processing.readers.rows import FileRows
from lakezone.processing.spec import Changes

from .casts import cast_sql, unparsed_cast_sql
from .changes import columns_of_a_delete, is_delete_sql
from .nested import nested_rules
from .numbers import null_numbers
from .rules import RowRule, property_rules

REASON_SEPARATOR = "\x1f"


def validation_query(contract: Contract, rows: FileRows, changes: Changes | None) -> str:
    """Wraps a reader's query in one that gives `reasons`, which is null for a good row, and then t0, t1 and so on."""
    file_format = contract.file_format
    texts: list[str] = []
    casts: list[str] = []
    rules: list[RowRule] = []
    for index, column in enumerate(contract.properties):
        column_rules = _column_rules(index, contract, changes)
        if index in rows.needing_no_parsing:
            texts.append(f"v{index} AS s{index}")
            casts.append(f"{unparsed_cast_sql(f's{index}', column)} AS t{index}")
            rules += (rule._replace(causes=()) for rule in column_rules)  # a cause is about how a text is written
            continue
        is_typed = index in rows.typed_in_file
        texts.append(f"{_cleaned_text_sql(f'v{index}', column, file_format, is_typed)} AS s{index}")
        casts.append(f"{cast_sql(f's{index}', column, file_format, is_typed)} AS t{index}")
        rules += column_rules
    cleaned_rows = f"SELECT fault, {', '.join(texts)} FROM ({rows.query})"
    typed_rows = f"SELECT *, {', '.join(casts)} FROM ({cleaned_rows})"
    typed_columns = ", ".join(f"t{index}" for index in range(len(contract.properties)))
    return f"SELECT {_reasons_sql(rules)} AS reasons, {typed_columns} FROM ({typed_rows})"


def is_checked_delete_sql(contract: Contract, changes: Changes | None) -> str:
    """Returns the condition on t0, t1 and so on that is true for a row that deletes its key."""
    typed = {column.name: (f"t{index}", sql_type(column)) for index, column in enumerate(contract.properties)}
    return is_delete_sql(changes, typed.__getitem__)


def _column_rules(index: int, contract: Contract, changes: Changes | None) -> list[RowRule]:
    """Returns a property's rules. A row that deletes its key must meet only those of the columns that say so."""
    column = contract.properties[index]
    is_order = changes is not None and column.name == changes.order_by
    column = replace(column, required=column.required or is_order)
    rules = list(property_rules(f"s{index}", f"t{index}", column, contract.file_format))
    rules += nested_rules(f"t{index}", column, contract.file_format)
    if not (changes and changes.deleted_when) or column.name in columns_of_a_delete(contract, changes):
        return rules
    is_exempt = is_checked_delete_sql(contract, changes)
    if is_order:  # a delete need not say when it happened, but what it does say must be right
        is_exempt += f" AND s{index} IS NULL"
    return [rule._replace(is_broken=f"({rule.is_broken}) AND NOT ({is_exempt})") for rule in rules]


def _cleaned_text_sql(text: str, column: Property, file_format: FileFormat, is_typed_in_file: bool) -> str:
    """Turns the contract's null values into null, and trims the spaces around any value but a string."""
    if column.kind != "string":
        may_be_padded = f"{text} < '!' OR suffix({text}, ' ')"  # a space sorts just before '!'
        text = f"CASE WHEN {may_be_padded} THEN nullif(trim({text}, ' '), '') ELSE {text} END"
    null_values = null_values_of(column, file_format)
    if not null_values:
        return text
    is_a_value = f"{text} NOT IN {list_sql(null_values)}"
    if column.kind in NUMBER_KINDS and (numbers := null_numbers(null_values, file_format)):
        # A file with types of its own has no one spelling of -999, so such a null value is compared as a number.
        typed = ", ".join(cast_sql(literal(number), column, file_format, True) for number in numbers)
        value = cast_sql(text, column, file_format, is_typed_in_file)
        is_a_value += f" AND list_contains([{typed}], {value}) IS NOT TRUE"
    return f"CASE WHEN {is_a_value} THEN {text} END"


def _reasons_sql(rules: list[RowRule]) -> str:
    """Gives the reader's fault for a row if it has one, or else the reason of every rule that the row breaks."""
    if_any_broken = ""
    if rules:  # few rows are bad, so only those have their reasons put together
        is_any_broken = " OR ".join(f"({rule.is_broken})" for rule in rules)
        reasons = ", ".join(f"CASE WHEN {rule.is_broken} THEN {_reason_sql(rule)} END" for rule in rules)
        if_any_broken = f"WHEN {is_any_broken} THEN concat_ws('{REASON_SEPARATOR}', {reasons})"
    return f"CASE WHEN fault IS NOT NULL THEN fault {if_any_broken} END"


def _reason_sql(rule: RowRule) -> str:
    causes = " ".join(f"WHEN {condition} THEN {literal(reason)}" for condition, reason in rule.causes)
    return f"CASE {causes} ELSE {literal(rule.reason)} END" if causes else literal(rule.reason)
