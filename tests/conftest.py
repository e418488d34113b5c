import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

PROJECT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """No test sees the user's git settings, inktrace settings or cache, or the CI job's own repository."""
    home = tmp_path_factory.mktemp("user")
    (home / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
    for name in [name for name in os.environ if name.startswith(("GIT_", "GITHUB_", "PRE_COMMIT"))]:
        if not name.startswith("GIT_SSL"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("INKTRACE_CACHE_DIR", str(home / "cache"))
    monkeypatch.setenv("INKTRACE_CONFIG_DIR", str(home / "config"))
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))


@dataclass
class Repo:
    root: Path

    def git(self, *arguments, env=None):
        done = subprocess.run(
            ["git", *arguments], cwd=self.root, capture_output=True, encoding="utf-8", env=os.environ | (env or {})
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files, message="Change", date=None):
        self.write(files)
        self.git("add", "-A")
        dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date} if date else None
        self.git("commit", "-q", "--allow-empty", "-m", message, env=dates)
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def make_repo():
    def make(root):
        root.mkdir(parents=True, exist_ok=True)
        created = Repo(root)
        created.git("init", "-q")
        return created

    return make


@pytest.fixture
def repo(tmp_path, make_repo, monkeypatch):
    """An empty repository, which is also the current folder."""
    created = make_repo(tmp_path / "repo")
    monkeypatch.chdir(created.root)
    return created


@pytest.fixture(scope="session")
def examples():
    """Model-written files that the built-in models flag: inventory.py, guide.md and paper.tex."""
    return PROJECT / "examples"


@pytest.fixture(scope="session")
def shared_data():
    folder = PROJECT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def project_clone(tmp_path_factory):
    """This work tree, uncommitted changes included, as a repository of its own to install from."""
    clone = Repo(tmp_path_factory.mktemp("inktrace-clone"))
    for name in Repo(PROJECT).git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
        if (PROJECT / name).is_file():
            (clone.root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(PROJECT / name, clone.root / name)
    clone.git("init", "-q")
    clone.git("add", "-A")
    clone.git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-q", "-m", "Snapshot")
    return clone.root


@pytest.fixture
def inktrace():
    """Runs the installed command."""

    def run(*arguments, stdin=""):
        return subprocess.run(["inktrace", *map(str, arguments)], input=stdin, capture_output=True, encoding="utf-8")

    return run


@pytest.fixture(scope="session")
def tool():
    """Finds a program that `dev.py` installs. CI on Linux must have them all; elsewhere a missing one skips."""

    def find(name):
        found = shutil.which(name, path=os.pathsep.join([str(PROJECT / ".tools" / "bin"), os.environ["PATH"]]))
        if not found:
            (pytest.fail if os.environ.get("CI") and sys.platform == "linux" else pytest.skip)(
                f"{name} is not installed"
            )
        return found

    return find
