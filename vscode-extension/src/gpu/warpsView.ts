import * as vscode from "vscode";

import { showError } from "../dialogs";
import { openPage } from "./page";
import type { FromWarps, Warps, WarpsContent } from "./protocol";
import type { Sessions } from "./sessions";

let shown: vscode.WebviewPanel | undefined;

/**
 * A move of the focus is a stop, at which VS Code would give the keyboard to the source, where the
 * next Enter adds a line. So package.json turns `debug.focusEditorOnBreak` off. DAP's
 * `preserveFocusHint` is no help: with it, VS Code does not select the new thread's frame.
 * VS Code's box for an exception takes the keyboard whatever that setting says, hence `asPause`.
 */
export function showWarps(
  root: vscode.Uri,
  sessions: Sessions,
  restored?: vscode.WebviewPanel,
): void {
  if (shown) {
    restored?.dispose();
    shown.reveal();
    return;
  }
  // A kernel that the user chose holds until the next stop or move.
  let kernel: number | undefined;
  let lastMove: Promise<unknown> = Promise.resolve();
  let pendingMoves = 0;
  let movedByPage = false;
  const following = sessions.onDidChange(() => {
    kernel = undefined;
    movedByPage = pendingMoves > 0;
  });
  const { panel, refresh } = openPage<WarpsContent>(root, {
    name: "warps",
    title: "Warps",
    read: async () => ({
      ...(await sessions.request<Warps>("cudap/warps", { kernel })),
      movedByPage,
    }),
    changes: sessions.onDidChange,
    restored,
  });
  shown = panel;
  panel.onDidDispose(() => {
    shown = undefined;
    following.dispose();
  });

  panel.webview.onDidReceiveMessage((message: FromWarps | "ready") => {
    if (message === "ready") return;
    if ("kernel" in message) {
      kernel = message.kernel;
      movedByPage = false;
      refresh();
      return;
    }
    // The program counts as running during a move, so the next one has to wait.
    ++pendingMoves;
    lastMove = lastMove
      .then(() => sessions.request("changeCudaFocus", { focus: message.focus, asPause: true }))
      .catch(showError)
      .finally(() => --pendingMoves);
  });
}
