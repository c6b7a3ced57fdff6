"""Works out general copies, suppressions and erasures, for a job's spec and for the rules."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from graphlib import TopologicalSorter

from lakezone.config.attachments import Attachments
from lakezone.config.list_checks import filtered_inputs
from lakezone.config.people_lists import PeopleListUse
from lakezone.config.personal_data import EraseConfig
from lakezone.config.platform import PlatformConfig
from lakezone.core.layers import Layer, dataset_folder
from lakezone.core.naming import Names
from lakezone.core.privacy_facts import ErasureFacts, GeneralCopyFacts, ListUseFacts
from lakezone.processing import spec

from .copied_columns import copied_columns, last_excused_day
from .erasure_reach import ErasureReach
from .ingestion import DatasetModel
from .lake_urls import folder_url
from .owners import OwnerModel
from .secret_keys import erasure_key_url, pseudonym_key_url

_UNTOUCHED_LAYERS: tuple[Layer, ...] = ("raw", "inbox", "stream")

# A dataset's kind of owner, its zone, its owner and its name. An integration and a product may have the same name.
_DatasetKey = tuple[str, str, str, str]


class PrivacyModel:
    """Every use of a list in the environment, by the dataset that makes it and by the list."""

    def __init__(self, platform: PlatformConfig, names: Mapping[str, Names], attachments: Attachments) -> None:
        self._platform, self._names, self._attachments = platform, names, attachments
        self._uses_by: defaultdict[_DatasetKey, list[PeopleListUse]] = defaultdict(list)
        self._uses_of: defaultdict[_DatasetKey, list[PeopleListUse]] = defaultdict(list)
        for use in attachments.list_uses:
            self._uses_by["product" if use.user.is_product else "integration", *use.user.key].append(use)
            self._uses_of["integration", *use.people.key].append(use)
        self._reach = ErasureReach(platform)

    def uses_by(self, owner: OwnerModel, dataset: str) -> list[PeopleListUse]:
        return self._uses_by[owner.kind, owner.zone, owner.name, dataset]

    def uses_of(self, owner: OwnerModel, dataset: str) -> list[PeopleListUse]:
        """Returns the uses of a dataset as a list."""
        return self._uses_of[owner.kind, owner.zone, owner.name, dataset]

    def lists_first(self, owner: OwnerModel) -> list[DatasetModel]:
        """Returns an integration's datasets, each after those of its own that it uses as lists."""
        datasets = {dataset.name: dataset for dataset in owner.datasets}
        itself = (owner.kind, owner.zone, owner.name)
        own_lists = {
            name: [use.people.name for use in self.uses_by(owner, name) if use.people.belongs_to(*itself)]
            for name in datasets
        }
        return [datasets[name] for name in TopologicalSorter(own_lists).static_order()]

    def general_copy(
        self, owner: OwnerModel, dataset: DatasetModel, types: Mapping[str, str]
    ) -> tuple[spec.GeneralCopy | None, GeneralCopyFacts | None]:
        """Returns a dataset's copy for its job, and for the rules. The job gets none if every column is withheld."""
        if not (config := dataset.config.general_copy):
            return None, None
        key = (owner.zone, owner.name, dataset.name)
        uses = [use for use in self.uses_by(owner, dataset.name) if not use.erases]
        facts = GeneralCopyFacts(
            approved_by=config.approved_by,
            columns=copied_columns(self._platform, "/".join(key), config, self._attachments.contracts[key], types),
            suppress=[_use_facts(use) for use in uses],
        )
        key_url = pseudonym_key_url(self._platform, self._names, owner.zone, owner.name)
        copy = spec.GeneralCopy(
            url=folder_url(self._names[owner.zone], "enriched", dataset_folder(owner.name, "general", dataset.name)),
            columns=tuple((column.name, column.treatment) for column in facts.written_columns),
            key_url=key_url if config.has_pseudonyms else None,
            small_zip_areas=tuple(config.small_zip_areas),
            suppress=tuple(self._use_spec(use, use.config.key) for use in uses),
            excused_until=tuple(
                (column.name, last_excused_day(self._platform, "/".join(key), column.name))
                for column in facts.written_columns
                if column.needs_an_exception
            ),
        )
        return copy if copy.columns else None, facts

    def erasure(self, owner: OwnerModel, dataset: str) -> tuple[spec.Erasure | None, ErasureFacts | None]:
        """Returns a dataset's erasure for its job, and for the rules."""
        use = next((use for use in self.uses_by(owner, dataset) if use.erases), None)
        if not use or not isinstance(config := use.config, EraseConfig):
            return None, None
        zones = self._platform.zones
        products = self._reach.products_of(use.user.id)
        places = [product.split("/") for product in products]
        accounts = [
            zones[owner.zone].accounts.for_kind("raw"),  # which holds the error layer
            *(zones[zone].accounts.for_kind("refined") for zone in {owner.zone, *(zone for zone, _, _ in places)}),
        ]
        kept_days = {owned.layer: owned.delete_after_days for owned in owner.layers}
        erasure = spec.Erasure(
            people=self._use_spec(use, config.key),
            key_url=erasure_key_url(self._platform, self._names, owner.zone, owner.name),
            within_hours=config.within // 60,
            reset=config.reset,
            products=tuple(products),
            has_warehouse_tables=any(zones[zone].products[by].datasets[name].warehouse for zone, by, name in places),
            untouched_layers=tuple((layer, kept_days[layer]) for layer in _UNTOUCHED_LAYERS if layer in kept_days),
            soft_delete_days=max(account.soft_delete_days for account in accounts),
        )
        return erasure, ErasureFacts(people=_use_facts(use), within_hours=erasure.within_hours, products=products)

    def suppressions(self, owner: OwnerModel, dataset: str, alias: str) -> tuple[spec.ListUse, ...]:
        """Returns the lists that filter one input of a product's dataset."""
        filters = ((use, self._filtered_inputs(use).get(alias)) for use in self.uses_by(owner, dataset))
        return tuple(self._use_spec(use, key) for use, key in filters if key)

    def suppression_facts(self, owner: OwnerModel, dataset: str) -> list[ListUseFacts]:
        return [_use_facts(use, self._filtered_inputs(use)) for use in self.uses_by(owner, dataset)]

    def _filtered_inputs(self, use: PeopleListUse) -> dict[str, str]:
        return filtered_inputs(use, self._attachments.lineage[use.user.key])

    def _use_spec(self, use: PeopleListUse, key: str) -> spec.ListUse:
        people, period = use.people, use.unless_between
        return spec.ListUse(
            name=f"{people.owner}/{people.name}",
            url=folder_url(self._names[people.zone], "enriched", people.folder),
            list_key=use.list_key.name,
            key=key,
            match=use.config.match,
            max_age_seconds=use.max_age_seconds,
            unless_between=(period[0], period[1]) if period else None,
        )


def _use_facts(use: PeopleListUse, inputs: Iterable[str] = ()) -> ListUseFacts:
    zone, owner, dataset = use.people.key
    return ListUseFacts(
        zone=zone,
        owner=owner,
        dataset=dataset,
        data_class=use.people.data_class,
        key=use.config.key,
        inputs=list(inputs),
    )
