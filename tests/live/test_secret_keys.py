"""What `verify` says of the keys of pseudonyms and erasures."""

import pytest

from lakezone.planning import plan_project
from lakezone.resource_types.key_vault import SECRET_KEY_PROPERTIES
from tests.support.fake_vaults import SECRET_USER
from tests.support.keyed import as_an_insurer
from tests.support.project import Project, guid
from tests.support.queries import of_kind

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    return plan_project(as_an_insurer(Project(tmp_path_factory.mktemp("keys") / "project")).root, "dev")


@pytest.fixture
def keys(tenant, planned):
    tenant.deploy(planned.plan)
    ids = [key.azure_id for key in of_kind(planned.plan, "SecretKey")]
    for id_ in ids:
        tenant.arm.store("secret", SECRET_KEY_PROPERTIES | {"value": "0" * 64}, id_, {})
    return ids


def test_a_key_that_is_gone_or_overwritten_fails_verify(tenant, planned, keys, verify):
    assert len(verify("keys", planned=planned).of("ok")) == 3

    record = tenant.arm.records.pop(keys[0])
    verify("keys", planned=planned).only("problem", "is gone", f"--name {keys[0].name}")
    tenant.arm.records[keys[0]], record.inputs["contentType"] = record, None
    verify("keys", planned=planned).only("problem", "a version that lakezone did not write")


def test_a_role_that_opens_a_key_fails_verify(tenant, planned, keys, verify):
    assert verify("roles", planned=planned).failing == []

    tenant.reads.grant(guid(77), SECRET_USER, keys[0].parent)
    verify("roles", planned=planned).only("unexplained", guid(77), "read a pseudonym or erasure key")
