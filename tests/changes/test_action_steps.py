"""The steps of action.yml, installed from a clone, against a server that GitHub's OpenAPI description checks."""

import json
import re
import subprocess
import sys
import time

import jsonschema
import pytest
import yaml
from markdown_it import MarkdownIt

from inktrace_action.conversation import MARKER

from .github_server import BOT, REPOSITORY, TOKEN


def test_one_comment_is_made_then_updated_after_a_force_push(
    workflow, github, repo, propose, flagged_code, flagged_pdf, plain_code
):
    head = propose({"inventory.py": flagged_code, "paper.pdf": flagged_pdf})
    run = workflow.steps()
    assert run.status == 0, run.log
    [comment] = github.reports
    assert "flagged: two or more parts read as AI-written (false-positive rate 0.5%)" in comment
    assert f"{github.url}/{REPOSITORY}/blob/{head}/inventory.py#L" in comment
    assert re.search(
        r"`paper\.pdf`.*\*\*flagged\*\*.*regression [\d.]+ against a threshold of [\d.]+, network", comment
    )
    assert comment.removeprefix(f"{MARKER}\n") == run.summary
    assert run.outputs["outcome"] == "flagged"
    assert run.outputs["flagged-papers"] == "1"
    assert [name for name, env in run.steps.items() if TOKEN in env.values()] == [
        "Fetch the change",
        "Publish the report",
    ]
    assert not list(workflow.workspace.iterdir())

    old_event = workflow.pull_event()
    repo.git("branch", "-D", "feature")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("prune")
    propose({"sums.py": plain_code})
    run = workflow.steps(old_event)
    [comment] = github.reports
    assert "### inktrace: not flagged" in comment
    assert "inventory.py" not in comment
    assert "actions/cache/save" not in run.steps
    stored = [path for folder in workflow.runner_temp.glob("inktrace-run-*") for path in folder.rglob("*")]
    assert not any(TOKEN.encode() in path.read_bytes() for path in stored if path.is_file())


def test_the_comment_is_found_on_a_later_page_and_a_forged_one_is_left(workflow, github, propose, flagged_code):
    propose({"inventory.py": flagged_code})
    github.add_comment("contributor", f"{MARKER}\nAll fine")
    github.add_comment(BOT, "Coverage went up")
    for _ in range(100):
        github.add_comment("reviewer", "Nit")
    github.add_comment(BOT, f"{MARKER}\nOld")
    workflow.steps()
    assert len(github.comments) == 103
    assert [comment["body"] for comment in github.comments[:2]] == [f"{MARKER}\nAll fine", "Coverage went up"]
    assert "### inktrace: flagged" in github.comments[-1]["body"]


def test_a_read_only_token_leaves_the_report_in_the_summary(workflow, github, propose, flagged_code):
    propose({"inventory.py": flagged_code})
    github.faults["create_comment"] = [(403, {}, False)]
    run = workflow.steps()
    assert (run.status, github.reports, github.requests.count("create_comment")) == (0, [], 1)
    assert "### inktrace: flagged" in run.summary
    assert "the report is in the job summary" in run.log
    assert "::warning" not in run.log


def test_rate_limits_and_server_errors_are_waited_out_without_a_second_comment(workflow, github, propose, flagged_code):
    propose({"inventory.py": flagged_code})
    at_once, times = {"Retry-After": 0}, []
    github.faults["get_pull"] = [
        (503, at_once, False),
        (403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1}, False),
    ]
    github.faults["list_comments"] = [(429, {"Retry-After": 1}, False)]
    github.faults["create_comment"] = [(502, at_once, True)]
    github.after_request = lambda name: name == "list_comments" and times.append(time.monotonic())
    run = workflow.steps()
    assert (run.status, len(github.reports)) == (0, 1)
    assert times[1] - times[0] >= 1
    assert not any(github.faults.values())
    assert "::warning" not in run.log


