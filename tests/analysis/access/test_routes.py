"""Indirect routes, and chains of them."""

import copy

import pytest

from lakezone.analysis.access.decide import decide, decide_directly, who_can
from lakezone.analysis.access.model import AccessModel
from lakezone.analysis.access.questions import find_principal, find_target
from lakezone.model.roles import FACTORY_CONTRIBUTOR
from lakezone.resource_types.container_apps import JOB
from lakezone.sources.event_hub.model import EVENT_SENDER
from tests.analysis.access.test_decide import ask, routes
from tests.support.graphs import ROLES, Edited
from tests.support.project import BY_REGION_SQL, CRM, REVENUE, ZONE
from tests.support.queries import of_kind, one

ORDERS = "sales:enriched/data/crm/sensitive"
PRODUCT = ("Owner", "sales/product/revenue")
CONTRIBUTOR = "b24988ac-6180-42a0-ab88-20f7382dd24c"
CLAIM = {"reason": "totals only", "approved_by": "privacy@example.com"}


def identity_of(plan, name):
    return plan.graph.by_urn[AccessModel(plan.graph).principals.owner_identities[name].key]


def grant(edited, role, scope, holder):
    inputs = {"roleDefinitionId": f"{ROLES}/{role}", "scope": scope.id}
    name = f"{role}+{scope.name}+{holder.name}"
    return edited.add("azure-native:authorization:RoleAssignment", name, inputs, principalId=holder, scope=scope)


def job_of(plan, identity):
    (job,) = (job for job in plan.graph.of(JOB.kind) if identity in plan.graph.sources(job, "identity"))
    return job


@pytest.fixture
def revenue(example_plan):
    return identity_of(example_plan, "product:sales/revenue")


@pytest.fixture
def factory(example_plan):
    return one(example_plan, "datafactory:Factory", "sales")


@pytest.fixture
def analysts(example_plan):
    return one(example_plan, "Group", "analysts")


def test_an_author_acts_as_a_product_that_sends_to_a_stream(example_plan, revenue, factory, analysts):
    (hub,) = of_kind(example_plan, "eventhub:EventHub")
    edited = grant(Edited(example_plan), FACTORY_CONTRIBUTOR.guid, factory, analysts)
    grant(edited, EVENT_SENDER.guid, hub, revenue)
    # Without this, the author would get there as the stream's own integration.
    web = identity_of(example_plan, "integration:sales/web")
    for resource in list(edited.by_urn.values()):
        if resource.kind == "lakezone:Membership" and web in example_plan.graph.sources(resource, "memberObjectId"):
            del edited.by_urn[resource.urn]

    decision = ask(AccessModel(edited.graph), "analysts", "write", "sales:stream/data/web/general")

    assert (decision.allowed, decision.by) == (True, "factory")
    assert "can act as product:sales/revenue; then holds Azure Event Hubs Data Sender on hub" in decision.reason


def test_a_chain_of_identities_names_each_hop_and_survives_a_cycle(example_plan, revenue, factory, analysts):
    edited = grant(Edited(example_plan), CONTRIBUTOR, job_of(example_plan, revenue), analysts)
    before = AccessModel(edited.graph)
    # As an author, the product acts as itself again, and as the integration.
    access = AccessModel(grant(edited, FACTORY_CONTRIBUTOR.guid, factory, revenue).graph)
    raw = "sales:raw/data/crm/sensitive"

    decision = ask(access, "analysts", "write", raw)

    assert not ask(before, "analysts", "write", raw).allowed
    starts_job, is_author, writes = decision.reason.split("; then ")
    assert starts_job.startswith("whoever starts job") and starts_job.endswith("can act as product:sales/revenue")
    assert is_author.startswith("an author of factory sales") and is_author.endswith("integration:sales/crm")
    assert writes.endswith("gives rwx to sales/raw/crm/sensitive/writers")
    assert routes(access, "write", raw)["analysts"] == "job"
    assert revenue.urn not in access.identities_of(revenue.urn)


def test_a_job_starter_acts_as_a_synapse_admin(example_plan):
    crm, shops = identity_of(example_plan, "integration:sales/crm"), one(example_plan, "Group", "shops")
    edited = grant(Edited(example_plan), CONTRIBUTOR, job_of(example_plan, crm), shops).join("data-scientists", crm)

    decision = ask(AccessModel(edited.graph), "shops", "write", "sales:staging/data/revenue/general")

    assert "integration:sales/crm; then an admin of Synapse workspace sales, through data-scientists" in decision.reason


