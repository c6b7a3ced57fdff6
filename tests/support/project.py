"""A scratch copy of the starter project, for a test to edit and to plan.

It comes from the starter's templates. The repository's own config/ and stack files belong to whoever cloned it, so no
test reads them.
"""

import shutil
from pathlib import Path

import yaml

from lakezone.config.placeholders import ZERO_ID
from lakezone.core.problems import ConfigError
from lakezone.loading import load
from lakezone.planning import plan_project
from lakezone.starter.contents import TEMPLATES

ROOT = Path(__file__).parents[2]
SUBSCRIPTION = "5ab50000-0000-4000-8000-000000000001"
HUB_SUBSCRIPTION = "5ab50000-0000-4000-8000-000000000002"
OTHER_SUBSCRIPTION = "5ab50000-0000-4000-8000-000000000003"
RUNNER_ADDRESS = "20.30.40.50"  # only ever compared as text
HUB_GROUP = f"/subscriptions/{HUB_SUBSCRIPTION}/resourceGroups/hub"
HUB = f"{HUB_GROUP}/providers/Microsoft.Network/virtualNetworks/hub"
PURVIEW = f"/subscriptions/{HUB_SUBSCRIPTION}/resourceGroups/governance/providers/Microsoft.Purview/accounts/acme"
OLD_LAKE = f"/subscriptions/{HUB_SUBSCRIPTION}/resourceGroups/old/providers/Microsoft.Storage/storageAccounts/old"
REGISTRY = f"{HUB_GROUP}/providers/Microsoft.ContainerRegistry/registries/acme"
EXAMPLE = ROOT / "examples/orders/config"
S3_SOURCE = {"type": "s3", "url": "https://files.example.com", "bucket": "crm-exports", "access_key_id": "lake-reader"}
WITH_SECRETS = ("crm", "erp", "shop")  # the integrations of `with_sources` that need a secret

STACK_FILE = "../Pulumi.dev.yaml"
PLATFORM = "platform.yaml"
ZONE = "zones/sales/zone.yaml"
CRM = "zones/sales/integrations/crm.yaml"
WEBLOGS = "zones/sales/integrations/weblogs.yaml"
CHURN = "zones/sales/products/churn.yaml"
LAB = "zones/sales/workspaces/pricing-lab.yaml"
DEV = "environments/dev.yaml"
PROD = "environments/prod.yaml"

# Files that only the worked example has.
REVENUE = "zones/sales/products/revenue.yaml"
ORDERS_CONTRACT = "zones/sales/contracts/orders.odcs.yaml"
BY_REGION_SQL = "zones/sales/transforms/by_region.sql"


def guid(number):
    return f"00000001-0000-4000-8000-{number:012}"


def _merged(base, overrides):
    if isinstance(base, dict) and isinstance(overrides, dict):
        return base | {key: _merged(base.get(key), value) for key, value in overrides.items()}
    return overrides


