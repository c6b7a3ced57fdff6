"""Finds the files that jobs run, and checks the image that they need."""

import re
from collections.abc import Iterator

from lakezone.core.problems import Fault, KeyPath, quoted
from lakezone.core.resource_id import ResourceId

from .platform import PlatformConfig

SET_THE_IMAGE = "see `lakezone image`, and add `processing: {image: <registry>/lakezone:<tag>}` to platform.yaml"
_ATTACHING_KEYS = (
    ("integrations", "contract", "contracts"),
    ("integrations", "view", "contracts"),
    ("products", "sql", "transforms"),
)


def processing_faults(platform: PlatformConfig) -> Iterator[Fault]:
    """Checks that the jobs have an image that they can pull. Only a deployment needs one, and a plan does not."""
    image, registry_id = platform.processing.image, platform.processing.registry_id
    image_path = ("processing", "image")
    if not image:
        for path, _ in attached_files(platform):
            if path[-1] != "view":  # its contract says so
                message = "runs in a job, and processing.image is not set"
                yield Fault(path, message, SET_THE_IMAGE, related=(image_path,))
        return
    host = image.partition("/")[0].lower()
    if host.endswith(".azurecr.io") and not registry_id:
        fix = "add the id from `az acr show --name <registry> --query id`"
        yield Fault(("processing", "registry_id"), f"is required, so that jobs may pull from {host}", fix)
    elif registry_id and not _is_host_of_registry(host, registry_id):
        message = f"{quoted(image)} is not in the registry that registry_id names"
        yield Fault(image_path, message, "correct one of them")


def _is_host_of_registry(host: str, registry_id: str) -> bool:
    name = ResourceId(registry_id).name.lower()
    return re.fullmatch(rf"{re.escape(name)}(-\w+)?\.azurecr\.io", host) is not None


def attached_files(platform: PlatformConfig) -> Iterator[tuple[KeyPath, str]]:
    """Yields the key that names each contract, view and SQL file in use, and the file's path in the config folder."""
    for zone_name, zone in platform.zones.items():
        for section, key, folder in _ATTACHING_KEYS:
            for name, owner in getattr(zone, section).items():
                if owner.retired:
                    continue
                for dataset_name, dataset in owner.datasets.items():
                    if file := getattr(dataset, key):
                        path = ("zones", zone_name, section, name, "datasets", dataset_name, key)
                        yield path, f"zones/{zone_name}/{folder}/{file}"
