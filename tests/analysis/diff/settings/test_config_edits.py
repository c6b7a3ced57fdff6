"""What `diff` says about edits to the config's keys."""

import pytest

from tests.support.databases import CLAIMS, with_database
from tests.support.project import BY_REGION_SQL, CRM, DEV, HUB, ORDERS_CONTRACT, PLATFORM, REGISTRY, REVENUE, ZONE

SFTP = {"type": "sftp", "url": "sftp://a.example.com", "user": "lake", "host_key": "ssh-rsa 2048 00"}
NO_S3 = {"bucket": None, "access_key_id": None}


def zone(**keys):
    return lambda project: project.set(ZONE, **keys)


def crm(**keys):
    return lambda project: project.set(CRM, **keys)


def orders(**keys):
    return crm(datasets={"orders": keys})


def in_dev(**keys):
    return lambda project: project.set(DEV, zones={"sales": keys})


def crm_in_dev(**keys):
    return in_dev(integrations={"crm": keys})


@pytest.mark.parametrize(
    ("edit", "id_", "words"),
    [
        (crm(source={"bucket": "other"}), "sales/crm:source.bucket:other", "from crm-exports to other. Other data"),
        (crm(source={"url": None}), "sales/crm:source.url:none", "was https://files.example.com, and is removed"),
        (crm(source=SFTP | NO_S3), "sales/crm:source:", "goes from type s3 to {type: sftp"),
        (orders(path="returns"), "sales/crm/orders:path:returns", "Other data may flow"),
        (orders(partition="hourly"), "sales/crm/orders:partition:hourly", "two layouts"),
        (orders(extract="zip"), "sales/crm/orders:extract:zip", "is set to zip"),
        (orders(schedule=None), "sales/crm/orders:schedule:none", "`schedule` is removed"),
        (orders(schedule={"delay": "0m"}), "sales/crm/orders:schedule.delay:0", "goes from 15m to 0m"),
        (crm(inbox={"settle": "1m"}), "sales/crm:inbox.settle:1", "half-written"),
        (
            crm(datasets={"carts": {"class": "sensitive", "path": "carts"}}, adopt=True),
            "sales/crm:adopt:true",
            "opened",
        ),
        (zone(accounts={"raw": {"redundancy": "LRS"}}), "sales:accounts.raw.redundancy:LRS", "paired region"),
        (zone(lifecycle={"raw": {"archive_after_days": 9}}), "sales:lifecycle.raw.archive_after_days:9", "rehydrated"),
        (zone(network={"hub": {"vnet_id": f"{HUB}2"}}), "sales:network.hub.vnet_id:", "Other networks"),
        (lambda p: p.set(PLATFORM, alerts=[]), "platform:alerts:", "Nobody gets"),
        (lambda p: p.set(PLATFORM, purview={"scan": False}), "platform:purview.scan:false", "no longer found"),
        (
            lambda p: p.set(PLATFORM, processing={"image": "acme.azurecr.io/other:1.0", "registry_id": REGISTRY}),
            "platform:processing.image:",
            "runs code as every owner",
        ),
        (
            lambda p: p.set("zones/sales/workspaces/lab.yaml", owner="a@example.com", adopt=True),
            "sales/lab:adopt:true",
            "Workspace sales/lab is new, with owner: a@example.com, adopt: true",
        ),
    ],
)
def test_an_unsafe_edit_is_stopped_in_words(judged, edit, id_, words):
    ids, text = judged(edit)

    assert [found.startswith(f"setting:{id_}") for found in ids] == [True]
    assert words in text


