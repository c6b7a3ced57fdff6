"""The facts about a dataset's general copy, and about the lists of people that it is filtered by."""

# ruff: noqa: RUF012  # pydantic copies each default

from typing import Literal

from .layers import DataClass
from .records import Record, stored_as

COPY_SUFFIX = ":general"  # after a dataset's name, it names that dataset's general copy
# The rule on the columns of a general copy. The job's spec follows it too, with the same exceptions.
COPIED_COLUMNS_RULE = "copied-columns"
# Of the secret that holds a pseudonym or erasure key. A version that someone writes by hand lacks it.
KEY_CONTENT_TYPE = "lakezone key"

TreatmentName = Literal["keep", "pseudonym", "year", "age", "zip3"]
# How narrowly a contract limits a column's values. Categories are a few listed words. Codes are short text, or listed
# values that are many or have digits. A fraction is a decimal with a few places.
ValueLimit = Literal["boolean", "categories", "small_number", "codes", "fraction"]


class ListUseFacts(Record):
    """A list of people, and the column in which they are looked for."""

    zone: str
    owner: str
    dataset: str
    data_class: DataClass = stored_as("class")
    key: str
    inputs: list[str] = []  # of a product's dataset: those that are filtered, by their names in the SQL

    @property
    def dataset_id(self) -> str:
        return f"{self.zone}/{self.owner}/{self.dataset}"


class ErasureFacts(Record):
    """Whom a dataset erases, and how soon its products follow."""

    people: ListUseFacts
    within_hours: int = stored_as("withinHours")
    products: list[str]  # the ids of all that is made from the dataset or its copy


class CopiedColumnFacts(Record):
    """A column that is listed for a general copy."""

    name: str
    treatment: TreatmentName
    type: str  # in the copy
    # What the contract says of the column that it is made from.
    source_kind: str | None = stored_as("sourceKind", default=None)  # None if the contract lacks it
    personal: bool
    is_in_a_key: bool = stored_as("inAKey")
    is_free_text: bool = stored_as("freeText")
    value_limit: ValueLimit | None = stored_as("valueLimit", default=None)
    text_format: str | None = stored_as("textFormat", default=None)  # such as date or email
    is_labelled_not_personal: bool = stored_as("labelledNotPersonal", default=False)
    is_withheld: bool = stored_as("withheld")  # it needs an exception and has none, so the job does not copy it

    @property
    def needs_an_exception(self) -> bool:
        return self.source_kind is None or (self.personal and self.treatment == "keep")

    @property
    def passes_on_personal_data(self) -> bool:
        """Whether an exception lets it into the copy as it is, although it is personal or may be."""
        return self.needs_an_exception and self.treatment == "keep" and not self.is_withheld


class GeneralCopyFacts(Record):
    """A second table of a sensitive dataset, in the general folder."""

    approved_by: str = stored_as("approvedBy")
    columns: list[CopiedColumnFacts]
    suppress: list[ListUseFacts]

    @property
    def written_columns(self) -> list[CopiedColumnFacts]:
        return [column for column in self.columns if not column.is_withheld]
