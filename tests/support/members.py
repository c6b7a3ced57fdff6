"""A small health plan: members with a general copy, a list of opt-outs, a list of erasures, and a product."""

import shutil

import yaml

from lakezone.processing import spec
from tests.support.project import PLATFORM, REGISTRY, ZONE

CLAIMS = "zones/sales/integrations/claims.yaml"
CONSENT = "zones/sales/integrations/consent.yaml"
OUTREACH = "zones/sales/products/outreach.yaml"
APPROVER = "privacy@example.com"
COPIED = {"member_id": "pseudonym", "birth_date": "year", "zip": "zip3", "plan": "keep"}
OPT_OUTS = {"list": "consent/opt-outs", "key": "member_id"}
ERASURES = {"list": "consent/erasures", "key": "member_id"}


def column(name, kind="string", **settings):
    return {"name": name, "logicalType": kind, **settings}


MEMBER_COLUMNS = (
    column("member_id", primaryKey=True, classification="pii"),
    column("full_name", classification="pii"),
    column("birth_date", "date", classification="pii"),
    column("zip", classification="pii"),
    column("plan", logicalTypeOptions={"maxLength": 6}),
    column("visits", "integer"),
    column("weight", "number", physicalType="double"),
    column("is_active", "boolean"),
)
OPT_OUT_COLUMNS = (
    column("member_id", primaryKey=True),
    column("paused_from", "date"),
    column("paused_to", "timestamp"),
    column("ticket", "integer"),
)


def write_contract(project, name, columns, zone="sales", **settings):
    contract = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": name, "version": "1.0.0", "status": "active"}
    contract |= {"schema": [{"name": name, "properties": list(columns)}], **settings}
    return project.write(f"zones/{zone}/contracts/{name}.odcs.yaml", yaml.safe_dump(contract))


def table(name, **settings):
    return {"class": "sensitive", "contract": f"{name}.odcs.yaml", **settings}


def with_product(project, name, sql, inputs, file=OUTREACH, **settings):
    project.write(f"zones/{file.split('/')[1]}/transforms/{name}.sql", sql)
    dataset = {"class": "sensitive", "inputs": inputs, "sql": f"{name}.sql", **settings}
    return project.set(file, owner="outreach@example.com", datasets={name: dataset})


def set_members(project, **settings):
    return project.set(CLAIMS, datasets={"members": settings})


def with_members(project):
    """`outreach` has `calls`, from the sensitive table without the opt-outs, and `plans`, from the general copy."""
    for folder in ("integrations", "products", "workspaces"):
        shutil.rmtree(project.config / "zones/sales" / folder)
    project.set(PLATFORM, processing={"image": "acme.azurecr.io/lakezone:1.0", "registry_id": REGISTRY})
    project.set(ZONE, general_readers=None)
    write_contract(project, "members", MEMBER_COLUMNS)
    write_contract(project, "opt-outs", OPT_OUT_COLUMNS)
    write_contract(project, "erasures", [column("person", primaryKey=True)])
    copy = {"approved_by": APPROVER, "columns": COPIED, "suppress": dict(OPT_OUTS)}
    project.set(
        CLAIMS,
        owner="claims@example.com",
        enriched={
            "general": {"readers": ["analysts", "product:outreach"]},
            "sensitive": {"readers": "product:outreach"},
        },
        datasets={"members": table("members", general_copy=copy, erase=dict(ERASURES))},
    )
    project.set(
        CONSENT,
        owner="consent@example.com",
        enriched={"sensitive": {"readers": ["integration:claims", "product:outreach"]}},
        datasets={"opt-outs": table("opt-outs"), "erasures": table("erasures")},
    )
    with_product(project, "calls", "select full_name, plan from m", {"m": "claims/members"}, suppress=dict(OPT_OUTS))
    return with_product(project, "plans", "select * from c", {"c": "claims/members:general"}, **{"class": "general"})


def jobs_of(project, stack="dev"):
    return {job.owner.name: job for zone in project.estate(stack).zones for job in zone.jobs}


def datasets_in(job):
    """Returns the datasets of a job's spec by name, in the job's order."""
    return {dataset.name: dataset for dataset in spec.decode(job.spec).datasets}