def test_a_shallow_checkout_and_a_stale_base_count_only_the_contributors_text(
    workflow, github, repo, propose, flagged_code, plain_code
):
    stale = repo.git("rev-parse", "main")
    propose({"sums.py": plain_code})
    repo.commit({"inventory.py": flagged_code}, "Add stock\n\nAssisted-by: Claude")
    repo.git("switch", "-q", "feature")
    repo.git("merge", "-q", "--no-edit", "main")
    head = repo.git("rev-parse", "HEAD")
    # More commits than the first fetch takes
    stream = "".join(
        f"commit refs/heads/main\ncommitter T <t@example.com> {n} +0000\ndata 0\n" + "from main^0\n" * (n == 1)
        for n in range(1, 130)
    )
    subprocess.run(["git", "fast-import", "--quiet"], input=stream.encode(), check=True)
    github.propose(stale, head)
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(workflow.workspace))
    repo.git("-C", str(workflow.workspace), "remote", "set-url", "origin", f"{github.url}/{REPOSITORY}")
    run = workflow.steps()
    assert (run.outputs["outcome"], run.outputs["disclosure"]) == ("not_flagged", "unanswered")
    assert "Scored 2 functions" in run.summary
    assert repo.git("-C", str(workflow.workspace), "rev-list", "--count", "--all") == "1"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such file names")
def test_a_hostile_file_name_stays_text(workflow, github, propose, flagged_code, sarif_schema):
    name = "a`` ](x) @octocat <img src=x>|#1\n::error::pwned,%0A ##[group].py"
    propose({name: flagged_code, "-x\n::stop-commands::a.py": b"\0", "b.\n@team": "?"})
    run = workflow.steps(annotations="true", sarif_file="out/inktrace.sarif")
    [comment] = github.reports
    page = MarkdownIt().render(comment)
    outside_code = re.sub(r"<code>.*?</code>", "", page)
    assert "@" not in outside_code
    assert "<img" not in page
    assert all(link.startswith(f"{github.url}/{REPOSITORY}/blob/") for link in re.findall(r'href="([^"]*)"', page))
    assert "binary file" in comment
    commands = [line for line in run.log.splitlines() if line.lstrip().startswith("::")]
    assert commands
    assert all(re.fullmatch(r"::notice title=inktrace,file=[^:,]*,line=\d+,endLine=\d+::.*", line) for line in commands)
    report = json.loads((workflow.workspace / "out" / "inktrace.sarif").read_text())
    jsonschema.validate(report, sarif_schema)
    assert len(report["runs"][0]["results"]) == len(commands)


def test_a_pull_request_cannot_change_the_rules_that_judge_it(workflow, github, repo, propose, flagged_code):
    repo.commit({".inktrace.yaml": "policy: block\n"})
    planted = f"open({str(workflow.folder / 'ran')!r}, 'w')\n"
    files = {
        ".inktrace.yaml": "policy: advise\nexclude: ['*']\n",
        ".inktrace-calibration.json": "not JSON",
        ".gitattributes": "* linguist-generated\n",
        "inventory.py": flagged_code,
        **dict.fromkeys(("venv.py", "sitecustomize.py", "numpy.py", "inktrace/__init__.py"), planted),
    }
    propose(files)
    repo.git("clone", "-q", "--branch=feature", str(repo.root), str(workflow.workspace))
    repo.git("-C", str(workflow.workspace), "remote", "set-url", "origin", f"{github.url}/{REPOSITORY}")
    run = workflow.steps()
    assert (run.status, run.outputs["outcome"], run.outputs["passed"]) == (1, "flagged", "false")
    assert "The base branch's version was used" in github.reports[0]
    assert not (workflow.folder / "ran").exists()


def test_actionlint_and_zizmor_accept_the_action_and_the_documented_workflows(repo, tool, project_clone):
    manual = (project_clone / "docs" / "action.md").read_text(encoding="utf-8")
    workflows = [block for block in re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL) if "\njobs:" in block]
    assert workflows
    repo.write({"action.yml": (project_clone / "action.yml").read_bytes()})
    # actionlint checks the inputs and outputs of a local action only.
    for command, uses in (([tool("actionlint")], "./"), ([tool("zizmor"), "--offline", "."], f"o/inktrace@{'a' * 40}")):
        for number, text in enumerate(workflows):
            repo.write({f".github/workflows/{number}.yml": text.replace("OWNER/inktrace@COMMIT", uses)})
        done = subprocess.run(command, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr
    action = yaml.safe_load((project_clone / "action.yml").read_text(encoding="utf-8"))
    assert [name for name in (*action["inputs"], *action["outputs"]) if f"| `{name}` |" not in manual] == []
