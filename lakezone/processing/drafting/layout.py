"""What must be known of a file before its reader can give the rows: its columns' names, and its settings."""

from dataclasses import dataclass, field

from lakezone.contracts.contract import JSON_KINDS, Contract, FileFormat, Property


@dataclass(frozen=True)
class Hints:
    """What the user has said about the sample, where the file can't."""

    encoding: str | None = None
    sheet: str | None = None
    has_header: bool | None = None
    rows_at: str | None = None


@dataclass(frozen=True)
class SampleColumn:
    """A column of the sample."""

    source: str  # its name in the file
    kind: str | None = None  # a Property's kind, or `number`, if the file itself says. None: only its values do
    physical_type: str | None = None
    inner_names: frozenset[str] = frozenset()  # the keys at any depth inside its values. They never reach the draft


@dataclass(frozen=True)
class Layout:
    """The columns of a file, and the ways in which it may be written, the likeliest first."""

    columns: list[SampleColumn]
    file_formats: list[FileFormat]
    has_local_numbers: bool = False  # whether its numbers may be written with other marks than JSON's
    notes: list[str] = field(default_factory=list)  # what the user should check

    def probe(self, file_format: FileFormat) -> Contract:
        """Returns a contract that takes every value as text."""
        properties = (
            Property(column.source, column.source, column.kind if column.kind in JSON_KINDS else "string")
            for column in self.columns
        )
        return Contract("", "", tuple(properties), file_format=file_format)
