import * as vscode from "vscode";
import { LanguageClient, RevealOutputChannelOn, State } from "vscode-languageclient/node";
import { DiffFilter } from "./diffs";
import { findServer } from "./server";
import { type FileStatus, StatusBar } from "./status";

// Kotlin, Quarto and the like are plain text until their own extensions are installed. The server goes by the name.
const LANGUAGES = [
  ...["c", "cpp", "csharp", "go", "java", "javascript", "javascriptreact", "kotlin", "php", "python", "ruby", "rust"],
  ...["typescript", "typescriptreact", "latex", "tex", "markdown", "mdx", "plaintext", "quarto", "restructuredtext"],
  ...["rmd", "rsweave"],
];
const DOCUMENTS = [
  ...LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ scheme, language }))),
  { notebook: "jupyter-notebook" },
  { scheme: "file", pattern: "**/.inktrace.yaml" },
];

let client: LanguageClient | undefined;
let restarting = Promise.resolve();

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("inktrace", { log: true });
  const status = new StatusBar();
  const diffs = new DiffFilter();

  async function start(): Promise<void> {
    await stop();
    status.reset();
    if (!enabledAnywhere()) {
      return;
    }
    const command = await findServer(context, log);
    log.info(`starting ${command}`);
    const started = new LanguageClient(
      "inktrace",
      // Not in the workspace: Windows would look there first for git.
      { command, args: vscode.workspace.isTrusted ? [] : ["--untrusted"], options: { cwd: context.extensionPath } },
      {
        documentSelector: DOCUMENTS,
        outputChannel: log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        middleware: { handleDiagnostics: diffs.handleDiagnostics },
      },
    );
    started.registerFeature({
      fillClientCapabilities: (capabilities) => (capabilities.experimental = { inktraceStatus: true }),
      initialize() {},
      getState: () => ({ kind: "static" }),
      clear() {},
    });
    started.onNotification("inktrace/status", (file: FileStatus) => status.update(file));
    started.onDidChangeState(({ newState }) => {
      diffs.reset();
      status.reset(newState === State.Stopped && client === started ? "The server stopped" : undefined);
    });
    client = started;
    await started.start();
  }

  function restart(): Promise<void> {
    restarting = restarting.then(start).catch((error: Error) => {
      status.reset(error.message);
      void vscode.window
        .showErrorMessage(`inktrace: ${error.message}`, "Show Log")
        .then((chosen) => chosen && log.show());
    });
    return restarting;
  }

  context.subscriptions.push(
    log,
    status,
    diffs,
    vscode.commands.registerCommand("inktrace.toggle", () => toggle("enable")),
    vscode.commands.registerCommand("inktrace.toggleCodeLens", () => toggle("codeLens")),
    vscode.commands.registerCommand("inktrace.restart", restart),
    vscode.commands.registerCommand("inktrace.showLog", () => log.show()),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("inktrace.path") || (!client && event.affectsConfiguration("inktrace.enable"))) {
        void restart();
      }
      status.draw();
    }),
  );
  void restart();
}

export async function deactivate(): Promise<void> {
  await stop();
}

async function stop(): Promise<void> {
  const stopping = client;
  client = undefined;
  // It rejects if the server never started, and then there is nothing to stop.
  await stopping?.dispose().catch(() => {});
}

function enabledAnywhere(): boolean {
  const scopes = [undefined, ...(vscode.workspace.workspaceFolders ?? [])];
  return scopes.some((scope) => vscode.workspace.getConfiguration("inktrace", scope).get("enable"));
}

/** Changes the setting at the level that decides it now, or the change would not show. */
async function toggle(key: string): Promise<void> {
  const settings = vscode.workspace.getConfiguration("inktrace", vscode.window.activeTextEditor?.document.uri);
  const levels = settings.inspect(key);
  const { WorkspaceFolder, Workspace, Global } = vscode.ConfigurationTarget;
  const target =
    levels?.workspaceFolderValue !== undefined
      ? WorkspaceFolder
      : levels?.workspaceValue !== undefined
        ? Workspace
        : Global;
  await settings.update(key, !settings.get(key), target);
}