def test_an_inboxs_writers_fill_raw_of_that_class_and_do_nothing_else_there(example_plan):
    access, raw = AccessModel(example_plan.graph), "sales:raw/data/crm/sensitive"
    target = find_target(access, raw)

    assert routes(access, "write", raw)["shops"] == "inbox"
    assert "moves files here from sales:inbox/data/crm/sensitive" in ask(access, "shops", "write", raw).reason
    assert not decide_directly(access, find_principal(access, "shops"), "write", target).allowed
    assert not ask(access, "shops", "write", "sales:raw/data/crm/general").allowed
    assert not ask(access, "shops", "read", raw).allowed
    assert not ask(access, "shops", "delete", f"{raw}/a.csv").allowed


def test_an_inbox_with_no_pipeline_fills_nothing(example_plan):
    edited = Edited(example_plan).set("Ingestion", "sales/integration/crm", "inbox", False)

    assert "shops" not in routes(AccessModel(edited.graph), "write", "sales:raw/data/crm/sensitive")


def column(name, *sources, personal=False, traced=True):
    made_from = [dict(zip(("dataset", "column"), source.split("."), strict=True), how="copied") for source in sources]
    return {"name": name, "sources": made_from, "traced": traced, "personal": personal}


def dataset(name, data_class, made_from, columns, **more):
    """`made_from` is `OWNER/DATASET:CLASS`."""
    path, input_class = made_from.split(":")
    owner, input_name = path.split("/")
    layer = "curated" if owner == "revenue" else "enriched"
    source = {"alias": "a", "zone": "sales", "layer": layer, "owner": owner, "dataset": input_name}
    facts = {"name": name, "class": data_class, "sql": "0", "spark": False, "warehouse": False, "columns": columns}
    return facts | {"inputs": [source | {"class": input_class}]} | more


def with_datasets(plan, *datasets):
    return AccessModel(Edited(plan).set(*PRODUCT, "datasets", list(datasets)).graph)


FROM_ORDERS = "crm/orders:sensitive"
REGION = column("region", "sales/crm/orders.region")
EMAIL = column("email", "sales/crm/orders.email", personal=True)


@pytest.mark.parametrize(
    ("columns", "claim", "named"),
    [
        ([REGION], CLAIM, None),
        ([REGION], None, "(region)"),
        ([REGION, EMAIL], CLAIM, "(region, personal email)"),
        ([EMAIL], CLAIM | {"columns": {"email": "agreed"}}, "(personal email)"),
        ([column("x", traced=False)], CLAIM, "(untraced x)"),
        ([column("rows")], None, "(in which it decides the rows, and fills no column)"),
        (None, CLAIM, "(whose columns are not known)"),
        ([], CLAIM, "(whose columns are not known)"),
    ],
)
def test_a_general_dataset_passes_its_input_on_unless_it_is_deidentified(example_plan, columns, claim, named):
    access = with_datasets(example_plan, dataset("out", "general", FROM_ORDERS, columns, deidentified=claim))

    decision = ask(access, "analysts", "read", ORDERS)

    assert decision.allowed is (named is not None)
    assert routes(access, "read", ORDERS).get("analysts") == (named and "product")
    assert not named or decision.reason.startswith(f"sales/crm/orders is passed on to sales/revenue/out {named}; ")
    assert not ask(access, "analysts", "write", ORDERS).allowed
    assert not ask(access, "shops", "read", ORDERS).allowed


def test_a_chain_of_products_names_each_dataset_and_only_the_columns_that_carry_the_data(example_plan):
    first = dataset("first", "sensitive", FROM_ORDERS, [EMAIL, column("page", "sales/web/views.page")])
    columns = [column("to", "sales/revenue/first.email", personal=True), column("page", "sales/revenue/first.page")]
    second = dataset("second", "general", "revenue/first:sensitive", columns)

    reason = ask(with_datasets(example_plan, first, second), "analysts", "read", ORDERS).reason

    assert "to sales/revenue/first (personal email), and from there to sales/revenue/second (personal to); " in reason
    assert not ask(with_datasets(example_plan, first), "analysts", "read", ORDERS).allowed


