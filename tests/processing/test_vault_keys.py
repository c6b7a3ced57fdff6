"""The job's reader of secret keys, against a loopback vault."""

import traceback

import pytest

from lakezone.processing import vault_keys
from lakezone.processing.errors import ProcessingError
from tests.support.fake_vaults import Identity, refusal
from tests.support.loopback import HANG_UP, Response

URL = "https://kv.vault.azure.net/secrets/members"
VALUE = "5ec2e7" + "ab" * 29


@pytest.fixture
def read_key(cloud, monkeypatch):
    monkeypatch.setattr(vault_keys, "RETRY_BACKOFF_SECONDS", 0)
    return vault_keys.vault_key_reader(Identity("job"))


def test_a_key_is_read_once_through_passing_failures(read_key, cloud):
    secret = Response(body={"value": VALUE, "contentType": "lakezone key"})
    for response in (HANG_UP, refusal(429, "Throttled"), refusal(503, "Busy"), secret):
        cloud.inject(response)

    assert read_key(URL) == read_key(URL) == bytes.fromhex(VALUE)
    assert len(cloud.requests) == 4
    assert cloud.requests[-1].headers["authorization"] == "Bearer https://vault.azure.net/.default|job"


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (refusal(403, "Forbidden", "ForbiddenByRbac", VALUE), "lacks its role"),
        (refusal(403, "Forbidden", "ForbiddenByConnection"), "private endpoint"),
        (refusal(403, "Forbidden", "SecretDisabled"), "is disabled"),
        (refusal(404, "SecretNotFound"), "is deleted"),
        (Response(500, body=VALUE.encode()), "HTTP 500"),
        (Response(302, headers={"Location": "https://other.vault.azure.net/secrets/members"}), "HTTP 302"),
        (Response(body={"value": VALUE + "00"}), "64 hexadecimal digits"),
        (Response(body=f'{{"value": "{VALUE}'.encode()), "64 hexadecimal digits"),
        (Response(body={"value": VALUE}), "lakezone did not write"),
        (HANG_UP, "could not be read"),
    ],
)
def test_a_failure_names_its_cause_and_never_the_value(read_key, cloud, response, words):
    cloud.inject(response, times=99)
    with pytest.raises(ProcessingError, match=words) as raised:
        read_key(URL)
    assert VALUE[:6] not in "".join(traceback.format_exception(raised.value))
    assert {request.host for request in cloud.requests} == {"kv.vault.azure.net"}


def test_no_host_but_a_vault_gets_the_token(read_key, cloud):
    with pytest.raises(ProcessingError, match="not the address of a secret"):
        read_key("https://kv.lakezone.test/secrets/members")
    assert cloud.requests == []
