import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import * as vscode from "vscode";

import { refresher } from "./refresher";

export interface PageOptions<Content> {
  /** Its markup is pages/NAME.html, and its script pages/NAME.ts. */
  name: string;
  title: string;
  read: () => Promise<Content>;
  /** When to read again. */
  changes: vscode.Event<void>;
  /** The tab that VS Code has brought back from the last time that the folder was open. */
  restored?: vscode.WebviewPanel;
}

export interface Page {
  panel: vscode.WebviewPanel;
  refresh: () => void;
}

const panels = new Set<vscode.WebviewPanel>();

/** Opens a page beside the source, and keeps it current while it is in sight. */
export function openPage<Content>(root: vscode.Uri, options: PageOptions<Content>): Page {
  const column = [...panels][0]?.viewColumn ?? vscode.ViewColumn.Beside;
  const panel =
    options.restored ??
    vscode.window.createWebviewPanel(`cudap.${options.name}`, options.title, column, {
      retainContextWhenHidden: true,
    });
  panels.add(panel);
  const { webview } = panel;
  // A restored tab may still name the folder of an older release of the extension.
  webview.options = {
    enableScripts: true,
    localResourceRoots: ["pages", "out/web"].map((folder) => vscode.Uri.joinPath(root, folder)),
  };
  const update = refresher(options.read, (message) => {
    if (panels.has(panel)) void webview.postMessage(message);
  });

  let missed = false;
  function refresh(): void {
    missed = !panel.visible;
    if (!missed) update();
  }
  const following = options.changes(refresh);
  panel.onDidChangeViewState(() => {
    if (missed) refresh();
  });
  panel.onDidDispose(() => {
    panels.delete(panel);
    following.dispose();
    // "Close All Editors" leaves one group, which would stay locked and empty.
    if (panels.size === 0 && vscode.window.tabGroups.activeTabGroup.tabs.every(isPage))
      void vscode.commands.executeCommand("workbench.action.unlockEditorGroup");
  });
  webview.onDidReceiveMessage((message) => {
    if (message !== "ready") return;
    refresh();
    // Otherwise the source of the next stop would open on top of the page.
    if (panel.active && vscode.window.tabGroups.activeTabGroup.tabs.length === 1)
      void vscode.commands.executeCommand("workbench.action.lockEditorGroup");
  });
  webview.html = markupOf(options.name, root, webview);
  return { panel, refresh };
}

/** Without this, VS Code drops a page when the folder is reopened, and keeps its locked group. */
export function restorePages(
  name: string,
  restore: (panel: vscode.WebviewPanel) => void,
): vscode.Disposable {
  return vscode.window.registerWebviewPanelSerializer(`cudap.${name}`, {
    deserializeWebviewPanel(panel) {
      restore(panel);
      return Promise.resolve();
    },
  });
}

function isPage({ input }: vscode.Tab): boolean {
  return input instanceof vscode.TabInputWebview && input.viewType.includes("cudap.");
}

/** The markup holds no data from the program. That goes by message, and is shown as plain text. */
function markupOf(name: string, root: vscode.Uri, webview: vscode.Webview): string {
  const address = (path: string) =>
    webview.asWebviewUri(vscode.Uri.joinPath(root, path)).toString();
  const nonce = randomUUID();
  const policy = [
    "default-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    `style-src ${webview.cspSource}`,
    `script-src 'nonce-${nonce}'`,
  ];
  return `<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
        <link rel="stylesheet" href="${address("pages/style.css")}">
      </head>
      <body>
        ${readFileSync(vscode.Uri.joinPath(root, `pages/${name}.html`).fsPath, "utf8")}
        <script type="module" nonce="${nonce}" src="${address(`out/web/pages/${name}.js`)}"></script>
      </body>
    </html>`;
}
