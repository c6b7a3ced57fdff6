"""Names from the config's templates reach every resource, and one that can't work is a config error."""

import re

import pytest
import yaml

from lakezone.analysis.diff.compare import compare
from lakezone.config.placeholders import ZERO_ID
from lakezone.config.schema import name_kinds
from lakezone.model.planned_names import planned_names
from tests.support.company import as_the_company
from tests.support.project import (
    DEV,
    HUB_SUBSCRIPTION,
    OTHER_SUBSCRIPTION,
    PLATFORM,
    PROD,
    REVENUE,
    ROOT,
    SUBSCRIPTION,
    ZONE,
    Project,
)
from tests.support.snapshots import snapshot_of

CAF = yaml.safe_load(re.search(r"```yaml\n(.*?)```", (ROOT / "docs/naming.md").read_text(), re.DOTALL)[1])["naming"]


def names_in(plan, kind):
    found = (resource.value(kind.inputs[resource.kind]) for resource in plan.graph.of(*kind.inputs))
    return sorted(name.rpartition("/")[2] for name in found if name)  # a budget's name ends its id


def only_problem(project, stack="dev"):
    (problem,) = project.problems(stack)
    return problem


@pytest.mark.slow
def test_the_documented_templates_name_everything_and_each_name_was_checked(tmp_path, plans):
    project = Project(tmp_path).fill_placeholders().with_everything().set(PLATFORM, naming=CAF, alerts="a@example.com")
    project.set(ZONE, budget=2000)
    project.set("zones/sales/products/old.yaml", owner="a@example.com", retired=True, curated={"delete_after_days": 9})
    plan = project.plan("prod")
    checked = {(planned.name.kind, planned.name) for planned in planned_names(project.estate("prod"))}

    written = str([resource.inputs for resource in plan.resources]) + str(plan.stack_outputs)
    for kind in name_kinds():
        if not kind.inputs:
            continue
        assert names_in(plan, kind), kind.key
        for name in names_in(plan, kind):
            assert name.startswith(CAF[kind.key].replace("{prefix}", "acme").partition("{")[0])
            assert (kind, name) in checked
        for default in names_in(plans["everything"], kind):
            assert len(default) < 10 or default not in written, f"something still refers to {default}"


def test_each_field_has_its_documented_value(project):
    estate = project.set(PLATFORM, naming=CAF).estate()

    (zone,) = estate.zones
    groups = {group.display_name for group in estate.all_groups()}
    assert (estate.site.names.resource_group(), zone.site.names.resource_group()) == (
        "rg-shared-dev-weu",
        "rg-sales-dev-weu",
    )
    assert [account.name[:-6] for account in zone.accounts] == ["stsalesrawdev", "stsalesrefdev", "stsaleswspdev"]
    assert groups >= {
        "grp-acme-dev-shared-analysts",
        "grp-acme-dev-sales-browsers",
        "grp-acme-dev-sales-curated-general-readers",
        "grp-acme-dev-sales-crm-raw-sensitive-writers",
    }
    assert "id-product-churn-sales-dev" in {owner.identity.azure_name for owner in zone.owners if owner.identity}


def test_one_resources_name_comes_before_the_zones_template_which_comes_before_the_platforms(project):
    project.set(PLATFORM, naming={"storage_account": "p{account}{env}", "key_vault": "kv-platform-{env}"})
    project.set(ZONE, naming={"storage_account": "z{account}{env}"})
    project.set(DEV, zones={"sales": {"accounts": {"raw": {"name": "stsalesraw01"}}}})

    (zone,) = project.estate().zones

    assert [account.name for account in zone.accounts] == ["stsalesraw01", "zrefdev", "zwspdev"]
    assert zone.site.names.vault() == "kv-platform-dev"


@pytest.mark.parametrize(
    ("naming", "words"),
    [
        (
            {"storage_account": "st{prefix}{zone}{region}{account}{env}"},
            "'stacmesaleswesteuroperawdev', of 27 characters, and Azure takes 3 to 24 lower-case letters and digits",
        ),
        ({"storage_account": "st-{account}-{env}"}, "'st-raw-dev'"),
        ({"storage_account": "ST{account}{env}"}, "'STrawdev'"),
        ({"key_vault": "kv-Windows-{env}"}, "in which Azure reserves 'windows'"),
        ({"key_vault": "login{env}"}, "in which Azure reserves 'login'"),
        ({"key_vault": "1-{env}"}, "starting with a letter"),
        ({"private_endpoint": "p" * 50 + "-{purpose}"}, "take 6 characters off"),
        ({"group": "it's-{env}-{purpose}"}, "Azure takes 1 to 256"),
        ({"storage_account": "st{zone}{env}"}, "'stsalesdev', which the storage account for raw of zone sales has too"),
        ({"group": "{env}-{owner}-{layer}-{role}"}, "must be unique in the tenant"),
        ({"alert_rule": "alert-{zone}"}, "put one or more of these in it: {purpose}, {hash}"),
        ({"resource_group": "rg-{env}"}, "which the shared resource group has too"),
        ({"key_vault": "kv-{zone}"}, "in stack prod. The name must be unique in Azure"),
        ({"group": "{zone}-{purpose}"}, "in stack prod"),
        ({"key_vault": "kv-{owner}"}, "has '{owner}', which the name of this key vault can't use"),
        ({"key_vault": "kv-{enviroment}"}, "{env}"),
        ({"key_vault": "kv-${env}"}, "has a field that can't be read"),
        ({"key_vault": "kv-{env"}, "has a field that can't be read"),
        ({"key_vault": "kv-{env:0}"}, "has a field that can't be read"),
        ({"key_vault": {"zone": None}}, "put the template in quotes"),
        ({"keyvault": "kv"}, "did you mean 'key_vault'?"),
    ],
)
def test_a_template_that_cannot_work_is_one_error_at_its_line(project, naming, words):
    problem = only_problem(project.set(PLATFORM, naming=naming))

    assert words in problem
    assert re.match(rf"platform.yaml:\d+(:\d+)?: naming.{next(iter(naming))}", problem)