def test_a_contract_that_is_removed_is_unsafe_and_one_that_is_added_lists_its_columns(judged):
    carts = {"class": "sensitive", "path": "carts"}

    ids, text = judged(crm(datasets={"carts": carts}), crm(datasets={"carts": {"contract": "orders.odcs.yaml"}}))

    assert ids == [] and "order_id, email, amount, ordered, region. Labelled as personal: email." in text
    assert judged(crm(datasets={"carts": {"contract": None}}))[0] == ["setting:sales/crm/carts:contract:none"]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (crm(raw={"general": {"readers": "analysts"}}), "Integration sales/crm: `raw.general.readers` gains analysts."),
        (orders(schedule={"paused": True}), "Dataset sales/crm/orders: `schedule.paused` goes from false to true."),
        (orders(schedule={"delay": "2h"}), "Dataset sales/crm/orders: `schedule.delay` goes from 15m to 2h."),
        (zone(factory={"operators": "analysts"}), "Zone sales: `factory.operators` gains analysts."),
        (zone(tags={"team": "a"}), "Zone sales: `tags` gains team: a."),
        (
            lambda p: p.replace(PLATFORM, "lakezone:1.0", "lakezone:1.1"),
            "Platform: `processing.image` goes from acme.azurecr.io/lakezone:1.0 to acme.azurecr.io/lakezone:1.1.",
        ),
        (lambda p: p.replace(CRM, "product:revenue", "product:sales/revenue").replace(CRM, "1h", "60 minutes"), ""),
        (lambda p: p.set(PLATFORM, accepted_changes="x"), ""),
    ],
)
def test_another_edit_is_told_or_harmless(judged, edit, words):
    assert judged(edit) == ([], words)


@pytest.mark.parametrize(
    ("edits", "id_"),
    [
        ([crm(retired=False, datasets={"orders": {"class": "general"}})], "class:sales/crm/orders:general"),
        ([orders(**{"class": "general"})], "class:sales/crm/orders:general"),
        ([orders(kind="master")], "setting:sales/crm/orders:kind:master"),
        ([lambda p: p.replace(ORDERS_CONTRACT, "classification: pii, ", "")], "setting:sales/crm/orders:personal:"),
        (
            [
                lambda p: p.remove("zones/sales/products/revenue.yaml").write(
                    CRM, "{owner: a@example.com, retired: true}"
                ),
                lambda p: p.set("zones/sales/integrations/web.yaml", enriched={"general": {"readers": []}}),
                crm(retired=False, datasets={"orders": {"class": "general"}}),
            ],
            "returns:sales/crm:",
        ),
    ],
)
def test_retiring_an_owner_skips_no_guard(judged, edits, id_):
    ids, _ = judged(crm(retired=True), *edits)

    assert [found.startswith(id_) for found in ids] == [True]


def test_hourly_folders_make_any_new_length_of_window_unsafe(judged):
    ids, _ = judged(orders(partition="hourly"), orders(schedule={"every": "1d", "start": "2027-02-01T12:00:00Z"}))

    assert ids == ["hourly-windows:sales/crm/orders:1440:2027-02-01T12:00:00Z"]


def test_an_owner_that_comes_back_as_it_was_is_only_told(judged):
    assert judged(crm(retired=True), crm(retired=False)) == (
        [],
        "Integration sales/crm: `retired` goes from true to false.",
    )


@pytest.mark.parametrize(
    ("edits", "id_"),
    [
        (
            [
                orders(**{"class": "general"}),
                crm_in_dev(datasets={"orders": {"class": "general"}}),
                orders(**{"class": "sensitive"}),
            ],
            "integrations.crm.datasets.orders.class:general",
        ),
        (
            [
                zone(network={"allowed_ips": ["20.1.1.1", "20.2.2.2"]}),
                in_dev(network={"allowed_ips": "20.1.1.0/24"}),
                zone(network={"allowed_ips": "20.2.2.2"}),
            ],
            "network.allowed_ips:20.1.1.1",
        ),
        (
            [
                zone(network={"allowed_ips": "20.1.1.0/24"}),
                in_dev(accounts={"raw": {"allowed_ips": "20.1.1.1"}}),
                zone(network={"allowed_ips": []}),
            ],
            "accounts.raw.allowed_ips:20.1.1.1",
        ),
        (
            [
                crm(raw={"delete_after_days": 90}),
                crm_in_dev(raw={"delete_after_days": 30}),
                crm(raw={"delete_after_days": 400}),
            ],
            "integrations.crm.raw.delete_after_days:30",
        ),
        (
            [crm_in_dev(raw={"delete_after_days": None}), crm(raw={"delete_after_days": 30})],
            "integrations.crm.raw.delete_after_days:none",
        ),
        (
            [in_dev(accounts={"raw": {"soft_delete_days": 14}}), zone(accounts={"raw": {"soft_delete_days": 90}})],
            "accounts.raw.soft_delete_days:14",
        ),
        (
            [crm_in_dev(inbox={"sensitive": {"writers": "shops"}}), crm(inbox=None)],
            "integrations.crm.inbox.sensitive.writers:shops",
        ),
    ],
)
def test_a_protective_edit_that_the_environment_defeats_is_unsafe(judged, edits, id_):
    ids, text = judged(*edits)

    assert ids == [f"override:zones.sales.{id_}"]
    assert "but not in stack dev" in text and DEV in text


