import * as vscode from "vscode";

import type { Dialogs } from "./login";

/** The login's questions in VS Code's own widgets. `ended` closes an open input box. */
export function editorDialogs(title: string, ended: vscode.CancellationToken): Dialogs {
  return {
    async trustHostKey(message) {
      // A quick pick would cut the fingerprint short.
      const options = { modal: true, detail: message };
      return (
        (await vscode.window.showWarningMessage("Unknown host key", options, "Trust")) === "Trust"
      );
    },

    async ask(message, hidden) {
      const prompt = withoutLinks(message);
      return vscode.window.showInputBox(
        { title, prompt, password: hidden, ignoreFocusOut: true },
        ended,
      );
    },

    async offerToSave(kind, account) {
      const choice = await vscode.window.showInformationMessage(
        withoutLinks(`Save the ${kind} for ${account} in VS Code's secret storage?`),
        { title: "Save", value: "save" as const },
        { title: "Never for This One", value: "never" as const },
      );
      return choice?.value;
    },
  };
}

/** VS Code turns `[text](command:…)` into a link that runs it, and a board words its own questions. */
function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}
