import contextlib
import json

import pytest
from typer.testing import CliRunner

from lakezone.analysis.report.page import write_page
from lakezone.cli.app import app
from tests.analysis.report.browser import chromium
from tests.analysis.report.inputs import HOSTILE, Written, with_copies_of_crm
from tests.support.plan_cache import PlanCache
from tests.support.project import CHURN, CRM, PLATFORM, PROD, WEBLOGS, ZONE, Project
from tests.support.tools import needs

_OWN_CODE = """
import pulumi_azuread as azuread
from pulumi_azure_native import authorization, storage
storage.StorageAccount({name!r}, account_name="own", resource_group_name="own", kind="StorageV2", sku={{"name": "x"}})
authorization.RoleAssignment(
    "own",
    scope="/",
    principal_id=azuread.Group({name!r}, display_name="own").object_id,
    role_definition_id="/providers/Microsoft.Authorization/roleDefinitions/2a2b9908-6ea1-4ae2-8e65-a410df84e7d1",
)
"""


@pytest.fixture(scope="session")
def plan_cache():
    """Holds the plans behind the reports, so that another command on the same project needs no new one."""
    return PlanCache()


def _written(project, plan_cache):
    with contextlib.chdir(project.root), plan_cache.in_use():
        result = CliRunner().invoke(app, ["report", "-s", "prod", "--json", "--out", "page.html"])
    assert result.exit_code == 0, (result.output, result.exception)
    return Written(project, project.root / "page.html", json.loads(result.stdout))


@pytest.fixture(scope="session")
def everything(tmp_path_factory, plan_cache):
    """Every feature, a product that reads another zone's product, a finding and an excused one."""
    project = Project(tmp_path_factory.mktemp("report") / "project").fill_placeholders().with_everything()
    summary = {"class": "general", "inputs": {"a": "sales/churn/by_region", "b": "sales/clicks/views"}, "sql": "s.sql"}
    project.write("zones/finance/transforms/s.sql", "select * from a, b")
    project.set("zones/finance/products/forecast.yaml", datasets={"summary": summary})
    project.set(WEBLOGS, raw={"general": {"writers": ["analysts"]}})
    project.set(CRM, raw={"general": {"writers": ["analysts"]}})
    waiver = {"rule": "layer-writers", "scope": "sales/raw/crm", "reason": "a backfill", "expires": "2999-01-01"}
    return _written(project.set(PROD, exceptions=[waiver]), plan_cache)


@pytest.fixture(scope="session")
def hostile(tmp_path_factory, plan_cache):
    """Markup wherever the config takes free text, and in names from the user's own code. An input is retired."""
    project = Project(tmp_path_factory.mktemp("hostile") / "project").fill_placeholders()
    project.with_sources().with_stream().with_jobs().set("zones/sales/integrations/clicks.yaml", retired=True)
    project.set(ZONE, tags={"note": HOSTILE, '" onclick="alert(1)': "$data"})
    project.set(CRM, raw={"general": {"writers": ["analysts"]}})
    project.set(CHURN, datasets={"by_region": {"deidentified": {"reason": HOSTILE}}})
    waiver = {"rule": "layer-writers", "scope": "sales/raw/crm", "reason": HOSTILE, "expires": "2999-01-01"}
    project.set(PLATFORM, exceptions=[waiver])
    with (project.root / "__main__.py").open("a") as program:
        program.write(_OWN_CODE.format(name=HOSTILE))
    return _written(project, plan_cache)


@pytest.fixture(scope="session")
def large(everything, tmp_path_factory):
    file = tmp_path_factory.mktemp("large") / "page.html"
    write_page(file, with_copies_of_crm(everything.data, 500))
    return file


@pytest.fixture(scope="module")
def browser(everything, hostile):
    """After the plans, and for one module: no plan can run while Playwright holds the thread's event loop."""
    needs("chromium", "Opening the report")
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page asks for anything else, logs anything, or raises an alert."""
    context, trouble = browser.new_context(offline=True), []

    def open_page(file, width=1280, address="", **media):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(**media)
        page.on("request", lambda request: request.url.split("#")[0] == file.as_uri() or trouble.append(request.url))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error.message))
        page.goto(file.as_uri() + (address and f"#{address}"))
        page.trouble = trouble
        return page

    yield open_page
    context.close()
    assert trouble == []


@pytest.fixture
def visit_data(visit, tmp_path_factory):
    """Opens the page that some data gives."""

    def open_page(data, address="", **options):
        file = tmp_path_factory.mktemp("page") / "page.html"
        write_page(file, data)
        return visit(file, address=address, **options)

    return open_page