def test_a_chain_ends_at_a_deidentified_dataset_and_a_cycle_ends_too(example_plan):
    totals = dataset("totals", "general", FROM_ORDERS, [REGION], deidentified=CLAIM)
    later = dataset("later", "general", "revenue/totals:general", [column("region", "sales/revenue/totals.region")])
    assert not ask(with_datasets(example_plan, totals, later), "analysts", "read", ORDERS).allowed

    loop = dataset("loop", "general", FROM_ORDERS, [EMAIL])
    loop["inputs"].append(dataset("", "", "revenue/loop:general", [])["inputs"][0])
    assert ask(with_datasets(example_plan, loop), "analysts", "read", ORDERS).allowed


def test_the_warehouse_passes_on_only_the_tables_that_are_in_it(example_plan):
    def admins_read_orders(loaded):
        copied = dataset("copied", "sensitive", FROM_ORDERS, [EMAIL], warehouse=loaded == "copied")
        other = dataset("other", "sensitive", "web/views:general", [], warehouse=loaded == "other")
        return ask(with_datasets(example_plan, copied, other), "data-scientists", "read", ORDERS)

    assert admins_read_orders("copied").reason.endswith("reads the warehouse, whose tables have no ACLs: copied")
    assert not admins_read_orders("other").allowed


def test_a_question_about_one_dataset_follows_only_that_one(example_plan):
    crm = ("Owner", "sales/integration/crm")
    (orders,) = one(example_plan, *crm).inputs["datasets"]
    edited = Edited(example_plan).set(*crm, "datasets", [orders, copy.deepcopy(orders) | {"name": "notes"}])
    access = AccessModel(edited.set(*PRODUCT, "datasets", [dataset("out", "general", FROM_ORDERS, [EMAIL])]).graph)

    assert ask(access, "analysts", "read", f"{ORDERS}/orders/part.parquet").allowed
    assert not ask(access, "analysts", "read", f"{ORDERS}/notes/part.parquet").allowed


def test_who_can_and_can_agree_on_chains(example_plan, revenue, factory):
    edited = Edited(example_plan).set(*PRODUCT, "datasets", [dataset("out", "general", FROM_ORDERS, [EMAIL])])
    grant(edited, CONTRIBUTOR, job_of(example_plan, revenue), one(example_plan, "Group", "privacy-officers"))
    access = AccessModel(grant(edited, FACTORY_CONTRIBUTOR.guid, factory, revenue).graph)
    seen = set()
    for folder in access.data_folders.values():
        for operation in ("read", "write"):
            target = access.target_of(folder)
            decisions = {who: decide(access, who, operation, target) for who in access.principals.everyone()}
            listed = dict(who_can(access, operation, target))
            assert listed == {who: decision for who, decision in decisions.items() if decision.allowed}
            seen |= {decision.by for decision in listed.values()}
    assert seen == {"acl", "role", "factory", "job", "synapse", "stream", "inbox", "product"}


def test_the_worked_examples_totals_pass_nothing_on(example_plan):
    assert not ask(AccessModel(example_plan.graph), "analysts", "read", ORDERS).allowed


@pytest.mark.slow
def test_sql_that_copies_a_personal_column_shows_its_readers(example, lakezone):
    example.write(BY_REGION_SQL, "SELECT email, region FROM orders")
    example.set(REVENUE, datasets={"by_region": {"warehouse": False}})

    assert "sales/revenue/by_region (personal email, region)" in lakezone("can", "analysts", "read", ORDERS).stdout


@pytest.mark.slow
def test_a_retired_owners_general_folder_is_said_to_be_still_open(project, lakezone, plan_once):
    project.set(ZONE, general_readers={"enriched": ["data-scientists"]}).set(CRM, retired=True)
    general = "sales:enriched/data/crm/general"

    allowed, listed = lakezone("can", "data-scientists", "read", general), lakezone("who-can", "read", general)

    assert allowed.exit_code == 0
    for text in (allowed.stdout, listed.stdout):
        assert "sales/enriched/general-readers. crm is retired, and this route is still open" in text
        assert "note: crm is retired" in text
    assert lakezone("can", "analysts", "read", general).exit_code == 1
    assert "retired" not in lakezone("who-can", "read", "sales:enriched/data/weblogs/general").stdout
