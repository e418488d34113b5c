"""Runs the Action as a runner would: the steps of action.yml, or the entry point alone."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from .github_server import NUMBER, REPOSITORY, TOKEN

_EXPRESSION = re.compile(r"\$\{\{ *([\w.-]+) *\}\}")


@dataclass
class Run:
    status: int = 0
    log: str = ""
    summary: str = ""
    outputs: dict = field(default_factory=dict)
    steps: dict = field(default_factory=dict)
    """The environment of each step that ran, by its name or action."""


@dataclass
class Workflow:
    server: object
    folder: Path
    action: Path
    runner_temp: Path
    caches: set

    @property
    def workspace(self):
        (self.folder / "workspace").mkdir(exist_ok=True)
        return self.folder / "workspace"

    def pull_event(self):
        return json.loads(json.dumps({"number": NUMBER, "pull_request": self.server.pull}))

    def steps(self, event=None, **inputs):
        """The composite action. Stand-ins play the two actions that it uses."""
        action = yaml.safe_load((self.action / "action.yml").read_text(encoding="utf-8"))
        context = {"github.token": TOKEN, "runner.temp": str(self.runner_temp)}

        def filled(text):
            return _EXPRESSION.sub(lambda found: context[found.group(1)], text)

        given = {name.replace("_", "-"): str(value) for name, value in inputs.items()}
        assert set(given) <= set(action["inputs"])
        for name, declared in action["inputs"].items():
            context[f"inputs.{name}"] = given.get(name, filled(declared["default"]))
        run, common = Run(), self._environment(event)
        for step in action["runs"]["steps"]:
            if "if" in step:
                name, value = re.fullmatch(r"(\S+) != '(\w+)'", step["if"]).groups()
                if context[name] == value:
                    continue
            env = common | {name: filled(value) for name, value in step.get("env", {}).items()}
            run.steps[step.get("name") or step["uses"].partition("@")[0]] = env
            if "uses" in step:
                outputs = self._stand_in(step["uses"], {key: filled(str(value)) for key, value in step["with"].items()})
            else:
                assert "${{" not in step["run"]
                command = [shutil.which("bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
                outputs = self._execute(command, filled(step["working-directory"]), env, run)
            context |= {f"steps.{step.get('id')}.outputs.{name}": value for name, value in outputs.items()}
            if run.status:
                break
        if "steps.publish.outputs.outcome" in context:
            run.outputs = {name: filled(output["value"]) for name, output in action["outputs"].items()}
            assert run.outputs == outputs
        return self._checked(run)

    def entry_point(self, event=None, env=None, **inputs):
        """`inktrace-action` as this environment has it, which is quicker."""
        given = {f"INPUT_{name.upper()}": str(value) for name, value in inputs.items()}
        run, env = Run(), self._environment(event) | {"GITHUB_TOKEN": TOKEN} | given | (env or {})
        run.outputs = self._execute([shutil.which("inktrace-action")], self.workspace, env, run)
        return self._checked(run)

    def _environment(self, event):
        (self.folder / "event.json").write_text(json.dumps(self.pull_event() if event is None else event))
        (self.folder / "summary.md").write_text("")
        return os.environ | {
            "GITHUB_ACTION_PATH": str(self.action),
            "GITHUB_API_URL": self.server.api_url,
            "GITHUB_SERVER_URL": self.server.url,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_EVENT_PATH": str(self.folder / "event.json"),
            "GITHUB_OUTPUT": str(self.folder / "outputs"),
            "GITHUB_STEP_SUMMARY": str(self.folder / "summary.md"),
            "GITHUB_WORKSPACE": str(self.workspace),
            "RUNNER_TEMP": str(self.runner_temp),
            "no_proxy": "127.0.0.1",
        }

    def _stand_in(self, action, arguments):
        if action.startswith("actions/setup-python@"):
            assert arguments["update-environment"] == "False"
            return {"python-path": sys.executable}
        if action.startswith("actions/cache/save@"):
            assert Path(arguments["path"]).is_dir()
            self.caches.add(arguments["key"])
        return {"cache-hit": "true" if arguments["key"] in self.caches else ""}

    def _execute(self, command, folder, env, run):
        (self.folder / "outputs").write_text("")
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
        run.status, run.log = done.returncode, run.log + done.stdout + done.stderr
        return dict(line.split("=", 1) for line in (self.folder / "outputs").read_text(encoding="utf-8").splitlines())

    def _checked(self, run):
        run.summary = (self.folder / "summary.md").read_text(encoding="utf-8")
        assert not self.server.violations, self.server.violations
        published = [run.log, run.summary, *run.outputs.values(), *(entry["body"] for entry in self.server.comments)]
        assert not any(TOKEN in text for text in published), published
        assert "Traceback" not in run.log, run.log
        return run
