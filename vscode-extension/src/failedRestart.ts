import type * as vscode from "vscode";

import { showError } from "./dialogs";

interface Message {
  command?: string;
  success?: boolean;
  message?: string;
  body?: { error?: { format: string } };
}

/**
 * After a failed `restart`, VS Code stops listening to the session. It then misses the session's
 * end, and F5 stays disabled. So this shows the error itself, and lets the response pass as a
 * success. `body.error` stays, so that the other trackers can tell.
 */
export function trackFailedRestarts(): vscode.DebugAdapterTracker {
  return {
    onDidSendMessage(response: Message) {
      if (response.command !== "restart" || response.success !== false) return;
      response.success = true;
      if (response.message !== "cancelled") showError(response.body?.error?.format);
    },
  };
}
