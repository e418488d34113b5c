"""The packaged extension in real VS Code (code-server), driven in Chromium.

Set INKTRACE_SCREENSHOT to a path to keep the picture that the README shows.
"""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import TimeoutError as WaitedTooLong
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="code-server does not run on Windows")
PACKAGE = Path(__file__).parents[2] / "lsp_server" / "vscode" / "package.py"
SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.colorTheme": "Default Light Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "security.workspace.trust.startupPrompt": "never",
    "security.workspace.trust.banner": "never",
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "editor.stickyScroll.enabled": False,
    "editor.hover.above": False,
    "editor.fontFamily": "DejaVu Sans Mono, monospace",
    "files.autoSave": "off",
    "git.enabled": False,
    "remote.autoForwardPorts": False,
    # `--disable-telemetry` does not reach VS Code's built-in extensions.
    "telemetry.telemetryLevel": "off",
    "workbench.enableExperiments": False,
    "json.schemaDownload.enable": False,
    "npm.fetchOnlinePackageInfo": False,
    "typescript.disableAutomaticTypeAcquisition": True,
}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
def vscode(tool, tmp_path):
    """A page for a VS Code that has the extension, and neither inktrace nor uv on its PATH."""
    code_server, chromium, vsix = tool("code-server"), tool("chromium"), tmp_path / "inktrace.vsix"
    path = os.pathsep.join([str(Path(tool("npm")).parent), os.environ["PATH"]])
    subprocess.run([sys.executable, PACKAGE, vsix], env=os.environ | {"PATH": path}, check=True)

    python = Path(sys.executable).resolve().parent
    bare = [folder for folder in [str(python), *path.split(os.pathsep)] if not Path(folder, "inktrace-lsp").exists()]
    environment = os.environ | {
        "PATH": os.pathsep.join(bare),
        "EXTENSIONS_GALLERY": "{}",
        "UV_PYTHON_DOWNLOADS": "never",
        "XDG_CONFIG_HOME": str(tmp_path / "config"),
        "XDG_DATA_HOME": str(tmp_path / "data"),
        "VSCODE_CLI": "1",  # or VS Code takes its PATH from a login shell
    }
    subprocess.run([code_server, "--install-extension", vsix], env=environment, check=True)

    flags = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"]
    with subprocess.Popen([code_server, *flags], env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(found for line in server.stdout if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))[0]
            for level in ("User", "Machine"):
                # With itself as its proxy, nothing that VS Code asks for leaves the machine.
                settings = tmp_path / "data" / "code-server" / level / "settings.json"
                settings.parent.mkdir(exist_ok=True)
                settings.write_text(json.dumps(SETTINGS | {"http.proxy": address}))
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
                page = browser.new_page(viewport={"width": 1100, "height": 620}, base_url=address)
                page.route(re.compile(rf"^(?!{re.escape(address)}/)"), lambda route: route.abort())
                page.set_default_timeout(60_000)
                expect.set_options(timeout=60_000)
                yield page
                page.screenshot(path=tmp_path / "last.png")
                browser.close()
        finally:
            for process in [*psutil.Process(server.pid).children(recursive=True), server]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()


def pick(page, query, entry):
    """Chooses from the quick open box: a file, or after `>` a command."""
    for tries_left in reversed(range(12)):  # the box closes whenever something else takes the focus
        try:
            page.keyboard.press("F1")
            page.locator(".quick-input-box input").fill(query, timeout=5_000)
            page.locator(".quick-input-list .monaco-list-row", has_text=entry).first.click(timeout=5_000)
            return
        except WaitedTooLong:
            if not tries_left:
                raise


def command(page, title):
    pick(page, f">{title}", title)


def quick_fix(page, line, title):
    pick(page, f":{line}", f"line {line}")
    page.keyboard.press("ControlOrMeta+.")
    expect(page.locator(".action-widget").first).to_contain_text(title)
    while title not in page.locator(".action-widget .monaco-list-row.focused").inner_text():
        page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")


