"""The rule of a Data Lake source."""

from collections.abc import Iterator

from lakezone.analysis.access.folders import ManagedFolder
from lakezone.analysis.access.model import AccessModel
from lakezone.analysis.extension import Analysis
from lakezone.analysis.rules.copies import dataset_copies
from lakezone.analysis.rules.own_controls import INFORMATION_FLOW
from lakezone.analysis.rules.rule import Violation, stack_rule
from lakezone.core.facts import IngestionFacts, SourceFacts
from lakezone.core.source_folders import SourceFolder, SourceFolderIndex

from . import FEATURE


@stack_rule(
    "own-lake-source",
    IngestionFacts.KIND,
    reason="A copy of the lake's own sensitive files in a general folder passes every check on de-identification.",
    fix="Set `class: sensitive`, or copy a general folder. To make general data of sensitive data, use a product.",
    own_controls=INFORMATION_FLOW,
)
def own_lake_source(access: AccessModel) -> Iterator[Violation]:
    """No general dataset is copied from one of this lake's own sensitive folders, or from a folder above one."""
    sensitive = SourceFolderIndex(
        (_as_source(folder), folder) for folder in access.data_folders.values() if folder.data_class == "sensitive"
    )
    for copy in dataset_copies(access.graph):
        if copy.dataset.data_class == "general" and (overlap := sensitive.overlap(copy.folder)):
            relation, folder = overlap
            yield copy.violation(f"it is general, and its path {copy.shown_path} {relation} this lake's {folder.label}")


def _as_source(folder: ManagedFolder) -> SourceFolder:
    """Returns one of the lake's folders as a Data Lake source would name it."""
    url = f"https://{folder.account_name}.dfs.core.windows.net"
    return FEATURE.copied_folder(SourceFacts(type=FEATURE.type, url=url, store=folder.container_name), folder.path)


ANALYSIS = Analysis(rules=(own_lake_source,))