def test_another_edit_that_the_environment_overrides_is_told(judged):
    ids, text = judged(crm_in_dev(source={"bucket": "test-data"}), crm(source={"bucket": "other"}))

    assert ids == [] and "`source.bucket` goes from crm-exports to other, but not in stack dev" in text
    assert (
        judged(
            crm(raw={"delete_after_days": 90}),
            crm_in_dev(raw={"delete_after_days": 7}),
            crm(raw={"delete_after_days": 60}),
        )[0]
        == []
    )


def test_an_edit_to_defaults_that_a_zones_own_key_defeats_is_unsafe(judged):
    def default_authors(*names):
        return lambda project: project.set(PLATFORM, defaults={"factory": {"authors": list(names)}})

    ids, text = judged(default_authors("analysts"), zone(factory={"authors": "analysts"}), default_authors())

    assert ids == ["override:zones.sales.factory.authors:analysts"] and ZONE in text


def test_an_edit_to_a_file_that_the_environment_replaces_is_told_and_is_unsafe_if_it_protects(judged):
    def with_copies_in_dev(project):
        for name in (ORDERS_CONTRACT, BY_REGION_SQL):
            project.write(name.replace(".", "-dev.", 1), (project.config / name).read_text())
        crm_in_dev(datasets={"orders": {"contract": "orders-dev.odcs.yaml"}})(project)
        in_dev(products={"revenue": {"datasets": {"by_region": {"sql": "by_region-dev.sql"}}}})(project)

    def edit(project):
        project.replace(ORDERS_CONTRACT, "name: ordered,", "name: ordered, classification: pii,")
        project.replace(BY_REGION_SQL, "ORDER BY", "HAVING count(*) > 10 ORDER BY")

    ids, text = judged(with_copies_in_dev, edit)

    assert [id_.rpartition(":")[0] for id_ in ids] == ["override:sales/crm/orders:personal"]
    assert "`personal` gains ordered, but not in stack dev" in text and "has new SQL, but not in stack dev" in text


def test_a_discard_that_the_environment_hides_is_unsafe(judged):
    ids, _ = judged(crm_in_dev(datasets={"orders": {"discard": []}}), orders(discard="LoadTS=20270103000000"))

    assert ids == ["override:zones.sales.integrations.crm.datasets.orders.discard:[]"]


def test_a_product_that_comes_back_from_retirement_is_unsafe_and_the_id_stands_for_its_sql(judged):
    retire, bring_back = (lambda p, value=value: p.set(REVENUE, retired=value) for value in (True, False))

    (first,), _ = judged(retire, bring_back)
    (second,), _ = judged(retire, lambda p: p.replace(BY_REGION_SQL, "sum(", "max("), bring_back)

    assert first.startswith("returns:sales/revenue:") and first != second


@pytest.mark.parametrize(("key", "value"), [("watermark_timezone", "Asia/Tokyo"), ("compare_every", "30d")])
def test_a_key_about_windows_is_unsafe_only_for_a_table_with_a_watermark(judged, key, value):
    unsafe, words = judged(with_database, lambda project: project.set(CLAIMS, defaults={key: value}))

    assert [id_.split(":")[1:3] for id_ in unsafe] == [["sales/claims/claim", key]]
    assert f"sales/claims/plan: `{key}`" in words


def test_an_edit_to_a_default_is_one_change_for_all_the_datasets_that_take_it(judged):
    def with_tables(project):
        tables = {name: {"table": f"dbo.{name}", "object": "claim", "watermark": "ModifiedDate"} for name in "ab"}
        with_database(project).set(CLAIMS, datasets=tables)

    def change_zones(project):
        project.set(CLAIMS, defaults={"watermark_timezone": "Asia/Tokyo"})
        project.set(CLAIMS, datasets={"b": {"watermark_timezone": "Asia/Tokyo"}})

    ids, words = judged(with_tables, change_zones)

    assert sorted(ids) == [
        "setting:sales/claims/b:watermark_timezone:Asia/Tokyo",
        "setting:sales/claims:datasets.watermark_timezone:Asia/Tokyo",
    ]
    assert "That applies to a, claim." in words
