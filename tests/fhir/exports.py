"""Views, resources and a dataset that takes bulk exports."""

import json

from lakezone.fhir.definition import read_definition
from lakezone.fhir.view import compile_view
from lakezone.processing.spec import ResourceView
from tests.processing.feed import Feed, column, contract

NAMES = contract(column("id", "string"), column("family", "string", max_length=8))


def columns(**paths):
    return {"column": [{"name": name, "path": path} for name, path in paths.items()]}


def definition(*select, resource="Patient", where=(), **more):
    return {"resource": resource, "select": list(select), "where": [{"path": path} for path in where], **more}


def compiled(data):
    return compile_view(read_definition(data).to_text())


def in_spec(data, key="id"):
    return ResourceView(read_definition(data).to_text(), key)


def names_view(path="family", where=("active",)):
    """A row for each name of an active patient."""
    return definition(columns(id="getResourceKey()"), {"forEach": "name", **columns(family=path)}, where=where)


def patient(id_, version, *families, **more):
    meta = {"lastUpdated": f"2026-01-{version:02}T00:00:00Z", "versionId": str(version)}
    names = [{"family": family} for family in families]
    return {"resourceType": "Patient", "id": id_, "meta": meta, "active": True, "name": names, **more}


def ndjson(*resources):
    return "".join(f"{item if isinstance(item, str) else json.dumps(item)}\n" for item in resources)


class Exports(Feed):
    def __init__(self, root, rules=NAMES, kind="transactional", view=None, **settings):
        view = view or in_spec(names_view(), None if kind == "master" else "id")
        super().__init__(root, rules, kind, view=view, **settings)

    def export(self, number, *resources, marker=None, **files):
        return self.deliver(number, marker=marker, Patient_ndjson=ndjson(*resources), **files).run()
