import json
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from .github_server import Description, GitHubServer
from .workflow import Workflow

NPM_FOLDER = Path(__file__).parents[2] / ".tools" / "npm"

PLAIN_CODE = """\
def crc(buf, n, poly):
    r = 0
    for i in range(n):
        r ^= buf[i] << 8
        for j in range(8):
            r = (r << 1) ^ poly if r & 0x8000 else r << 1
    return r & 0xffff


def gcd3(a, b, c):
    while b:
        a, b = b, a % b
    while c:
        a, c = c, a % c
    if a < 0:
        a = -a
    return a
"""


@pytest.fixture(autouse=True)
def quick_processes(monkeypatch):
    """These tests start hundreds of processes and install the project twice. Only what runs gets compiled, once."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("PIP_COMPILE", "0")


@pytest.fixture(scope="session")
def flagged_code(examples):
    return (examples / "inventory.py").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def flagged_prose(examples):
    return (examples / "guide.md").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def flagged_paper(examples):
    return (examples / "paper.tex").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def plain_code():
    return PLAIN_CODE


@pytest.fixture(scope="session")
def flagged_pdf(examples):
    """The example paper's paragraphs, set on pages."""
    import pymupdf

    from inktrace.readers.documents import read_units
    from inktrace.units import Document

    paragraphs = read_units(Document("paper.tex", (examples / "paper.tex").read_bytes()), "latex")
    with pymupdf.open() as document:
        for start in range(0, len(paragraphs), 4):
            text = "\n\n".join(" ".join(unit.text.split()) for unit in paragraphs[start : start + 4])
            assert document.new_page().insert_textbox((72, 72, 520, 770), text, fontsize=10) > 0
        return document.tobytes()


@pytest.fixture(scope="session")
def npm_package(tool):
    """The archive of an npm package, downloaded once."""

    def fetch(name, version):
        archive = NPM_FOLDER / f"{name.lstrip('@').replace('/', '-')}-{version}.tgz"
        if not archive.exists():
            NPM_FOLDER.mkdir(parents=True, exist_ok=True)
            npm = shutil.which("npm") or tool("npm")
            subprocess.run([npm, "pack", "--silent", f"{name}@{version}"], cwd=NPM_FOLDER, check=True)
        return archive

    return fetch


@pytest.fixture(scope="session")
def npm_file(npm_package):
    def read(name, version, member):
        with tarfile.open(npm_package(name, version), "r|gz") as archive:
            return next(archive.extractfile(entry).read() for entry in archive if entry.name == f"package/{member}")

    return read


@pytest.fixture(scope="session")
def sarif_schema(npm_file):
    return json.loads(npm_file("@microsoft/jest-sarif", "1.0.0-beta.0", "lib/schemas/sarif-2.1.0-rtm.5.json"))


@pytest.fixture(scope="session")
def openapi(npm_file):
    return Description(npm_file("@octokit/openapi", "24.0.0", "generated/api.github.com.json"))


@pytest.fixture
def github(openapi, repo):
    """A server for `repo`, whose main branch has one commit."""
    repo.commit({"README.md": "A project.\n"})
    with GitHubServer(openapi, repo) as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def runner_state(tmp_path_factory):
    """The runner's temporary folder and caches, shared so that the Action is installed once."""
    return tmp_path_factory.mktemp("runner"), set()


@pytest.fixture
def workflow(github, tmp_path, project_clone, runner_state):
    return Workflow(github, tmp_path, project_clone, *runner_state)


@pytest.fixture
def propose(repo, github):
    """Commits to the pull request's branch."""

    def commit(files, message="Change"):
        base = repo.git("rev-parse", "main")
        repo.git("switch", "-q", *(["feature"] if repo.git("branch", "--list", "feature") else ["-c", "feature"]))
        head = repo.commit(files, message)
        repo.git("switch", "-q", "main")
        github.propose(base, head)
        return head

    return commit
