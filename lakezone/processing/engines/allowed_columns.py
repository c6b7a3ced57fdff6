"""The columns that the result of a product's SQL may have."""

from collections.abc import Iterable
from dataclasses import dataclass

from lakezone.processing.errors import HoldError


@dataclass(frozen=True)
class AllowedColumns:
    names: tuple[str, ...]  # in lower case
    unnamed: int = 0  # how many more it may have: expressions with no alias, which the engine names

    def check(self, columns: Iterable[str]) -> None:
        others = [name for name in columns if name.lower() not in self.names]
        if len(others) > self.unnamed:
            raise refusal(others)


def refusal(columns: Iterable[str]) -> HoldError:
    return HoldError(
        f"The dataset is general, and its SQL gives {', '.join(map(repr, columns))}, which may hold personal data. "
        "Leave that out of the SQL, or name it under `deidentified.columns` with a reason."
    )
