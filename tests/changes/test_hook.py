"""The hooks, run by real commits and pushes."""

import os
import re
import subprocess
import sys
import tarfile

import pytest


def attempt(*command, env=None):
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", env=os.environ | (env or {})
    )
    return done.returncode, done.stdout


def commit(repo, files, *options, message="Change"):
    repo.write(files)
    repo.git("add", "-A")
    return attempt("git", "commit", "-q", "-m", message, *options)


@pytest.fixture(scope="session")
def pre_commit_home(tmp_path_factory):
    return tmp_path_factory.mktemp("pre-commit")


@pytest.fixture
def manual(project_clone):
    return (project_clone / "docs" / "hook.md").read_text(encoding="utf-8")


@pytest.fixture
def pre_commit(repo, project_clone, pre_commit_home, manual, monkeypatch):
    """`repo` with the documented configuration, whose hooks pre-commit installs from a clone."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(pre_commit_home))
    config = re.search(r"```yaml\n(default_install_hook_types.*?)```", manual, re.DOTALL).group(1)
    config = config.replace("https://github.com/OWNER/inktrace", project_clone.as_posix())
    config = re.sub(r"rev: .*", f"rev: '{repo.git('-C', str(project_clone), 'rev-parse', 'HEAD')}'", config)
    repo.commit({".pre-commit-config.yaml": config})
    assert attempt("pre-commit", "install")[0] == 0


@pytest.fixture
def remote(repo, tmp_path):
    repo.git("init", "-q", "--bare", str(tmp_path / "remote"))
    repo.git("remote", "add", "origin", str(tmp_path / "remote"))


@pytest.fixture
def plain_hooks(repo):
    assert attempt("inktrace-precommit", "--install")[0] == 0


def test_pre_commit_advises_on_a_commit_and_then_on_all_files(repo, pre_commit, flagged_code, plain_code):
    status, output = commit(repo, {"inventory.py": flagged_code}, message="Add stock\n\nAssisted-by: Claude")
    assert status == 0, output
    assert "inktrace: flagged: two or more parts" in output
    assert re.search(r"inventory\.py:\d+  load_inventory: function reads as AI-written", output)
    assert "disclosure: declared AI (Assisted-by: Claude)" in output
    assert "undisclosed" not in output
    assert "load_inventory" in attempt(*re.search(r"Details: (.*)", output).group(1).split())[1]
    repo.write({"sums.py": plain_code})
    repo.git("add", "-A")
    assert "not flagged" in attempt("pre-commit", "run", "inktrace")[1]
    status, output = attempt("pre-commit", "run", "--all-files")
    assert (status, output.count("inktrace: flagged"), "scored 5 functions" in output) == (0, 1, True)


def test_pre_commit_scores_a_range_and_a_push(repo, pre_commit, remote, flagged_code, plain_code):
    assert attempt("pre-commit", "install", "-t", "pre-push")[0] == 0
    commit(repo, {".inktrace.yaml": "policy: block\n", "sums.py": plain_code}, "--no-verify")
    status, output = attempt("git", "push", "origin", "main")
    assert (status, "scored 2 functions" in output) == (0, True), output
    commit(repo, {"inventory.py": flagged_code}, "--no-verify")
    status, output = attempt("git", "push", "origin", "main")
    assert (status, "scored 3 functions" in output, "stopped" in output) == (1, True, True)
    repo.git("push", "--no-verify", "origin", "main")
    assert attempt("pre-commit", "run", "--from-ref", "HEAD~1", "--to-ref", "HEAD")[0] == 1


def test_all_is_well_in_one_line_and_nothing_is_touched(repo, plain_code, flagged_code):
    repo.write({"sums.py": plain_code})
    repo.git("add", "-A")
    repo.write({"sums.py": flagged_code})

    def state():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in repo.root.rglob("*") if path.is_file()}

    before = state()
    assert attempt("inktrace-precommit") == (
        0,
        "inktrace: not flagged (false-positive rate 0.5%); scored 2 functions\n",
    )
    assert state() == before


def test_a_small_edit_loads_no_model(repo, plain_code):
    repo.commit({"sums.py": plain_code})
    repo.write({"sums.py": plain_code.replace("r = 0", "r = 1"), "data.csv": "1,2\n"})
    repo.git("add", "-A")
    status, output = attempt("inktrace-precommit", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert (status, "inktrace: nothing to score; 1 file not read (.csv)" in output) == (0, True)
    assert "numpy" not in output


def test_commit_all_and_commit_path_use_their_own_index(repo, plain_hooks, flagged_code, plain_code):
    repo.commit({"a.py": "", "b.py": ""})
    repo.write({"a.py": flagged_code, "b.py": plain_code})
    repo.git("add", "a.py")
    assert "not flagged" in attempt("git", "commit", "-m", "Only b", "b.py")[1]
    repo.git("reset", "-q")
    assert "inktrace: flagged" in attempt("git", "commit", "-am", "The rest")[1]


def test_block_stops_a_flagged_commit_and_declared_ai(repo, plain_hooks, flagged_code):
    repo.commit({".inktrace.yaml": "policy: block\n"})
    assert commit(repo, {"a.txt": "a"}, message="Add\n\nCo-authored-by: Claude <noreply@anthropic.com>")[0] == 1
    assert commit(repo, {"a.txt": "a"}, "--author=Cursor Agent <cursoragent@cursor.com>")[0] == 1
    assert commit(repo, {"a.txt": "a"})[0] == 0
    status, output = commit(repo, {"inventory.py": flagged_code})
    assert (status, "verdict is flagged" in output) == (1, True)


def test_require_disclosure_wants_an_answer_and_ignores_the_score(repo, plain_hooks, flagged_code):
    repo.commit({".inktrace.yaml": "policy: require-disclosure\n"}, "Ask\n\nAI-assisted: no")
    status, output = commit(repo, {"inventory.py": flagged_code}, message="Merge the two stock lists")
    assert (status, "AI-assisted: yes" in output) == (1, True)
    assert commit(repo, {}, message="Add stock\n\nAI-assisted: no")[0] == 0
    assert commit(repo, {"a.txt": "a"}, message="fixup! Add stock")[0] == 0


def test_comments_and_the_diff_under_a_message_are_no_answer(repo):
    repo.write(
        {"m": "Fix\n# Assisted-by: Claude\n# ------------------------ >8 ------------------------\nAI-assisted: yes\n"}
    )
    assert attempt("inktrace-precommit", "--commit-msg", "m") == (0, "inktrace: disclosure: unanswered\n")


@pytest.mark.parametrize(("policy", "status"), [("advise", 0), ("require-disclosure", 0), ("block", 2)])
def test_its_own_failure_is_reported_and_stops_only_block(repo, flagged_code, policy, status):
    repo.write({".inktrace.yaml": f"policy: {policy}\nmodels: {{code: ./missing}}\n", "a.py": flagged_code})
    repo.git("add", "-A")
    found, output = attempt("inktrace-precommit")
    assert (found, output.startswith("inktrace: failed"), output.count("\n")) == (status, True, 1)


def test_a_broken_file_gets_one_line_and_the_rest_are_scored(repo, plain_code):
    repo.write({"sums.py": plain_code, "bad.py": b"\0\1", "bad.pdf": b"%PDF-1.4 no"})
    repo.git("add", "-A")
    status, output = attempt("inktrace-precommit")
    assert (status, [line.split(": ")[1] for line in output.splitlines()[:2]]) == (0, ["bad.pdf", "bad.py"])
    assert "scored 2 functions" in output


def test_install_keeps_an_existing_hook(repo):
    repo.write({".git/hooks/commit-msg": "#!/bin/sh\nmine\n"})
    status, output = attempt("inktrace-precommit", "--install")
    assert (status, "commit-msg exists" in output) == (2, True)
    assert (repo.root / ".git/hooks/commit-msg").read_text() == "#!/bin/sh\nmine\n"
    assert not (repo.root / ".git/hooks/pre-commit").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="the set-up lines are for a POSIX shell")
@pytest.mark.parametrize("manager", ["git", "husky", "lefthook"])
def test_the_documented_set_up_lines(repo, remote, manual, tool, npm_package, tmp_path, flagged_code, manager):
    if manager == "husky":
        with tarfile.open(npm_package("husky", "9.1.7")) as archive:
            archive.extractall(tmp_path, filter="data")
        assert attempt(tool("node"), str(tmp_path / "package" / "bin.js"))[0] == 0
    elif manager == "lefthook":
        tool("lefthook")
    for line in re.findall(rf"^\| {manager} \|.*?\| `(.*)` \|$", manual, re.MULTILINE):
        status, output = attempt("sh", "-c", line)
        assert status == 0, output
    status, output = commit(repo, {"inventory.py": flagged_code}, message="Add\n\nAI-assisted: yes")
    assert (status, "inktrace: flagged" in output, "disclosure: declared AI" in output) == (0, True, True), output
    status, output = attempt("git", "push", "origin", "main")
    assert (status, "inktrace: flagged" in output) == (0, True), output
