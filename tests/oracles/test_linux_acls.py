"""The evaluator against the kernel's own POSIX ACLs, on seeded random estates.

Data Lake Storage differs in three documented ways. A group that grants too little falls through to `other`, and
the mask applies to `other`: an answer may differ only where one of those comes into play. Appending needs `rw`,
which lakezone never asks about.
"""

import json
import os
import random
import shutil
import subprocess
import sys

import pytest

from lakezone.analysis.access.decide import decide_directly
from lakezone.analysis.access.model import AccessModel
from lakezone.analysis.access.questions import find_principal
from lakezone.core.acl_text import acl_text
from lakezone.core.type_tokens import MEMBERSHIP
from lakezone.plan.graph import Graph
from lakezone.plan.resource import Resource
from tests.support.project import PLATFORM, ZONE, guid
from tests.support.queries import of_type

pytestmark = pytest.mark.slow

PROBE = """
import json, os, sys
user, groups, checks = json.load(sys.stdin)
os.setgroups(groups); os.setgid(user); os.setuid(user)
print(json.dumps([os.access(path, mode) for path, mode in checks]))
"""
WX, RX = os.W_OK | os.X_OK, os.R_OK | os.X_OK


@pytest.fixture(autouse=True)
def needs_root_and_setfacl():
    if os.geteuid() or not shutil.which("setfacl"):
        pytest.skip("Comparing with the kernel needs root and setfacl.")


class Disk:
    """Managed folders as directories. What lies below them gets its ACL from the kernel."""

    def __init__(self, root):
        self.root, self._numbers = root, {}
        root.mkdir()

    def number(self, id_):
        return self._numbers.setdefault(id_, 20_000 + len(self._numbers))

    def make(self, path, acl):
        directory = self.root / path
        directory.mkdir()
        entries = (entry.split(":") for entry in acl.split(","))
        text = ",".join(":".join([*kind, id_ and str(self.number(id_)), bits]) for *kind, id_, bits in entries)
        subprocess.run(["setfacl", "-k", "-n", "--set", text, directory], check=True)
        previous = os.umask(0o027)
        (directory / "sub").mkdir()
        (directory / "a.csv").touch()
        (directory / "sub/a.csv").touch()
        os.umask(previous)

    def answers(self, user, groups, checks):
        sent = json.dumps([self.number(user), list(map(self.number, groups)), checks])
        result = subprocess.run(
            [sys.executable, "-I", "-S", "-c", PROBE],
            input=sent,
            cwd=self.root,
            capture_output=True,
            text=True,
            check=True,
        )
        return json.loads(result.stdout)

    def may_differ(self, path, mode, user, groups):
        parts = path.split("/")
        for depth in range(1, len(parts) + 1):
            wanted = (
                {bit for bit, flag in zip("rwx", (4, 2, 1), strict=True) if mode & flag}
                if depth == len(parts)
                else {"x"}
            )
            listing = subprocess.check_output(["getfacl", "-acnE", "/".join(parts[:depth])], cwd=self.root, text=True)
            acl = {key: set(bits) for key, _, bits in (line.rpartition(":") for line in listing.split())}
            in_a_group = any(f"group:{self.number(group)}" in acl for group in groups)
            if wanted <= acl["other:"] and (in_a_group or not wanted <= acl.get("mask:", wanted)):
                return True
        return False


def questions(lake):
    """Each with what the kernel is asked: a path and the bits."""
    for folder in lake.folders:
        at = f"{folder.container_name}/{folder.path}".rstrip("/")
        yield "list", lake.target_of(folder), (at, RX)
        yield "read", lake.target_of(folder), (f"{at}/a.csv", os.R_OK)
        yield "write", lake.target_of(folder), (at, WX)
        yield "delete", lake.target_of(folder, ("a.csv",)), (at, WX)
        yield "list", lake.target_of(folder, ("sub",)), (f"{at}/sub", RX)
        yield "read", lake.target_of(folder, ("sub", "a.csv")), (f"{at}/sub/a.csv", os.R_OK)
        yield "write", lake.target_of(folder, ("sub", "b.csv")), (f"{at}/sub", WX)


def compare(lake, disk, who, user, groups):
    """Returns how many were allowed, and the checks on which the two differ."""
    asked = list(questions(lake))
    theirs = disk.answers(user, groups, [check for *_, check in asked])
    # The kernel knows nothing of indirect routes, such as the pipeline that moves an inbox's files to raw.
    ours = [decide_directly(lake, who, operation, target).allowed for operation, target, _ in asked]
    return sum(theirs), [check for (*_, check), left, right in zip(asked, ours, theirs, strict=True) if left != right]


