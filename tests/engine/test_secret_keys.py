"""The life of a pseudonym key on the real engine."""

import json

import pytest

from lakezone.processing import spec
from lakezone.processing.errors import ProcessingError
from lakezone.processing.vault_keys import vault_key_reader
from tests.support.fake_vaults import FakeVaults, Identity
from tests.support.keyed import CLAIMS, TRIALS, as_an_insurer, members, share, with_research

pytestmark = pytest.mark.slow


def test_a_key_is_made_shared_rotated_and_left_behind_and_pulumi_never_has_it(project, undeployed, tmp_path):
    estate, log = undeployed(), []
    vaults = FakeVaults(estate.arm)
    share(with_research(as_an_insurer(project)), "clinical/claims")

    def up():
        changes = estate.up(diff=True, on_output=log.append)
        log.append(json.dumps([estate.stack.export_stack().deployment, estate.outputs]))
        return changes

    def url_in_job(name):
        containers = (job.inputs["template"]["containers"][0] for job in estate.arm.of_kind("app:Job").values())
        specs = (spec.decode(container["env"][1]["value"]) for container in containers)
        return next(found.datasets[0].general_copy.key_url for found in specs if found.owner == name)

    def read(user, url):
        zone, name = user.split("/")
        identity = estate.outputs["zones"][zone]["identities"][f"integration:{name}"]
        return vault_key_reader(Identity(identity["principal_id"]))(url)

    def is_refused(user, url):
        with pytest.raises(ProcessingError, match="lacks its role"):
            read(user, url)
        return True

    up()
    first_url, first_values = url_in_job("claims"), vaults.values()
    first = read("clinical/claims", first_url)
    assert len(set(first_values.values())) == 4
    assert is_refused("clinical/emr", first_url) and is_refused("research/trials", first_url)

    assert up() == {}

    share(project, "clinical/claims", "research/trials", zone="clinical")
    up()
    assert read("research/trials", url_in_job("trials")) == first
    assert vaults.values() == first_values

    share(project, "clinical/claims", "research/trials", version=2)
    up()
    second_url = url_in_job("claims")
    assert read("clinical/claims", second_url) == read("research/trials", url_in_job("trials")) != first
    assert is_refused("clinical/claims", first_url)

    all_values = vaults.values()
    members(members(project, CLAIMS, general_copy=None), TRIALS, general_copy=None)
    up()
    assert is_refused("clinical/claims", second_url) and is_refused("research/trials", second_url)

    share(as_an_insurer(project), "clinical/claims")
    with_research(project)
    up()
    assert read("clinical/claims", url_in_job("claims")) == first
    assert vaults.values() == all_values and first_values.items() < all_values.items()

    files = (file for file in tmp_path.rglob("*") if file.suffix in (".json", ".yaml", ".bak"))
    everything = "".join([*log, *(file.read_text(errors="ignore") for file in files)])
    assert first_url.rpartition("/")[2] in everything
    assert [name for name, value in all_values.items() if value in everything] == []
