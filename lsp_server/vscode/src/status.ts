// The status bar item: the active file's outcome.

import * as vscode from "vscode";

export interface FileStatus {
  uri: string;
  outcome: "flagged" | "not_flagged" | "too_short" | "skipped" | "error";
  marks: number;
  message: string;
}

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("inktrace.status", vscode.StatusBarAlignment.Right, 100);
  private readonly files = new Map<string, FileStatus>();
  private failure: string | undefined;
  private readonly subscriptions = vscode.Disposable.from(
    this.item,
    vscode.window.onDidChangeActiveTextEditor(() => this.draw()),
    vscode.window.onDidChangeActiveNotebookEditor(() => this.draw()),
    vscode.workspace.onDidCloseTextDocument((document) => this.files.delete(document.uri.toString())),
    vscode.workspace.onDidCloseNotebookDocument((notebook) => this.files.delete(notebook.uri.toString())),
  );

  update(status: FileStatus): void {
    this.files.set(vscode.Uri.parse(status.uri).toString(), status);
    this.draw();
  }

  /** Forgets every outcome, as the server stops; `failure` is why it is not running. */
  reset(failure?: string): void {
    this.files.clear();
    this.failure = failure;
    this.draw();
  }

  draw(): void {
    const uri = vscode.window.activeNotebookEditor?.notebook.uri ?? vscode.window.activeTextEditor?.document.uri;
    const status = uri && this.files.get(uri.toString());
    if (!vscode.workspace.getConfiguration("inktrace", uri).get("enable")) {
      this.show("off", "Click to switch inktrace on.", "inktrace.toggle");
    } else if (this.failure) {
      this.show("not running", `${this.failure}. Click to restart.`, "inktrace.restart");
    } else if (status) {
      const hints =
        status.outcome === "not_flagged" && status.marks ? `, ${status.marks} hint${status.marks > 1 ? "s" : ""}` : "";
      this.show(
        status.outcome.replace("_", " ") + hints,
        `${status.message}. Click to show or hide every score.`,
        "inktrace.toggleCodeLens",
      );
    } else {
      this.item.hide();
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private show(label: string, tooltip: string, command: string): void {
    Object.assign(this.item, { name: "inktrace", text: `inktrace: ${label}`, tooltip, command });
    this.item.show();
  }
}
