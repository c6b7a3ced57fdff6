"""Gets the two plans that a diff compares: the base's, and then this change's.

Each is planned in a fresh process, with its own code. The work tree is left as it is.
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from lakezone.config.recorded_settings import RecordedSettings, read_settings
from lakezone.config.stack_file import read_stack, stack_names
from lakezone.core.problems import quoted
from lakezone.plan.saved import SavedPlan

from .snapshot import DiffError, PlanSnapshot


def against_ref(stack: str, config_dir: Path | None, ref: str) -> tuple[PlanSnapshot, PlanSnapshot]:
    """Plans the project as it is at a git commit, and as it is now."""
    with tempfile.TemporaryDirectory(prefix="lakezone-") as scratch:
        base = _check_out(ref, Path(scratch))
        if stack not in stack_names(base):  # a new project or environment
            return PlanSnapshot.empty(stack), _plan_this_change(stack, config_dir)
        if not (base / "lakezone").is_dir() and _pin(base) != _pin(Path()):
            raise DiffError(
                f"{ref} pins another lakezone ({_pin(base)}), which is not the one installed. Install that one, run "
                f"`lakezone plan --stack {stack} --json` on {ref}, and pass the output with --base-plan FILE."
            )
        base_config = config_dir
        if config_dir and config_dir.is_absolute():
            if not config_dir.is_relative_to(Path.cwd()):
                raise DiffError(f"{config_dir} is outside the project, so {ref} doesn't have it. Use --base-config.")
            base_config = config_dir.relative_to(Path.cwd())
        before, after = _plan_both(stack, config_dir, base, base_config, f"the base, {ref},")
        folder = base_config or read_stack(base, stack).plain("lakezone:configDir") or "config"
        return _with_settings(before, base / folder), after


def against_config(stack: str, config_dir: Path | None, base_config: Path) -> tuple[PlanSnapshot, PlanSnapshot]:
    """Plans the project with another config folder, and with its own."""
    return _plan_both(stack, config_dir, Path(), base_config, f"the base, {base_config},")


def against_plan(
    stack: str, config_dir: Path | None, file: Path, base_config: Path | None = None
) -> tuple[PlanSnapshot, PlanSnapshot]:
    """Reads the base from a saved `plan --json`, and plans the project as it is now.

    `base_config` is the config that the saved plan was made from.
    """
    base = PlanSnapshot.of(SavedPlan.read(file, stack), str(file))
    return _with_settings(base, base_config) if base_config else base, _plan_this_change(stack, config_dir)


def _with_settings(snapshot: PlanSnapshot, config_dir: Path) -> PlanSnapshot:
    """Gives a plan from lakezone 0.1, which has no record of its settings, those in its config folder."""
    if snapshot.settings:
        return snapshot
    return replace(snapshot, settings=RecordedSettings.model_validate(read_settings(config_dir, snapshot.stack)))


def _plan_both(
    stack: str, config_dir: Path | None, base_project: Path, base_config: Path | None, base_label: str
) -> tuple[PlanSnapshot, PlanSnapshot]:
    """Plans the base and this change at the same time."""
    with ThreadPoolExecutor() as pool:
        before = pool.submit(_plan, base_project, stack, base_config, base_label)
        after = _plan_this_change(stack, config_dir)
    return before.result(), after


def _plan_this_change(stack: str, config_dir: Path | None) -> PlanSnapshot:
    return _plan(Path(), stack, config_dir, "this change")


def _plan(project: Path, stack: str, config_dir: Path | None, label: str) -> PlanSnapshot:
    """Runs `lakezone plan --json` in a project folder. `label` is what an error calls that version."""
    # -m puts the project first on the import path, so a checkout of lakezone plans with its own code.
    command = [sys.executable, "-B", "-m", "lakezone", "plan", "--json", f"--stack={stack}"]
    if config_dir:
        command.append(f"--config={config_dir}")
    environment = {name: text for name, text in os.environ.items() if name != "PYTHONSAFEPATH"}
    result = subprocess.run(command, cwd=project, env=environment, capture_output=True, check=False)
    if result.returncode:
        errors = result.stderr.decode(errors="replace")
        raise DiffError(f"{label[0].upper()}{label[1:]} can't be planned:\n{errors}".rstrip())
    return PlanSnapshot.read(json.loads(result.stdout), f"The plan of {label}")


def _check_out(ref: str, scratch: Path) -> Path:
    """Writes a commit's files into the scratch folder, and returns the project's folder among them.

    It uses an index of its own, so that the repository's index and work trees are untouched.
    """

    def git(*arguments: str, failure: str, cwd: str = ".") -> str:
        environment = os.environ | {"GIT_INDEX_FILE": str(scratch / "index")}
        result = subprocess.run(
            ["git", *arguments], cwd=cwd, env=environment, capture_output=True, text=True, check=False
        )
        if result.returncode:
            raise DiffError(f"{failure} {result.stderr.strip()}".strip())
        return result.stdout.removesuffix("\n")

    no_repository = "--base needs a git repository. Without one, use --base-config or --base-plan."
    top = git("rev-parse", "--show-toplevel", failure=no_repository)
    prefix = git("rev-parse", "--show-prefix", failure=no_repository)
    no_commit = f"git has no commit {quoted(ref)}. In CI, fetch it first."
    commit = git("rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{commit}}", failure=no_commit)
    git("read-tree", commit, failure=no_commit, cwd=top)
    git(
        "checkout-index",
        "--all",
        "--ignore-skip-worktree-bits",
        f"--prefix={scratch}/tree/",
        failure=no_commit,
        cwd=top,
    )
    return scratch / "tree" / prefix


def _pin(project: Path) -> str | None:
    """Returns the line of the project's requirements.txt that says which lakezone to install."""
    file = project / "requirements.txt"
    lines = file.read_text(encoding="utf-8-sig").splitlines() if file.is_file() else []
    return next((line.strip() for line in lines if line.startswith(("lakezone", "git+file:"))), None)