class Project:
    def __init__(self, root):
        self.root = root
        self.config = root / "config"
        shutil.copytree(TEMPLATES / "config", self.config)
        for file in (ROOT / "__main__.py", *TEMPLATES.glob("Pulumi*.yaml")):
            shutil.copy(file, root)

    def write(self, name, text):
        file = self.config / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return self

    def replace(self, name, old, new):
        text = (self.config / name).read_text()
        assert old in text
        return self.write(name, text.replace(old, new))

    def set(self, name, /, **values):
        """Merges the values into a file, which is made if need be."""
        file = self.config / name
        current = yaml.safe_load(file.read_text()) if file.exists() else {}
        return self.write(name, yaml.safe_dump(_merged(current, values), sort_keys=False))

    def remove(self, name):
        (self.config / name).unlink()
        return self

    def fill_placeholders(self):
        for stack in ("dev", "prod"):
            self.replace(f"../Pulumi.{stack}.yaml", ZERO_ID, SUBSCRIPTION)
        self.replace(PLATFORM, ZERO_ID, HUB_SUBSCRIPTION).replace(PROD, ZERO_ID, HUB_SUBSCRIPTION)
        return self.replace(DEV, "203.0.113.7", RUNNER_ADDRESS)

    def load(self, stack="dev", subscription=SUBSCRIPTION):
        return load(self.config, stack, subscription, self.root)

    def estate(self, stack="dev"):
        return self.load(stack).estate

    def problems(self, stack="dev"):
        try:
            self.load(stack)
        except ConfigError as error:
            return [str(problem).replace(f"{self.config}/", "") for problem in error.problems]
        return []

    def plan(self, stack="dev"):
        return plan_project(self.root, stack).plan

    def with_secrets(self, stack, *integrations):
        """Sets these integrations' secrets, well enough for a plan. The engine would need real ciphertext."""
        secrets = {"sales": {name: {"secure": "v1:ciphertext"} for name in integrations}}
        return self.set(f"../Pulumi.{stack}.yaml", config={"lakezone:secrets": secrets})

    def with_stream(self, **source):
        return self.set(
            "zones/sales/integrations/clicks.yaml",
            owner="web-team@example.com",
            source={"type": "event_hub"} | source,
            raw={"general": {"readers": ["analysts"]}, "delete_after_days": 400},
            datasets={"views": {"class": "general"}},
        )

    def as_the_example(self):
        """Replaces the config with that of examples/orders."""
        shutil.rmtree(self.config)
        shutil.copytree(EXAMPLE, self.config)
        return self

    def with_jobs(self):
        """Adds contracts, transforms and Synapse. Call `with_sources` and `with_stream` first."""
        for folder in ("contracts", "transforms"):
            shutil.copytree(EXAMPLE / "zones/sales" / folder, self.config / "zones/sales" / folder)
        self.set(PLATFORM, processing={"image": "acme.azurecr.io/lakezone:1.0", "registry_id": REGISTRY})
        self.set(ZONE, synapse={"admins": "data-scientists", "spark_pool": {}, "sql_pool": {}})
        self.set(CRM, datasets={"orders": {"contract": "orders.odcs.yaml", "curators": ["quality@example.com"]}})
        self.set(
            "zones/sales/integrations/clicks.yaml",
            datasets={"views": {"contract": "views.odcs.yaml"}},
            enriched={"general": {"readers": ["data-scientists", "product:churn"]}},
        )
        claim = {"reason": "totals only", "approved_by": "privacy@example.com"}
        by_region = {"inputs": {"orders": "crm/orders"}, "sql": "by_region.sql", "deidentified": claim}
        by_page = {"inputs": {"views": "clicks/views"}, "sql": "by_page.sql", "engine": "spark"}
        general = {"class": "general"}
        datasets = {"by_region": by_region | {"warehouse": True} | general, "by_page": by_page | general}
        return self.set(CHURN, datasets=datasets)

    def with_sources(self):
        hourly = {"every": "1h", "start": "2027-01-01T00:00:00Z"}
        self.set(
            CRM, source=S3_SOURCE, datasets={"orders": {"class": "sensitive", "path": "orders/", "schedule": hourly}}
        )
        sftp = {
            "url": "sftp://erp.example.com:2222",
            "user": "lake",
            "host_key": "ssh-rsa 2048 00:11",
            "sign_in": "key",
        }
        self.set(
            "zones/sales/integrations/erp.yaml",
            owner="erp-team@example.com",
            source={"type": "sftp", "runtime": "self_hosted"} | sftp,
            datasets={
                "ledger": {"class": "general", "path": "/out/ledger", "schedule": hourly, "partition": "hourly"},
                "exports": {"class": "general", "path": "exports", "extract": "zip", "kind": "master"},
            },
        )
        self.set(
            "zones/sales/integrations/shop.yaml",
            owner="shop-team@example.com",
            source=S3_SOURCE | {"url": None},
            datasets={"carts": {"class": "general", "path": "/", "extract": "tar.gz"}},
        )
        often = hourly | {"every": "30m", "paused": True}
        return self.set(
            "zones/sales/integrations/old-lake.yaml",
            owner="web-team@example.com",
            source={
                "type": "adls",
                "url": "https://old.dfs.core.windows.net",
                "container": "web",
                "account_id": OLD_LAKE,
            },
            datasets={"clicks": {"class": "general", "path": "clicks", "schedule": often, "partition": "hourly"}},
        )

    def with_everything(self):
        """Switches on, for prod, each feature that the shipped config leaves off."""
        network = f"{HUB_GROUP}/providers/Microsoft.Network"
        self.set(
            PLATFORM,
            principals={
                "ci": {"type": "service_principal", "object_id": guid(1)},
                "reviewer": {"type": "service_principal", "object_id": guid(2)},
                "auditor": {"type": "user", "object_id": guid(3)},
                "partner": {"type": "service_principal", "object_id": guid(4)},
                "analysts": {"members": ["data-scientists", "auditor"]},
            },
            deployers=["ci"],
            previewers=["reviewer"],
            auditors=["auditor", "privacy-officers"],
        )
        self.set(PROD, purview={"create": True, "private_endpoints": ["account", "portal", "platform"]})
        self.set(PROD, purview={"curators": ["privacy-officers"], "readers": ["auditor"], "scan_runtime": "private"})
        self.with_sources().with_stream(senders=["partner"]).with_jobs()
        self.set(
            ZONE,
            general_readers={"enriched": ["analysts"]},
            factory={"operators": ["crm-engineers"], "authors": ["auditor"]},
            accounts={"workspace": {"performance": "premium", "allowed_ips": ["20.30.41.0/24"]}},
        )
        self.set(CRM, raw={"immutable_days": 30}, inbox={"sensitive": {"writers": ["partner"]}, "delete_after_days": 7})
        self.set(
            "zones/finance/zone.yaml",
            subscription_id=OTHER_SUBSCRIPTION,
            location="northeurope",
            factory={"customer_managed_key": False},
            network={
                "address_space": "10.30.0.0/24",
                "route_table_id": f"{network}/routeTables/spokes",
                "allowed_subnets": [f"{HUB}/subnets/runners"],
                "dns": {"servers": ["10.0.0.4"]},
            },
        )
        self.set("zones/finance/products/forecast.yaml", owner="finance@example.com")
        return self.set(WEBLOGS, enriched={"sensitive": {"readers": ["product:finance/forecast"]}})
