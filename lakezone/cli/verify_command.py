"""Defines `lakezone verify`, which compares the deployed stack with its plan."""

from dataclasses import replace
from typing import Annotated

import typer

from lakezone import registry
from lakezone.live.results import CheckResult

from .live_checks import Skip, checks_to_skip, plan_stack, report_and_exit, run_checks
from .options import AsJson, ConfigDir, Stack


def verify_checks() -> list[str]:
    """Returns the names that `--skip` takes."""
    feature_checks = [check for feature in registry.features() for check in feature.verify_checks]
    core_checks = ["folders", "groups", "roles", "keys", "firewalls", "endpoints"]
    return [*core_checks, *feature_checks, "triggers", "tables", "alerts"]


def verify(
    stack: Stack = "dev",
    config: ConfigDir = None,
    as_json: AsJson = False,
    skip: Skip = None,
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Only warn of this principal's or endpoint's access. Repeatable."),
    ] = None,
) -> None:
    """Compare the deployed stack with the plan, read-only. Exits 1 on a difference."""
    skipped = checks_to_skip(skip, verify_checks())
    planned, settings = plan_stack(stack, config, deployed=True)

    # Imported here, so that --help and a bad config don't wait for the Azure SDKs.
    from lakezone.live.azure_reader import AzureReader
    from lakezone.live.sign_in import NotSignedIn
    from lakezone.live.verify.tasks import unseen_by_verify, verify_tasks

    with AzureReader(settings) as azure:
        try:
            azure.sign_in()
        except NotSignedIn as failure:
            results = [CheckResult("not_checked", failure.explanation, failure.fix, fails=True, check="sign-in")]
        else:
            results = run_checks(verify_tasks(planned, azure), skipped)
    accepted = {id_.lower() for id_ in accept or ()}
    report_and_exit(stack, [_apply_accept(result, accepted) for result in results], as_json, unseen_by_verify())


def _apply_accept(result: CheckResult, accepted: set[str]) -> CheckResult:
    """Turns a result into a warning if `--accept` names its holder."""
    if result.holder and result.holder.lower() in accepted:
        return replace(result, status="warning", message=f"accepted: {result.message}", fix=None, fails=False)
    return result