def all_groups(member, direct):
    return set(direct.get(member, ())).union(*(all_groups(group, direct) for group in direct.get(member, ())))


@pytest.mark.parametrize("seed", range(4))
def test_on_lakezones_own_estates_no_answer_differs(project, tmp_path, seed):
    chance = random.Random(seed)
    users, teams = [f"user{number}" for number in range(5)], [f"team{number}" for number in range(4)]
    names = [*users, *teams, "product:churn", "integration:crm"]

    def some():
        return chance.sample(names, chance.randint(0, 2))

    def layer():
        return {each: {"readers": some(), "writers": some()} for each in ("general", "sensitive")}

    principals = {name: {"type": "user", "object_id": guid(number)} for number, name in enumerate(users)}
    principals |= {
        name: {"type": "group", "members": chance.sample(users + teams[:n], 2)} for n, name in enumerate(teams)
    }
    project.set(PLATFORM, principals=principals).set(
        ZONE, browsers=some(), general_readers={"enriched": some(), "curated": some()}
    )
    inbox = {"general": {"writers": some()}}
    project.set("zones/sales/integrations/a.yaml", owner="a@example.com", raw=layer(), enriched=layer(), inbox=inbox)
    project.set("zones/sales/products/b.yaml", owner="b@example.com", curated=layer(), retired=seed == 3)
    project.set("zones/sales/workspaces/c.yaml", owner="c@example.com", workspace=layer())
    plan = project.plan()
    lake, disk, direct = AccessModel(Graph(plan.resources)), Disk(tmp_path / "lake"), {}
    for folder in plan.folders:
        disk.make(f"{folder.container}/{folder.path}", folder.acl)
    for membership in of_type(plan, MEMBERSHIP):
        direct.setdefault(membership.inputs["memberObjectId"], []).append(membership.inputs["groupObjectId"])

    allowed = 0
    for name, principal in plan.principals.items():
        user = principal.object_id
        count, differing = compare(lake, disk, find_principal(lake, name, "sales"), user, all_groups(user, direct))
        assert differing == []
        allowed += count
    assert allowed > 200


def test_on_any_acls_answers_differ_only_as_documented(tmp_path):
    users, groups = [guid(number) for number in range(4)], [guid(number) for number in range(10, 15)]
    allowed = differed = 0
    for seed in range(40):
        chance = random.Random(seed)

        def acl(scope, chance=chance):
            def entry(kind, likely, **id_):
                bits = "".join(bit if chance.random() < likely else "-" for bit in "rwx")
                return {"scope": scope, "type": kind, "permissions": bits, **id_}

            named = [entry("user", 0.7, id=id_) for id_ in chance.sample(users, 1)]
            named += [entry("group", 0.75, id=id_) for id_ in chance.sample(groups, 3)]
            return [entry("user", 1), entry("group", 0.5), *named, entry("mask", 0.9), entry("other", 0.3)]

        folders = [
            {"path": path, "acl": acl("access") + acl("default") * (chance.random() < 0.7)} for path in ("", "a", "a/b")
        ]
        direct = {user: chance.sample(groups, 2) for user in users} | {groups[0]: [groups[1]], groups[1]: [groups[2]]}
        inputs = [
            (
                "pulumi-python:dynamic/lakezone:Folders",
                {"adopt": False, "zone": "z", "layer": "raw", "account": "a", "container": "raw", "folders": folders},
            )
        ]
        inputs += [
            (MEMBERSHIP, {"groupObjectId": group, "memberObjectId": member})
            for member in direct
            for group in direct[member]
        ]
        resources = (
            Resource(str(n), token, str(n), "", None, None, given, [], {}, False, False)
            for n, (token, given) in enumerate(inputs)
        )
        lake, disk = AccessModel(Graph(resources)), Disk(tmp_path / str(seed))
        for folder in folders:
            disk.make(f"raw/{folder['path']}", acl_text(folder["acl"]))

        for user in users:
            count, differing = compare(lake, disk, lake.principals[user], user, all_groups(user, direct))
            assert [
                check for check in differing if not disk.may_differ(*check, user, all_groups(user, direct))
            ] == [], seed
            allowed, differed = allowed + count, differed + len(differing)
    assert 0 < differed < allowed / 4
