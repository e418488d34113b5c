"""Sets this checkout up in .venv, then runs something in it.

python dev.py demo    install inktrace and scan the bundled examples
python dev.py test    install everything that the tests need and run them; more arguments go to pytest
python dev.py lint    ruff on all code, strict mypy on the source
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
TOOLS = ROOT / ".tools"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
TORCH = "torch==2.13.0"
CONDA_TOOLS = ("actionlint", "code-server", "nvim")


def run(*command: str | Path) -> None:
    if status := subprocess.run(command, cwd=ROOT).returncode:
        sys.exit(status)


def python(*arguments: str) -> None:
    run(SCRIPTS / "python", "-m", *arguments)


def install(*steps: list[str]) -> None:
    """Runs each pip step, unless these steps have already run for this pyproject.toml."""
    if not (VENV / "pyvenv.cfg").exists():
        venv.create(VENV, with_pip=True)
    wanted = repr(steps).encode() + (ROOT / "pyproject.toml").read_bytes()
    stamp = VENV / f"installed-{hashlib.sha256(wanted).hexdigest()}"
    if not stamp.exists():
        for step in steps:
            python("pip", "install", "--quiet", *step)
        stamp.touch()


def install_for_development() -> None:
    install([TORCH], ["--editable", ".[dev]"])


def install_programs() -> None:
    """The real editors and the browser that tests drive. Outside CI, a test skips where its program is missing."""
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda and os.name != "nt" and not all((TOOLS / "bin" / name).exists() for name in CONDA_TOOLS):
        verb = "install" if (TOOLS / "conda-meta").exists() else "create"
        run(conda, verb, "--yes", "--quiet", "--prefix", TOOLS, "--channel", "conda-forge", *CONDA_TOOLS)
    if not shutil.which("chromium") and shutil.which("apt-get") and os.geteuid() == 0:
        run("apt-get", "update", "-qq")
        run("apt-get", "install", "-qq", "--yes", "--no-install-recommends", "chromium", "fonts-dejavu-core")


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 (this script runs before anything has checked)
        sys.exit("inktrace needs Python 3.11 or later")
    if arguments == ["demo"]:
        install(["--editable", "."])
        python("inktrace", "scan", "examples")
    elif arguments[:1] == ["test"]:
        install_for_development()
        install_programs()
        python("pytest", *arguments[1:])
    elif arguments == ["lint"]:
        install_for_development()
        python("ruff", "check", ".")
        python("ruff", "format", "--check", ".")
        python("mypy")
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
