"""The demo and the commands on the page of examples/orders."""

import hmac
import os
import re
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest
import sqlglot
from deltalake import DeltaTable, QueryBuilder

from tests.processing.privacy.insurer import files_with
from tests.support.project import ROOT
from tests.support.tools import needs_libarchive

pytestmark = pytest.mark.slow


def blocks_under(heading):
    sections = (ROOT / "examples/orders/README.md").read_text().split("\n## ")
    (section,) = (text for text in sections if text.startswith(heading))
    blocks = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)
    assert blocks
    return blocks


def output_of(commands, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.check_output(["bash", "-ec", commands], cwd=folder, env=os.environ | {"PATH": path}, text=True)


def rows_in(folder):
    table = QueryBuilder().register("result", DeltaTable(folder)).execute("SELECT * FROM result").read_all()
    rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
    return sorted(" ".join(map(str, row)) for row in rows)


@pytest.fixture
def clone(project):
    shutil.copytree(ROOT / "examples", project.root / "examples")
    return project.root


def test_the_demo_prints_what_its_page_says_and_starts_afresh(clone):
    shutil.copy(ROOT / "Makefile", clone)
    earlier_delivery = clone / "try/demo-lake/sales/raw/data/crm/general/orders/LoadTS=20261201180000"
    earlier_delivery.mkdir(parents=True)

    output = output_of("make demo --assume-old=.venv/.processing", clone)  # so that it installs nothing

    assert [text for text in blocks_under("Three days") if text not in output] == []
    assert rows_in(clone / "try/demo-lake/sales/curated/data/revenue/general/by_region") == [
        "north 1 80.10 100.00",
        "south 1 120.00 150.00",
        "west 2 15.50 20.00",
    ]
    output_of("lakezone check --config examples/orders/demo/config", clone)


def test_the_examples_commands_print_what_its_page_says(clone):
    needs_libarchive()
    commands, *shown = blocks_under("From an archive")

    output = output_of(commands, clone)

    assert [text for text in shown if text not in output] == []
    assert sqlglot.parse_one(shown[-1], dialect="tsql").kind == "TABLE"
    assert rows_in(clone / "try/by_region") == ["north 2 100.00", "south 1 5.00", "west 1 3.50"]


def test_the_companys_commands_run_and_both_its_stacks_pass(clone):
    (commands,) = re.findall(r"```sh\n(.*?)```", (clone / "examples/company/README.md").read_text(), re.DOTALL)

    output = output_of(f"{commands}\nlakezone check --stack prod --config $config", clone)

    assert output.count(" rules, 0 findings") == 2
    assert "Ask the owner of /subscriptions/" in output
    assert '"name": "stacmeclinrawdev01"' in (clone / "try/template.json").read_text()


def test_the_insurers_four_days_end_with_the_right_tables_and_no_trace_of_the_erased_member(clone):
    output = output_of("sh examples/company/run.sh", clone)

    lake = clone / "try/company-lake"
    (key,) = (bytes.fromhex(file.read_text()) for file in lake.glob("_keys/pseudonyms-*"))

    def pseudonym(value):
        return hmac.new(key, str(value).encode(), "sha256").hexdigest()[:32]

    claims = [(1, "M1001", "150.00"), (2, "M1002", "900.50"), (5, "M1005", "60.00"), (7, "M1001", "30.00")]
    assert rows_in(lake / "clinical/enriched/data/claims/general/claim") == sorted(
        f"{pseudonym(claim)} {pseudonym(member)} 2026 {paid}" for claim, member, paid in claims
    )
    year = date.today().year
    assert rows_in(lake / "clinical/enriched/data/claims/general/member") == sorted(
        [f"{year - 1980} 100 GOLD", "90 000 GOLD", f"{year - 2001} 021 BASIC"]
    )
    assert rows_in(lake / "finance/curated/data/reserves/general/by_gender") == ["female 3 240.00", "male 1 900.50"]
    assert rows_in(lake / "finance/curated/data/reserves/general/by_plan") == ["BASIC 2 105.00", "GOLD 3 1080.50"]
    assert re.findall(r"claims/claim:general: (\d) rows", output) == ["4", "3", "3", "4"]

    erased = ["M1004", "Sample Delta", "'Delta'", "1967-05-09", "1967, 5, 9", "'60614'", "310.25", "-77.77", "99.99"]
    raw = [container.name for container in lake.glob("clinical/raw*")]
    assert all(files_with(lake / "clinical" / container, erased[:1]) for container in raw)
    assert files_with(lake, [*erased, pseudonym("M1004")], but=(*raw, "privacy")) == []
    assert len(list(lake.glob("*/metadata/**/_erasures/*.json"))) == 3
