// Finds inktrace-lsp, or installs a private copy.

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import * as fs from "node:fs/promises";
import * as os from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import which from "which";

const SERVER = "inktrace-lsp";
const WINDOWS = process.platform === "win32";
const UNUSED_MILLISECONDS = 30 * 24 * 60 * 60 * 1000;

export async function findServer(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): Promise<string> {
  // In Restricted Mode nothing in the workspace may run. VS Code itself drops the workspace's `inktrace.path`.
  const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []).map((f) => f.uri.fsPath) : [];
  const named = vscode.workspace.getConfiguration("inktrace").get("path", "");
  if (named) {
    return namedServer(named, folders[0] ?? os.homedir());
  }
  const inWorkspace = folders.map((folder) => serverIn(path.join(folder, ".venv"))).find(existsSync);
  return inWorkspace ?? (await which(SERVER, { nothrow: true })) ?? privateServer(context, log);
}

async function namedServer(named: string, base: string): Promise<string> {
  const expanded = named.replace(/^~(?=[\\/])/, () => os.homedir()).replace("${workspaceFolder}", () => base);
  const found = await which(/[\\/]/.test(expanded) ? path.resolve(base, expanded) : expanded, { nothrow: true });
  if (!found) {
    throw new Error(`inktrace.path names ${named}, which is not a program`);
  }
  return found;
}

function serverIn(environment: string): string {
  return WINDOWS ? path.join(environment, "Scripts", `${SERVER}.exe`) : path.join(environment, "bin", SERVER);
}

// Always from the wheel in this extension. The name inktrace on a package index could be anyone's.
async function privateServer(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): Promise<string> {
  const bundled = context.asAbsolutePath("dist");
  const name = (await fs.readdir(bundled)).find((file) => file.endsWith(".whl"));
  if (!name) {
    throw new Error("this build of the extension holds no server; install inktrace and set inktrace.path");
  }
  const wheel = path.join(bundled, name);
  const digest = createHash("sha256")
    .update(await fs.readFile(wheel))
    .digest("hex")
    .slice(0, 12);
  const environment = path.join(context.globalStorageUri.fsPath, `server-${digest}`);
  const server = serverIn(environment);
  // The interpreter is a link, which breaks when the Python behind it is removed.
  if (!existsSync(server) || !existsSync(path.join(path.dirname(server), WINDOWS ? "python.exe" : "python"))) {
    await fs.rm(environment, { recursive: true, force: true });
    const uv = await findUv(bundled);
    await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: "inktrace: installing the server", cancellable: true },
      (_, cancellation) => install(uv, wheel, environment, cancellation, log),
    );
  }
  removeUnused(environment).catch((error) => log.warn(`cannot remove an old server: ${error}`));
  return server;
}

async function findUv(bundled: string): Promise<string> {
  const own = path.join(bundled, `${process.platform}-${process.arch}`, WINDOWS ? "uv.exe" : "uv");
  const uv = existsSync(own) ? own : await which("uv", { nothrow: true });
  if (!uv) {
    throw new Error(
      "this extension was packaged on another kind of system; install uv or inktrace, then restart the server",
    );
  }
  return uv;
}

async function install(
  uv: string,
  wheel: string,
  environment: string,
  cancellation: vscode.CancellationToken,
  log: vscode.LogOutputChannel,
): Promise<void> {
  const storage = path.dirname(environment);
  await fs.mkdir(storage, { recursive: true });
  // Built aside and then renamed, so a cancelled install or a second window never meets half a server.
  const draft = await fs.mkdtemp(`${environment}-`);
  const abort = new AbortController();
  cancellation.onCancellationRequested(() => abort.abort());
  try {
    for (const step of [
      ["venv", "--no-project", "--relocatable", "--python", ">=3.11", draft],
      ["pip", "install", "--python", draft, wheel],
    ]) {
      // Outside the workspace, so that its uv.toml and .python-version choose nothing.
      log.info((await promisify(execFile)(uv, step, { cwd: storage, signal: abort.signal })).stderr);
    }
    await fs.rename(draft, environment);
  } catch (error) {
    if (!existsSync(serverIn(environment))) {
      log.error(String(error));
      const cause = /^\s*(?:error:|×) (.*)/m.exec(String(error))?.[1] ?? "see the log";
      throw new Error(abort.signal.aborted ? "the install was cancelled" : `cannot install the server: ${cause}`);
    }
  } finally {
    await fs.rm(draft, { recursive: true, force: true });
  }
}

// Not at once: another window may still run the extension's last version.
async function removeUnused(current: string): Promise<void> {
  const storage = path.dirname(current);
  const now = new Date();
  await fs.utimes(current, now, now);
  for (const name of await fs.readdir(storage)) {
    const folder = path.join(storage, name);
    if (name.startsWith("server-") && now.getTime() - (await fs.stat(folder)).mtimeMs > UNUSED_MILLISECONDS) {
      await fs.rm(folder, { recursive: true, force: true });
    }
  }
}
