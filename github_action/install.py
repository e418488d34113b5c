"""Installs the Action into an environment of its own. action.yml runs this with the runner's bare Python."""

import hashlib
import os
import platform
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
_PACKAGES = ("core/inktrace", "github_action/inktrace_action")


def cache_key(extras: str) -> str:
    """Names all that the environment depends on. `hashFiles` cannot, as it sees only the workspace."""
    digest = hashlib.sha256(f"{sys.version} {sys.executable} {os.environ['RUNNER_TEMP']} {extras}".encode())
    files = (path for package in _PACKAGES for path in (PROJECT / package).rglob("*") if path.suffix != ".pyc")
    for path in (PROJECT / "pyproject.toml", *sorted(filter(Path.is_file, files))):
        digest.update(path.relative_to(PROJECT).as_posix().encode() + b"\0" + path.read_bytes())
    return f"inktrace-{sys.platform}-{platform.machine()}-{digest.hexdigest()[:24]}"


def main(step: str) -> int:
    extras = os.environ.get("INPUT_EXTRAS", "").strip()
    if extras not in ("", "torch"):
        print("::error title=inktrace::input extras: the only extra is torch")
        return 2
    key = cache_key(extras)
    environment = Path(os.environ["RUNNER_TEMP"], key)
    scripts = environment / ("Scripts" if os.name == "nt" else "bin")
    if step == "plan":
        folder = Path(tempfile.mkdtemp(prefix="inktrace-run-", dir=environment.parent))
        paths = {"environment": environment, "program": scripts / "inktrace-action", "folder": folder}
        with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as outputs:
            print(f"key={key}", *(f"{name}={path.as_posix()}" for name, path in paths.items()), sep="\n", file=outputs)
    elif not (environment / "installed").exists():
        venv.create(environment, clear=True, symlinks=os.name != "nt", with_pip=True)
        pip = [os.fspath(scripts / "python"), "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        if subprocess.run([*pip, f"{PROJECT}{f'[{extras}]' * bool(extras)}"]).returncode:
            return 2
        (environment / "installed").touch()
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
