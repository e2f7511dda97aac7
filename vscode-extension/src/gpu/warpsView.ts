import * as vscode from "vscode";

import { showError } from "../dialogs";
import { openPage } from "./page";
import type { FromWarps, Warps } from "./protocol";
import type { Sessions } from "./sessions";

let shown: vscode.WebviewPanel | undefined;

export function showWarps(root: vscode.Uri, sessions: Sessions): void {
  if (shown) {
    shown.reveal();
    return;
  }
  // A kernel that the user chose holds until the next stop or move.
  let kernel: number | undefined;
  const forgetting = sessions.onDidChange(() => (kernel = undefined));
  const { panel, refresh } = openPage(root, {
    name: "warps",
    title: "Warps",
    read: () => sessions.request<Warps>("cudap/warps", { kernel }),
    changes: sessions.onDidChange,
  });
  shown = panel;
  panel.onDidDispose(() => {
    shown = undefined;
    forgetting.dispose();
  });

  // A move is a stop, for which VS Code gives the keyboard to the source. The next Enter would edit it.
  let keepsKeyboard = false;
  panel.onDidChangeViewState(() => {
    if (panel.active || !keepsKeyboard) return;
    keepsKeyboard = false;
    panel.reveal();
  });
  panel.webview.onDidReceiveMessage((message: FromWarps | "ready") => {
    if (message === "ready") return;
    if ("kernel" in message) {
      kernel = message.kernel;
      refresh();
      return;
    }
    keepsKeyboard =
      message.byKeyboard &&
      vscode.workspace.getConfiguration("debug").get("focusEditorOnBreak", true);
    sessions.request("changeCudaFocus", { focus: message.focus }).catch((error: unknown) => {
      keepsKeyboard = false;
      showError(error);
    });
  });
}
