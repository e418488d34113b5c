// The right-hand side of a diff is the real file, so the server cannot tell that it is only being compared.

import * as vscode from "vscode";
import type { HandleDiagnosticsSignature } from "vscode-languageclient/node";

/** Holds back a file's diagnostics while a diff view of it is in front and no ordinary editor shows it. */
export class DiffFilter implements vscode.Disposable {
  private readonly marked = new Map<string, { uri: vscode.Uri; hidden: boolean; show: (hidden: boolean) => void }>();
  private readonly subscription = vscode.window.tabGroups.onDidChangeTabs(() => {
    for (const file of this.marked.values()) {
      if (file.hidden !== onlyInDiff(file.uri)) {
        file.hidden = !file.hidden;
        file.show(file.hidden);
      }
    }
  });

  readonly handleDiagnostics = (
    uri: vscode.Uri,
    diagnostics: vscode.Diagnostic[],
    next: HandleDiagnosticsSignature,
  ) => {
    const file = { uri, hidden: onlyInDiff(uri), show: (hidden: boolean) => next(uri, hidden ? [] : diagnostics) };
    if (diagnostics.length) {
      this.marked.set(uri.toString(), file);
    } else {
      this.marked.delete(uri.toString());
    }
    file.show(file.hidden);
  };

  reset(): void {
    this.marked.clear();
  }

  dispose(): void {
    this.subscription.dispose();
  }
}

function onlyInDiff(uri: vscode.Uri): boolean {
  const inFront = vscode.window.tabGroups.all.map((group) => group.activeTab?.input);
  const same = (other: vscode.Uri) => other.toString() === uri.toString();
  return (
    inFront.some(
      (input) => input instanceof vscode.TabInputTextDiff && (same(input.modified) || same(input.original)),
    ) && !inFront.some((input) => input instanceof vscode.TabInputText && same(input.uri))
  );
}
