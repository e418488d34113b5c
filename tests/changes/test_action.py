"""The Action's entry point: events, policies, labels and failures."""

import re
import subprocess
import sys

import pytest

from inktrace_action.conversation import MARKER
from inktrace_action.job import Job, Result, load, save
from inktrace_action.scan import scan

from .github_server import BOT, NUMBER, TOKEN

TEMPLATE = "## What\n\nDescribe the change.\n\n- [ ] I used AI for this change\n- [ ] No AI tools were used\n"


def test_a_checkout_is_enough_to_create_and_update_the_comment(
    workflow, github, repo, propose, plain_code, flagged_pdf
):
    propose({"sums.py": plain_code, "paper.pdf": flagged_pdf})
    local = {"GITHUB_WORKSPACE": str(repo.root)}
    github.faults["git"] = True
    assert workflow.entry_point(env=local).outputs["comment-url"] == github.comments[0]["html_url"]
    propose({"more.py": "x = 1\n"})
    workflow.entry_point(env=local)
    assert len(github.reports) == 1
    assert [name for name in github.requests if name.endswith("_comment")] == ["create_comment", "update_comment"]
    assert "`paper.pdf`" in github.reports[0]


def test_nothing_to_report_makes_no_comment(workflow, github, propose, plain_code):
    propose({"sums.py": plain_code})
    run = workflow.entry_point()
    assert (run.status, github.comments) == (0, [])
    assert "not flagged" in run.summary
    assert "undisclosed" not in (run.summary + run.log).lower()


def test_require_disclosure_fails_on_a_missing_answer_and_never_on_a_score(
    workflow, github, repo, propose, flagged_code, flagged_prose
):
    repo.commit({".inktrace.yaml": "policy: require-disclosure\n", ".github/PULL_REQUEST_TEMPLATE.md": TEMPLATE})
    propose({"inventory.py": flagged_code})
    github.pull["body"] = TEMPLATE
    event = workflow.pull_event()
    run = workflow.entry_point(event)
    assert (run.status, run.outputs["disclosure"]) == (1, "unanswered")
    assert "AI-assisted: yes" in github.reports[0]
    assert "**Description:** not scored" in github.reports[0]
    github.pull["body"] = flagged_prose + TEMPLATE.replace("[ ] No", "[x] No").replace("\n", "\r\n")
    run = workflow.entry_point(event)
    assert (run.status, run.outputs["disclosure"], run.outputs["outcome"]) == (0, "declared_none", "flagged")
    assert "rate not measured; not part of the verdict" in github.reports[0]


def test_block_fails_on_declared_ai_until_a_label_waives_it(workflow, github, propose, plain_code):
    propose({"sums.py": plain_code}, "Add sums\n\nAssisted-by: Claude")
    assert workflow.entry_point(policy="block").status == 1
    assert "`Assisted-by: Claude`" in github.reports[0]
    github.set_label("maintainer", "inktrace-waived")
    assert workflow.entry_point(policy="block").status == 0
    assert "waived by the label `inktrace-waived`" in github.reports[0]


def test_labels_follow_the_outcome_but_not_against_a_person(workflow, github, propose, plain_code):
    propose({"sums.py": plain_code})
    github.set_label(BOT, "read closely")
    github.set_label("maintainer", "ai")
    github.set_label("maintainer", "no answer", present=False)
    workflow.entry_point(labels="flagged: read closely\ndeclared_ai: ai\nunanswered: no answer\nnot_flagged: scan: ok")
    assert github.labels == {"ai", "scan: ok"}


def test_a_personal_token_updates_its_own_comment_and_removes_no_label(workflow, github, propose, plain_code):
    propose({"sums.py": plain_code})
    github.identity = "maintainer"
    github.add_comment("maintainer", f"{MARKER}\nOld")
    github.set_label("maintainer", "read closely")
    workflow.entry_point(labels="flagged: read closely")
    assert ["not flagged" in report for report in github.reports] == [True]
    assert github.labels == {"read closely"}


def test_quiet_publishes_only_outputs(workflow, github, propose, flagged_code):
    propose({"inventory.py": flagged_code})
    run = workflow.entry_point(quiet="true", annotations="true", labels="flagged: ai", comment="always")
    assert run.outputs["flagged"] == "true"
    assert (run.summary, set(github.requests)) == ("", {"get_pull"})
    assert "flagged" not in run.log


@pytest.mark.parametrize(
    ("pull", "inputs", "reason"),
    [
        ({"user": "Trusted"}, {"skip_authors": "other, trusted"}, "skip-authors"),
        ({"author_association": "MEMBER"}, {"skip_associations": "OWNER,MEMBER"}, "lists member"),
        ({"user": "dependabot[bot]"}, {}, "a bot"),
        ({"draft": True}, {"skip_drafts": "true"}, "a draft"),
    ],
)
def test_a_skip_says_why(workflow, github, propose, flagged_code, pull, inputs, reason):
    propose({"inventory.py": flagged_code})
    github.pull |= pull | {"user": github.account(pull.get("user", "contributor"))}
    github.add_comment(BOT, f"{MARKER}\nOld")
    run = workflow.entry_point(policy="block", **inputs)
    assert (run.status, run.outputs["outcome"]) == (0, "skipped")
    assert all(reason in text for text in (run.log, run.summary, run.outputs["skipped"], github.reports[0]))