def test_a_fixed_name_in_a_zones_file_would_be_shared_by_its_stacks(project):
    project.set(ZONE, accounts={"raw": {"name": "stsalesraw01"}})

    assert re.match(r"zones/sales/zone.yaml.*accounts.raw.name: .*in stack prod", only_problem(project))
    assert project.set(PROD, zones={"sales": {"accounts": {"raw": {"name": "stsalesraw02"}}}}).problems() == []


def test_names_collide_whatever_their_case(project):
    project.set(DEV, defaults={"vault": {"name": "KV-Sales"}}).set(PROD, defaults={"vault": {"name": "kv-sales"}})

    assert "in stack prod" in only_problem(project)


def test_a_resource_groups_name_may_repeat_in_another_subscription(project):
    project.set(PLATFORM, naming={"resource_group": "rg-{zone}", "identity": "id-{purpose}"})

    assert project.replace("../Pulumi.prod.yaml", ZERO_ID, OTHER_SUBSCRIPTION).problems() == []
    project.replace("../Pulumi.prod.yaml", OTHER_SUBSCRIPTION, SUBSCRIPTION)
    assert any("naming.resource_group" in problem and "in stack prod" in problem for problem in project.problems())


def test_zones_whose_names_differ_only_in_what_is_left_out_collide(project):
    project.set(PLATFORM, naming={"storage_account": "st{zone}{account}{env}"})
    project.set("zones/sa-les/zone.yaml", network={"address_space": "10.77.0.0/22"})

    assert "of zone sa-les has too" in only_problem(project)


def test_the_jobs_of_another_stack_count(example):
    example.set(PLATFORM, naming={"container_apps_resource_group": "rg-jobs"})
    example.replace("../Pulumi.prod.yaml", ZERO_ID, SUBSCRIPTION)

    assert "in stack prod" in only_problem(example)


def test_a_group_that_azure_makes_cannot_have_the_name_of_the_zones_own(example):
    template = "rg-{zone}-{env}"
    example.set(PLATFORM, naming={"resource_group": template, "container_apps_resource_group": template})

    assert "make it differ from naming.resource_group" in only_problem(example)


def test_a_later_owner_whose_name_does_not_fit_is_refused(example):
    assert example.set(PLATFORM, naming={"job": "caj-{role}-{owner}-{env}"}).problems() == []

    for file in example.config.rglob("*.yaml"):
        file.write_text(file.read_text().replace("product:revenue", f"product:{'x' * 20}"))
    (example.config / REVENUE).rename(example.config / REVENUE.replace("revenue", "x" * 20))

    assert f"'caj-product-{'x' * 20}-dev', of 36 characters" in only_problem(example)


@pytest.mark.slow
def test_diff_stops_each_template_that_renames_something(example, example_snapshot):
    templates = {key: CAF[key] for key in ("identity", "group", "subnet", "network_interface", "job", "key_vault")}

    unsafe = compare(example_snapshot, snapshot_of(example.set(PLATFORM, naming=templates))).unsafe

    renamed = {change.id.split(":")[2] for change in unsafe if change.id.startswith("new-name:sales:")}
    assert renamed == templates.keys() - {"key_vault"}
    assert any(change.id.startswith("replaced:sales") and "keyvault:Vault" in change.what for change in unsafe)


@pytest.mark.slow
def test_diff_tells_one_renamed_account_from_a_zone_that_moves(example, example_snapshot):
    example.set(ZONE, accounts={"raw": {"name": "raw{env}"}})
    assert {change.id.split(":")[0] for change in compare(example_snapshot, snapshot_of(example)).unsafe} >= {
        "replaced"
    }

    example.set(PLATFORM, naming={"resource_group": CAF["resource_group"]})
    assert any(change.id.startswith("names:sales") for change in compare(example_snapshot, snapshot_of(example)).unsafe)


@pytest.mark.slow
def test_diff_passes_a_template_that_renames_nothing(example, example_snapshot):
    (vault,) = (vault.inputs["vaultName"] for vault in example_snapshot.graph.of("keyvault:Vault"))
    example.set(PLATFORM, naming={"purview_account": CAF["purview_account"]})
    example.set(DEV, defaults={"vault": {"name": vault}})

    diff = compare(example_snapshot, snapshot_of(example))

    assert diff.unsafe == []
    assert any("vault.name" in change for change in diff.changes)


@pytest.mark.parametrize(
    ("file", "keys", "words"),
    [
        ("platform.yaml", {"naming": {"container_apps_resource_group": "rg-{zone}-{env}"}}, "this stack creates"),
        (
            DEV,
            {"zones": {"finance": {"subscription_id": HUB_SUBSCRIPTION, "naming": {"resource_group": "hub"}}}},
            "hub,",
        ),
        (
            PROD,
            {"zones": {"finance": {"subscription_id": SUBSCRIPTION, "naming": {"resource_group": "RG-clinical-dev"}}}},
            "stack prod creates",
        ),
        (
            DEV,
            {"zones": {"finance": {"subscription_id": SUBSCRIPTION, "naming": {"resource_group": "rg-clinical-prod"}}}},
            "stack prod takes",
        ),
        (DEV, {"naming": {"sql_pool": "Master"}}, "no system database"),
    ],
)
def test_no_stack_creates_what_another_team_owns(project, file, keys, words):
    problems = as_the_company(project).set(file, **keys).problems()

    assert any(words in problem for problem in problems), problems
