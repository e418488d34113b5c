"""Writes plain git hooks, for a project that uses no hook manager."""

import shlex
import sys
from pathlib import Path

from inktrace.errors import InktraceError
from inktrace.git.repository import Repository
from inktrace_precommit.output import say

_HEADER = "#!/bin/sh\n# Written by inktrace-precommit --install.\n"
_HOOKS = {"pre-commit": "", "commit-msg": ' --commit-msg "$1"'}


def install(repository: Repository) -> None:
    [folder] = repository.git_paths("hooks")
    if not folder.resolve().is_relative_to(repository.git_paths("config")[0].parent.resolve()):
        raise InktraceError(f"core.hooksPath gives the hooks to {folder}; add `inktrace-precommit` to those instead")
    for name in _HOOKS:
        path = folder / name
        if path.is_symlink() or (path.exists() and not path.read_bytes().startswith(_HEADER.encode())):
            raise InktraceError(f"{path} exists; add `inktrace-precommit{_HOOKS[name]}` to it instead")
    # An editor's git does not have the virtual environment on its PATH.
    program = shlex.quote(Path(sys.argv[0]).absolute().as_posix())
    missing = f'command -v {program} >/dev/null || {{ echo "inktrace: no longer installed; remove $0"; exit 0; }}'
    folder.mkdir(exist_ok=True)
    for name, arguments in _HOOKS.items():
        (folder / name).write_bytes(f"{_HEADER}{missing}\nexec {program}{arguments}\n".encode())
        (folder / name).chmod(0o755)
    say(f"installed {' and '.join(_HOOKS)} in {folder}")
