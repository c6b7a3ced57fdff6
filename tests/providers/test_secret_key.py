"""The keys of pseudonyms and erasures, against a loopback Resource Manager and vault."""

import json
import re

import pytest

from lakezone.azure.errors import ProviderError
from lakezone.providers.secret_key import SecretKeyProvider
from tests.providers.inputs import VAULT
from tests.support.cloud import DEPLOYER
from tests.support.fake_vaults import FakeVaults, refusal
from tests.support.loopback import HANG_UP

ID = f"{VAULT}/secrets/members"
PROPS = {"resourceId": ID, "readers": ["integration:clinical/claims"]}


@pytest.fixture
def vaults(management):
    return FakeVaults(management.arm)


@pytest.fixture
def provider(vaults, configured):
    return configured(SecretKeyProvider())


def is_put(request):
    return request.method == "PUT"


def test_each_key_is_random_and_no_result_holds_it(provider, vaults):
    created = provider.create(PROPS)
    provider.create(PROPS | {"resourceId": f"{ID}-2"})

    first, second = vaults.values().values()
    assert re.fullmatch("[0-9a-f]{64}", first) and first != second
    assert created.outs == provider.read(ID, created.outs).outs == provider.update(ID, PROPS, PROPS).outs == PROPS


def test_a_key_is_written_once_through_a_lost_answer_a_removal_and_a_second_creation(provider, vaults, cloud):
    cloud.requests.clear()
    cloud.inject(HANG_UP, is_put, after=True)
    provider.create(PROPS)
    provider.delete(ID, PROPS)
    provider.create(PROPS)

    (written,) = cloud.writes()
    assert vaults.values() == {"members": json.loads(written.body)["properties"]["value"]}


def test_nothing_is_written_while_it_cant_be_told_whether_the_key_exists(provider, vaults, cloud):
    cloud.inject(refusal(403, "AuthorizationFailed"), lambda request: request.method == "GET")
    with pytest.raises(ProviderError, match="AuthorizationFailed"):
        provider.create(PROPS)
    assert vaults.values() == {}


def test_a_busy_vault_is_waited_for_and_a_refusal_does_not_quote_the_key(provider, vaults, cloud):
    cloud.inject(refusal(409, "ConflictError"), is_put, times=2)
    cloud.inject(lambda request: refusal(400, "BadRequest", message=request.body.decode()), is_put)
    with pytest.raises(ProviderError, match=r"\[the key\]") as raised:
        provider.create(PROPS)
    assert not re.search("[0-9a-f]{64}", str(raised.value))


@pytest.mark.parametrize(
    "step", [lambda provider: provider.create(PROPS), lambda provider: provider.update(ID, {}, PROPS)]
)
def test_a_deleted_key_is_recovered_or_else_the_error_says_how(provider, vaults, step):
    provider.create(PROPS)
    before = vaults.values()
    vaults.delete(ID)
    assert provider.read(ID, PROPS).outs["drift"] == ["the key is gone"]

    with pytest.raises(ProviderError, match="az keyvault secret recover --vault-name kv --name members"):
        step(provider)
    vaults.may_recover.add(DEPLOYER)
    step(provider)
    assert vaults.values() == before


@pytest.mark.parametrize(
    ("code", "message"), [("ObjectIsDeletedButRecoverable", "No."), ("Conflict", "It already exists in deleted state.")]
)
def test_a_deleted_key_is_not_taken_for_a_busy_vault(provider, vaults, cloud, code, message):
    cloud.inject(refusal(409, code, message=message), is_put)
    with pytest.raises(ProviderError, match="az keyvault secret recover"):
        provider.create(PROPS)


def test_a_purged_key_is_not_made_again_under_its_name(provider, vaults):
    provider.create(PROPS)
    vaults.may_recover.add(DEPLOYER)
    del vaults.arm.records[ID]
    with pytest.raises(ProviderError, match="is deleted"):
        provider.update(ID, PROPS, PROPS)
    assert vaults.values() == {}


@pytest.mark.parametrize(
    ("edit", "words"),
    [({"attributes": {"enabled": False}}, "is disabled"), ({"contentType": None}, "lakezone did not write")],
)
def test_a_key_that_someone_changed_is_reported_and_left_alone(provider, vaults, cloud, edit, words):
    provider.create(PROPS)
    vaults.arm.records[ID].inputs |= edit
    cloud.requests.clear()

    refreshed = provider.read(ID, PROPS).outs
    assert words in refreshed["drift"][0] and provider.diff(ID, refreshed, PROPS).changes
    for step in (lambda: provider.update(ID, refreshed, PROPS), lambda: provider.create(PROPS)):
        with pytest.raises(ProviderError, match=words):
            step()
    assert cloud.writes() == []
