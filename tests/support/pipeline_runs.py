"""Acts out a pipeline's activities on files in memory, as documented. Microsoft's framework runs the pipeline."""

import json
import os
import re
import subprocess
import uuid
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from urllib.parse import unquote, urlsplit

from lakezone.arm.shapes import request_body
from tests.support.factory import maps_in
from tests.support.project import ROOT
from tests.support.tools import dotnet_root, python_environment


@dataclass
class File:
    content: str
    changed: str = "2020-01-01T00:00:00Z"


class Failed(Exception):
    pass


class BadExpression(Exception):
    """An expression can't be evaluated, which in Azure fails the run."""


def start_framework():
    settings = {
        "DOTNET_ROOT": dotnet_root(),
        "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        "TZ": "UTC",
    }
    command = [python_environment("pipelines") / "bin/python", ROOT / "tools/pipelines/run.py"]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=os.environ | settings
    )


class Runs:
    """`files` is by `<container>/<path>`, and a source's container is `source`."""

    def __init__(self, framework, plan):
        self._framework, self._plan = framework, plan
        self.files = {}
        self.fail_on = None  # the end of the path of a file whose next copy fails halfway
        self.others = lambda activity: None  # gives the output of any other activity
        self.write_once = ()
        self._seconds_ahead = count(step=5)

    def under(self, prefix):
        return {path.removeprefix(prefix): each.content for path, each in self.files.items() if path.startswith(prefix)}

    def run(self, name, at="2027-03-04T05:06:07Z", **parameters):
        """Returns whether it succeeded."""
        resource = next(each for each in self._plan.resources if each.inputs.get("pipelineName") == name)
        pipeline = request_body(resource.kind, resource.inputs) | {"name": name}
        self.run_id = str(uuid.uuid4())
        system = {"TriggerTime": at, "RunId": self.run_id, "SecondsAhead": str(next(self._seconds_ahead))}
        # The framework has no system variables, so they go in as parameters.
        text = re.sub(r"pipeline\(\)\.(TriggerTime|RunId)", r"pipeline().parameters.\1", json.dumps(pipeline))
        pipeline = json.loads(self._with_clock(text))
        pipeline["properties"].setdefault("parameters", {}).update({key: {"type": "String"} for key in system})
        handled = {
            each["activity"] for each in _dependencies(pipeline) if each["dependencyConditions"] != ["Succeeded"]
        }
        succeeded, activity = True, self._exchange({"pipeline": pipeline, "parameters": parameters | system})
        while activity:
            try:
                outcome = {"status": "Succeeded", "output": self._act(activity)}
            except Failed:
                succeeded = False
                outcome = {"status": "Failed", "output": {}} if activity["name"] in handled else None
            activity = self._exchange(outcome)
        return succeeded

    def _with_clock(self, pipeline_text):
        """Puts some seconds between one run and the next, as there always are in Azure."""
        return pipeline_text.replace("utcNow()", "addSeconds(utcNow(), int(pipeline().parameters.SecondsAhead))")

    def _exchange(self, message):
        print(json.dumps(message), file=self._framework.stdin, flush=True)
        answer = json.loads(self._framework.stdout.readline())
        if answer and "error" in answer:
            raise BadExpression(answer["error"])
        return answer

    def _act(self, activity):
        settings = activity["typeProperties"]
        if activity["type"] == "Fail":
            raise Failed
        if activity["type"] == "Copy":
            return self._copy(self._place(activity["inputs"][0]), self._place(activity["outputs"][0]), settings)
        if activity["type"] == "Delete":
            place = self._place(settings["dataset"])
            self.files = {path: each for path, each in self.files.items() if not path.startswith(f"{place}/")}
            return {}
        if activity["type"] == "GetMetadata":
            place = self._place(settings["dataset"])
            children = {path.partition("/")[:2] for path in self.under(f"{place}/")}
            items = [{"name": name, "type": "Folder" if more else "File"} for name, more in sorted(children)]
            exists = place in self.files or bool(items)
            is_absent = "exists" in settings["fieldList"] and not exists
            return {"exists": False} if is_absent else {"exists": exists, "childItems": items}
        if activity["type"] == "WebActivity" and settings["method"] == "PUT":
            assert " " not in settings["url"] and not urlsplit(settings["url"]).fragment
            path = unquote(urlsplit(settings["url"]).path[1:])
            if path in self.files and settings["headers"].get("If-None-Match") == "*":
                raise Failed
            return self._write(path, settings["body"])
        return self.others(activity) or {}

    def _place(self, reference):
        dataset = next(
            each for each in self._plan.resources if each.inputs.get("datasetName") == reference["referenceName"]
        )
        given = reference["parameters"]
        parts = (
            given.get("container", "source"),
            given["folder"],
            dataset.inputs["properties"]["location"].get("fileName"),
        )
        return "/".join(filter(None, parts))

    def _copy(self, origin, target, settings):
        read = settings["source"]["storeSettings"]
        pattern = re.sub(r"\^(.)|(.)", _wildcard, read["wildcardFileName"])
        start, end = (
            datetime.fromisoformat(read.get(f"modifiedDatetime{key}", "0001-01-01T00:00Z")) for key in ("Start", "End")
        )
        for path, content in sorted(self.under(f"{origin}/").items()):
            changed = datetime.fromisoformat(self.files[f"{origin}/{path}"].changed)
            chosen = re.fullmatch(pattern, path.rpartition("/")[2]) and (read["recursive"] or "/" not in path)
            if not (chosen and start <= changed < end):
                continue
            if self.fail_on and path.endswith(self.fail_on):
                self.fail_on = None
                self._write(f"{target}/{path}", "")
                raise Failed
            self._write(f"{target}/{path}", content)
            if read.get("deleteFilesAfterCompletion"):
                del self.files[f"{origin}/{path}"]
        return {}

    def _write(self, path, content):
        if path in self.files and path.startswith(self.write_once):
            raise Failed
        self.files[path] = File(content)
        return {}


def _wildcard(match):
    return re.escape(match[1]) if match[1] else {"*": ".*", "?": "."}.get(match[2], re.escape(match[2]))


def _dependencies(pipeline):
    return [each for each in maps_in(pipeline) if "dependencyConditions" in each]
