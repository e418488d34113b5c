"""Builds the VS Code extension: python lsp_server/vscode/package.py [OUTPUT.vsix]. Needs pip and Node.js 20+."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parent
PROJECT = SOURCE.parents[1]
UV = "uv==0.14.0"


def run(program: str, *arguments: str | Path, cwd: Path) -> str:
    found = shutil.which(program) or sys.exit(f"{program} is not installed")
    done = subprocess.run([found, *arguments], cwd=cwd, stdout=subprocess.PIPE, encoding="utf-8", errors="replace")
    if done.returncode:
        sys.exit(f"{done.stdout}{Path(program).name} failed")
    return done.stdout.strip()


def bundle_server(folder: Path) -> None:
    """The wheel to install, and uv to install it with, since the user may have neither uv nor Python."""
    dist, tools = folder / "dist", folder / "tools"
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", dist, PROJECT, cwd=folder)
    run(sys.executable, "-m", "pip", "install", "--no-compile", "--target", tools, UV, cwd=folder)
    system = dist / run("node", "--print", "process.platform + '-' + process.arch", cwd=folder)
    shutil.copytree(next(tools.glob("uv-*.dist-info")) / "licenses", system)
    shutil.copy(tools / "bin" / ("uv.exe" if os.name == "nt" else "uv"), system)
    shutil.copy(PROJECT / "core" / "inktrace" / "settings.schema.json", dist)


def bundle_licences(folder: Path) -> None:
    """Of the packages that are compiled into the extension."""
    packages = run("npm", "ls", "--omit=dev", "--all", "--parseable", cwd=folder).splitlines()[1:]
    files = [file for package in packages for file in Path(package).iterdir() if file.stem.lower() == "license"]
    texts = (f"{file.parent.name}\n\n{file.read_text(encoding='utf-8')}" for file in files)
    (folder / "dist" / "third-party.txt").write_text("\n\n".join(texts), encoding="utf-8")
    shutil.copy(PROJECT / "LICENSE", folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", nargs="?", type=Path, default=Path("inktrace.vsix"))
    output = parser.parse_args().output.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "extension"
        shutil.copytree(SOURCE, folder, ignore=shutil.ignore_patterns("node_modules", "dist"))
        run("npm", "ci", "--ignore-scripts", "--prefer-offline", "--no-audit", "--loglevel=error", cwd=folder)
        run("npm", "run", "compile", cwd=folder)
        bundle_server(folder)
        bundle_licences(folder)
        flags = ("--no-dependencies", "--allow-missing-repository", "--out", output)
        run("npm", "exec", "--no", "--", "vsce", "package", *flags, cwd=folder)
    print(f"Install it with: code --install-extension {output}")


if __name__ == "__main__":
    main()