def test_a_coding_agent_is_not_skipped_as_a_bot(workflow, github, propose, plain_code):
    propose({"sums.py": plain_code})
    github.pull["user"] = github.account("Copilot")
    assert workflow.entry_point().outputs["disclosure"] == "agent_authored"


@pytest.mark.parametrize("name", ["workflow_dispatch", "workflow_run", "merge_group", "push", "new branch"])
def test_other_events_find_the_change_and_its_pull_request(workflow, github, repo, propose, flagged_code, name):
    base, head = repo.git("rev-parse", "main"), propose({"inventory.py": flagged_code})
    github.pull["body"] = "Written with Claude Code."
    fork = {"owner": {"login": "contributor"}}
    event = {
        "workflow_dispatch": {},
        "workflow_run": {"workflow_run": {"head_sha": head, "head_branch": "feature", "head_repository": fork}},
        "merge_group": {"merge_group": {"base_sha": base, "head_sha": head, "head_ref": f"q/main/pr-{NUMBER}-{base}"}},
        "push": {"before": base, "after": head},
        "new branch": {"before": "0" * 40, "after": head, "repository": {"default_branch": "main"}},
    }[name]
    run = workflow.entry_point(event, pull_request="" if event else NUMBER)
    assert (run.outputs["outcome"], run.outputs["disclosure"]) == ("flagged", "declared_ai")
    assert len(github.reports) == name.startswith("workflow")


def test_a_newer_push_keeps_this_run_from_commenting(workflow, github, propose, flagged_code):
    propose({"inventory.py": flagged_code})
    github.after_request = lambda name: github.pull["head"].update(sha="f" * 40)
    assert "newer commit" in workflow.entry_point().log
    assert github.comments == []


@pytest.mark.parametrize(("policy", "status"), [("advise", 0), ("block", 2)])
def test_its_own_failure_fails_only_a_policy_that_needs_the_result(workflow, github, repo, propose, policy, status):
    repo.commit({".inktrace.yaml": f"policy: {policy}\nexclud: [a]\n"})
    propose({"a.py": "x = 1\n"})
    run = workflow.entry_point()
    assert (run.status, run.outputs["outcome"], github.comments) == (status, "error", [])
    assert "did you mean 'exclude'?" in run.log


def test_require_disclosure_is_decided_even_if_scoring_fails(workflow, github, repo, propose, plain_code):
    repo.commit({".inktrace.yaml": "policy: require-disclosure\nmodels: {code: ./missing}\n"})
    propose({"sums.py": plain_code}, "Add sums\n\nAI-assisted: no")
    run = workflow.entry_point()
    assert (run.status, run.outputs["outcome"], run.outputs["disclosure"]) == (0, "error", "declared_none")


def test_the_command_in_the_comment_reproduces_it(workflow, github, repo, propose, flagged_code, tmp_path):
    repo.git("clone", "-q", "--no-local", str(repo.root), str(tmp_path / "maintainer"))
    propose({"inventory.py": flagged_code})
    workflow.entry_point()
    for command in re.search(r"To reproduce: `(.*)`", github.reports[0]).group(1).split(" && "):
        done = subprocess.run(command.split(), cwd=tmp_path / "maintainer", capture_output=True, encoding="utf-8")
    assert "flagged: two or more parts" in done.stdout
    assert "load_inventory" in done.stdout


def test_a_server_that_is_down_does_not_fail_advice(workflow, github, propose):
    propose({"a.py": "x = 1\n"})
    github.faults = {name: [(500, {"Retry-After": 0}, False)] * 9 for name in ("git", "get_pull", "list_comments")}
    run = workflow.entry_point()
    assert (run.status, run.outputs["outcome"]) == (0, "error")
    assert "git fetch failed" in run.summary


@pytest.mark.parametrize(
    ("event", "inputs", "message"),
    [
        ({}, {}, "names no change"),
        (None, {"policy": "blok"}, "not one of advise"),
        (None, {"token": f"a\n{TOKEN}"}, "line"),
    ],
)
def test_a_workflow_that_is_set_up_wrongly_is_told_so(workflow, event, inputs, message):
    run = workflow.entry_point(event, **inputs)
    assert run.status == 2
    assert message in run.log


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for Python is a shell script")
def test_the_parsing_process_gets_no_secret_and_its_crash_is_reported(tmp_path, monkeypatch):
    (tmp_path / "python").write_text("#!/bin/sh\nenv > seen\nkill -SEGV $$\n")
    (tmp_path / "python").chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    save(tmp_path, Job("", base="a", head="b"))
    secrets = dict.fromkeys(("GITHUB_TOKEN", "INPUT_TOKEN", "ACTIONS_RUNTIME_TOKEN", "HF_TOKEN", "DEPLOY_KEY"), TOKEN)
    scan(tmp_path, secrets | {"PATH": "/usr/bin:/bin", "GITHUB_ENV": "env-file"})
    seen = (tmp_path / "seen").read_text()
    assert "PATH=" in seen
    assert TOKEN not in seen
    assert "GITHUB_" not in seen
    assert (load(tmp_path, Result).outcome, load(tmp_path, Result).status) == ("error", 0)
