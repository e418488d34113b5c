"""Which buffers are the user's own work, and in which format."""

import re
from functools import lru_cache
from pathlib import Path

from inktrace.errors import InktraceError
from inktrace.files import foreign_reasons
from inktrace.git.repository import Repository, find_root, join_paths
from inktrace.languages import LANGUAGES
from inktrace.readers.boilerplate import foreign_path
from inktrace.readers.formats import format_of
from inktrace_lsp.jobs import Job, Part

# VS Code's names and Neovim's.
_FORMS = {name: name for name in (*LANGUAGES, "markdown", "latex", "rst", "quarto", "text")} | {
    "javascriptreact": "javascript",
    "typescriptreact": "tsx",
    "cs": "csharp",
    "tex": "latex",
    "plaintex": "latex",
    "restructuredtext": "rst",
    "plaintext": "text",
    "rmd": "quarto",
    "mdx": "markdown",
}
# Where "go to definition" leads: the folders of package managers and toolchains.
_INSTALLED = re.compile(
    r"/(?:node_modules|(?:site|dist)-packages|lib(?:64)?/(?:python3\.\d+t?|ruby/(?:gems|\d[\d.]*))|Python3\d+/Lib"
    r"|\.cargo/(?:registry|git)|\.rustup|pkg/mod/.+@v[^/]+|\.(?:m2|nuget|gem|conan2?)|\.gradle/caches|uv/python|Cellar"
    r"|\.vscode[\w-]*/extensions|Xcode\.app|CommandLineTools|Program Files(?: \(x86\))?)/"
    r"|^/(?:usr/(?:local/)?(?:include|lib|go)|nix/store)/"
)


def form_of(job: Job, part: Part) -> str | None:
    """A saved file is read as `inktrace scan` reads it. The editor's word counts only where the name says nothing."""
    named = None if job.is_notebook else format_of(job.place.name)
    told = _FORMS.get(part.language_id)
    if named and named not in _FORMS:  # a notebook, PDF or Word file, which a plugin shows as other text
        named = None
    # Editors call any file that they do not know plain text: logs, data, lists of requirements.
    return named or (None if told == "text" and (job.place.path or job.is_notebook) else told)


@lru_cache(maxsize=1024)
def left_out(path: Path, root: Path, epoch: int) -> str | None:
    """Why a file is not the project's own work."""
    name = path.relative_to(root).as_posix()
    if _INSTALLED.search(path.as_posix()):
        return "a dependency"
    if name.startswith(".git/"):
        return "one of git's own files"
    if not find_root(root):
        return foreign_path(name)
    repository = Repository(root)
    try:
        if _is_ignored(repository, name):
            return "ignored by git"
        return foreign_reasons(repository, [name]).get(name)
    except InktraceError:  # git is missing, or refuses a repository that another user owns
        return foreign_path(name)


def _is_ignored(repository: Repository, name: str) -> bool:
    try:
        return bool(repository.run("check-ignore", "-z", "--stdin", stdin=join_paths([f"./{name}"])))
    except InktraceError:  # status 1: not ignored
        return False
