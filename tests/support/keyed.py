"""A small project whose integrations have general copies, lists and erasures."""

import shutil

from lakezone.config.placeholders import ZERO_ID
from tests.support.project import HUB, PLATFORM, REGISTRY, RUNNER_ADDRESS, STACK_FILE, SUBSCRIPTION

CLAIMS = "zones/clinical/integrations/claims.yaml"
EMR = "zones/clinical/integrations/emr.yaml"
PRIVACY = "zones/clinical/integrations/privacy.yaml"
TRIALS = "zones/research/integrations/trials.yaml"
COSTS = "zones/clinical/products/costs.yaml"
CLINICAL, RESEARCH = "zones/clinical/zone.yaml", "zones/research/zone.yaml"
MEMBERS_CONTRACT = "zones/clinical/contracts/members.odcs.yaml"
WITH_HUB = {"hub": {"vnet_id": HUB, "create_reverse_peering": True}}

_HEAD = "apiVersion: v3.1.0\nkind: DataContract\nid: {0}\nversion: 1.0.0\nstatus: active\nschema:\n  - name: {0}\n"
_MEMBERS = """\
    properties:
      - {name: member_id, logicalType: string, primaryKey: true, classification: pii}
      - {name: payer_id, logicalType: string}
      - {name: birth_date, logicalType: date, classification: pii}
      - {name: zip, logicalType: string, classification: pii}
      - {name: plan, logicalType: string}
"""
_PEOPLE = """\
    properties:
      - {name: member_id, logicalType: string, primaryKey: true, classification: pii}
      - {name: other_id, logicalType: string}
      - {name: starts, logicalType: date}
      - {name: ends, logicalType: date}
"""


def members(project, file=CLAIMS, **keys):
    """Merges keys into an integration's dataset `members`."""
    return project.set(file, datasets={"members": keys})


def _add_zone(project, file, address_space):
    project.set(file, network={"address_space": address_space, "allowed_ips": [RUNNER_ADDRESS]})
    contracts = file.replace("zone.yaml", "contracts")
    project.write(f"{contracts}/members.odcs.yaml", _HEAD.format("members") + _MEMBERS)
    project.write(f"{contracts}/people.odcs.yaml", _HEAD.format("people") + _PEOPLE)


def _add_integration(project, file):
    copy = {"approved_by": "privacy@example.com", "columns": {"member_id": "pseudonym", "zip": "zip3"}}
    project.set(file, owner="team@example.com", inbox={"sensitive": {}})
    members(project, file, **{"class": "sensitive", "contract": "members.odcs.yaml", "general_copy": copy})


def as_an_insurer(project):
    """Zone clinical: claims and emr make pseudonyms, and claims erases the people on one of privacy's lists."""
    stack_file = project.config / STACK_FILE
    stack_file.write_text(stack_file.read_text().replace(ZERO_ID, SUBSCRIPTION))
    (project.root / "Pulumi.prod.yaml").unlink(missing_ok=True)
    shutil.rmtree(project.config)
    project.set(PLATFORM, prefix="acme", location="westeurope", alerts=["ops@example.com"])
    project.set(PLATFORM, principals={"analysts": {"type": "group"}})
    project.set(PLATFORM, processing={"image": "acme.azurecr.io/lakezone:1.0", "registry_id": REGISTRY})
    _add_zone(project, CLINICAL, "10.10.0.0/22")
    for file in (CLAIMS, EMR):
        _add_integration(project, file)
    people = {"class": "sensitive", "contract": "people.odcs.yaml", "kind": "master"}
    project.set(PRIVACY, owner="privacy@example.com", inbox={"sensitive": {}})
    project.set(PRIVACY, datasets={"erasures": dict(people), "opt-outs": dict(people), "spare": dict(people)})
    project.set(PRIVACY, enriched={"sensitive": {"readers": ["integration:claims"]}})
    project.set(CLAIMS, enriched={"general": {"readers": ["analysts"]}})
    return members(project, erase={"list": "privacy/erasures", "key": "member_id"})


def with_research(project):
    """Adds zone research, whose integration trials makes pseudonyms too."""
    _add_zone(project, RESEARCH, "10.20.0.0/22")
    _add_integration(project, TRIALS)
    return project


def share(project, *users, name="members", **keys):
    """Each user is written as <zone>/<name>."""
    return project.set(PLATFORM, pseudonym_keys={name: {"users": [f"integration:{user}" for user in users]} | keys})