def test_the_packaged_extension(vscode, repo, code, tmp_path):
    page, ran = vscode, tmp_path / "ran"
    cells = [
        {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None, "source": code.split("\n\n\n")[1]}
    ]
    repo.write(
        {
            "inventory.py": code,
            ".inktrace.yaml": "policy: advise\n",
            "study.ipynb": json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}),
            ".venv/bin/inktrace-lsp": f'#!/bin/sh\ntouch "{ran}"\nexec "{Path(sys.executable).parent}/inktrace-lsp"\n',
            ".vscode/settings.json": '{"inktrace.path": ".venv/bin/inktrace-lsp"}',
        }
    )
    (repo.root / ".venv/bin/inktrace-lsp").chmod(0o755)
    status = page.locator('[id="inktrace.inktrace.inktrace.status"]')
    problems = page.locator('[id="status.problems"] a')

    # Restricted Mode: the workspace's own server must not run, so a private one is installed.
    page.goto(f"/?folder={repo.root}")
    page.get_by_role("treeitem", name="inventory.py").dblclick()
    expect(status).to_be_visible(timeout=240_000)
    expect(status).to_have_text("inktrace: flagged")
    expect(problems).to_have_attribute("aria-label", "Infos: 3")
    assert not ran.exists()
    assert list(tmp_path.glob("data/code-server/User/globalStorage/inktrace.inktrace/server-*/bin/inktrace-lsp"))

    command(page, "Manage Workspace Trust")
    page.get_by_role("button", name="Trust", exact=True).click()
    expect(page.locator('[id="status.workspaceTrust"]')).to_be_hidden()
    command(page, "View: Close All Editors")
    pick(page, "inventory.py", "inventory.py")
    expect(status).to_have_text("inktrace: flagged")

    command(page, "inktrace: Show or Hide Every Score")
    expect(page.locator(".codelens-decoration").first).to_contain_text(re.compile(r"inktrace\s[01]\.\d\d"))
    assert ran.exists()
    page.keyboard.press("ControlOrMeta+b")
    expect(page.locator(".squiggly-info").first).to_be_attached()
    pick(page, ":10:8", "line 10")
    command(page, "Show or Focus Hover")
    hover = page.locator(".monaco-hover:visible")
    expect(hover).to_contain_text("function reads as AI-written (score")
    expect(hover).to_contain_text("Weighed most")
    page.screenshot(path=os.environ.get("INKTRACE_SCREENSHOT") or tmp_path / "vscode.png")
    page.keyboard.press("Escape")

    quick_fix(page, 10, "ignore this function")
    expect(page.locator(".view-line", has_text="# inktrace: ignore")).to_be_visible()
    expect(problems).to_have_attribute("aria-label", "Infos: 2")

    command(page, "Compare Active File with Saved")
    expect(problems).to_have_attribute("aria-label", "No Problems")
    command(page, "View: Close Editor")
    expect(problems).to_have_attribute("aria-label", "Infos: 2")

    command(page, "inktrace: Switch On or Off")
    expect(status).to_have_text("inktrace: off")
    expect(problems).to_have_attribute("aria-label", "No Problems")
    status.click()
    ran.unlink()
    expect(problems).to_have_attribute("aria-label", "Infos: 2")
    command(page, "inktrace: Restart Server")
    pick(page, "study.ipynb", "study.ipynb")
    expect(status).to_have_text("inktrace: not flagged, 1 hint")
    assert ran.exists()

    pick(page, "inventory.py", "inventory.py")
    expect(status).to_have_text("inktrace: flagged")
    quick_fix(page, 37, "exclude this file")
    expect(status).to_have_text("inktrace: skipped")
    expect(page.locator(".editor-instance .codelens-decoration:visible")).to_have_count(0)
    pick(page, ".inktrace.yaml", ".inktrace.yaml")
    expect(page.locator(".view-line", has_text='"/inventory.py"')).to_be_visible()
    page.keyboard.insert_text("x")
    expect(problems).to_have_attribute("aria-label", "Errors: 1")
