"""Reads the secret keys of pseudonyms and erasures from their vaults. No error here quotes what a vault answered."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

from lakezone.core.privacy_facts import KEY_CONTENT_TYPE

from .errors import ProcessingError
from .secret_keys import ReadKey, parse_key

RETRY_BACKOFF_SECONDS = 1.0
_RETRIES = 6  # which take about a minute
_API_VERSION = "7.4"
_TOKEN_SCOPE = "https://vault.azure.net/.default"
_SECRET_URL = re.compile(r"https://[A-Za-z0-9-]+\.vault\.azure\.net/secrets/[A-Za-z0-9-]+")

_NETWORK = "The job's network must resolve the vault's name to a private endpoint, and reach that on TCP 443."
_LOST = "See 'If a key is lost' in docs/keys.md."
_ADVICE_BY_CODE = {
    "ForbiddenByConnection": _NETWORK,
    "ForbiddenByFirewall": _NETWORK,
    "ForbiddenByRbac": "The job lacks its role on the key. A new role can take ten minutes to work.",
    "SecretDisabled": f"The key is disabled. {_LOST}",
    "SecretNotFound": f"The key is deleted, or not deployed yet. {_LOST}",
}


def vault_key_reader(credential: Any) -> ReadKey:
    """Returns a reader that asks for each key once, so that a whole run works with one value."""
    return cache(lambda url: _read_key(credential, url))


def _read_key(credential: Any, url: str) -> bytes:
    from azure.core import PipelineClient
    from azure.core.exceptions import AzureError, ClientAuthenticationError
    from azure.core.pipeline.policies import BearerTokenCredentialPolicy, RetryPolicy
    from azure.core.rest import HttpRequest

    if not _SECRET_URL.fullmatch(url):  # no other host may get the token
        raise ProcessingError(f"{url} is not the address of a secret in a key vault.")
    retries = RetryPolicy(
        retry_total=_RETRIES,
        retry_connect=_RETRIES,
        retry_read=_RETRIES,
        retry_status=_RETRIES,
        retry_backoff_factor=RETRY_BACKOFF_SECONDS,
    )
    request = HttpRequest("GET", url, params={"api-version": _API_VERSION})
    with PipelineClient(url, policies=[retries, BearerTokenCredentialPolicy(credential, _TOKEN_SCOPE)]) as client:
        try:
            response = client.send_request(request, connection_timeout=20, read_timeout=60)
        except AzureError as error:
            advice = "Signing in failed." if isinstance(error, ClientAuthenticationError) else _NETWORK
            raise ProcessingError(f"The key {url} could not be read: {type(error).__name__}. {advice}") from None
    body = None
    with suppress(ValueError):
        body = response.json()
    if response.status_code != 200:
        raise ProcessingError(f"The vault refused the key {url} with HTTP {response.status_code}. {_advice(body)}")
    secret = body if isinstance(body, dict) else {}
    key = parse_key(value if isinstance(value := secret.get("value"), str) else "", url)
    if secret.get("contentType") != KEY_CONTENT_TYPE:  # or every pseudonym would change, and nobody be told
        raise ProcessingError(f"The key {url} has a version that lakezone did not write. {_LOST}")
    return key


def _advice(body: Any) -> str:
    """Goes by the innermost error code that it knows."""
    advice, error = "The next run tries again.", body.get("error") if isinstance(body, dict) else None
    while isinstance(error, dict):
        advice, error = _ADVICE_BY_CODE.get(str(error.get("code")), advice), error.get("innererror")
    return advice
