"""The keys for what is done with data once it is in the lake."""

# ruff: noqa: RUF012  # pydantic copies each default

from typing import Annotated

from pydantic import Field

from lakezone.core.privacy_facts import COPY_SUFFIX

from .personal_data import DATASET_REFERENCE, Alias, ProductSuppressions
from .section import Section
from .source_values import DataClassValue, FileName, minutes
from .table_values import Engine
from .validators import MAY_BE_BLANK, matching, resource_id, whole_number
from .values import Email, Flag, Text

InputName = Annotated[
    str,
    matching(
        f"{DATASET_REFERENCE}({COPY_SUFFIX})?",
        "a dataset",
        f"write <owner>/<dataset>, or <zone>/<owner>/<dataset>, with {COPY_SUFFIX} after it for its general copy",
    ),
]
Image = Annotated[
    str,
    matching(
        r"[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+(:[0-9]+)?/[a-z0-9._/-]+(:\w[\w.-]*|@sha256:[0-9a-f]{64})",
        "an image with its registry and its tag",
        "write it as acme.azurecr.io/lakezone:1.0",
    ),
]
RegistryId = Annotated[str, resource_id("/providers/Microsoft.ContainerRegistry/registries/<name>")]


class ProcessingConfig(Section):
    """The settings that all jobs share."""

    image: Image | None = None
    """The container image that the jobs run. Build it from the folder that `lakezone image` writes."""
    registry_id: RegistryId | None = None
    """The id of the Azure Container Registry that holds the image. An image on `azurecr.io` requires it."""
    cpus: Annotated[int, whole_number(1, 4)] = 2
    """The number of CPUs for each job, from 1 to 4. Each CPU comes with 2 GiB of memory."""
    sweep: Annotated[int, minutes(15, 12 * 60)] = Field(default="1h", validate_default=True)  # pyright: ignore[reportAssignmentType]
    """How often jobs run to pick up work that no storage event started, from `15m` to `12h`."""


class DeidentifiedConfig(Section):
    """A statement that a dataset holds no personal data, although one of its inputs does."""

    reason: Text = Field(examples=["counts per region only"])
    """Why the dataset holds no personal data."""
    approved_by: Email = Field(examples=["privacy@example.com"])
    """The e-mail address of the person who confirms that the dataset holds no personal data."""
    columns: Annotated[dict[Text, Text], MAY_BE_BLANK] = {}
    """Maps each output column that is made from personal data, other than by a count, to why it holds none."""


class ProductDatasetConfig(Section):
    """A dataset that a product makes with SQL."""

    data_class: DataClassValue = Field(alias="class", examples=["sensitive"])
    """The dataset's class, which decides its folder: `sensitive` for personal data, or else `general`."""
    deidentified: DeidentifiedConfig | None = None
    """States that the dataset holds no personal data. A `general` dataset with a `sensitive` input needs it."""
    inputs: Annotated[dict[Alias, InputName], MAY_BE_BLANK] = {}
    """Required. It maps each table name in the SQL to `[<zone>/]<owner>/<dataset>`. Add `:general` for its copy."""
    suppress: ProductSuppressions = []
    """One list of people, or several, whose rows the SQL does not see."""
    sql: FileName = Field(examples=["by_region.sql"])
    """The file in the zone's `transforms/` folder that holds the dataset's SELECT statement."""
    engine: Engine = "duckdb"
    """The engine that runs the SQL: `duckdb`, or `spark` for data that is too large for one machine."""
    warehouse: Flag = False
    """Set it to `true` to also load the dataset into the table `<product>.<dataset>` of the zone's SQL pool."""

    @property
    def is_staged(self) -> bool:
        """Whether a service outside the job reads or writes it, through the product's staging container."""
        return self.warehouse or self.engine == "spark"
