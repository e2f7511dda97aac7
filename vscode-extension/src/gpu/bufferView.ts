import * as vscode from "vscode";

import { showError } from "../dialogs";
import { needsCount, tryWithCount } from "./bufferExpression";
import { askForCount, askForExpression } from "./bufferQuestions";
import { openPage } from "./page";
import type { BufferContent, BufferShape } from "./protocol";
import { saveBuffer } from "./saveBuffer";
import type { Sessions } from "./sessions";

const title = "View buffer";

const shown = new Map<string, vscode.WebviewPanel>();

/** The expression of the buffer view that is the active editor, if one is. */
export function activeBuffer(): string | undefined {
  return [...shown].find(([, panel]) => panel.active)?.[0];
}

/** Opens a view of a buffer. Without an expression, it asks for one. */
export async function viewBuffer(
  root: vscode.Uri,
  sessions: Sessions,
  given: string | undefined,
): Promise<void> {
  const named = given ?? (await askForExpression(title));
  if (!named) return;
  await tryWithCount(
    named,
    (expression) => open(root, sessions, expression),
    (pointer) => askForCount(title, pointer),
  );
}

/** Throws, and opens nothing, if the expression is a pointer that needs a count. */
async function open(root: vscode.Uri, sessions: Sessions, expression: string): Promise<void> {
  if (shown.has(expression)) return shown.get(expression)?.reveal();

  // A large buffer is slow to read, so the page starts with this answer while that is current.
  let first: Promise<BufferContent> | undefined = readBuffer(sessions, expression);
  const watching = sessions.onDidChangeFrame(dropFirst);
  function dropFirst(): void {
    first = undefined;
    watching.dispose();
  }
  await first.catch((error: unknown) => {
    // The page shows any other error, since the expression may yet come into scope.
    if (!needsCount(error)) return;
    dropFirst();
    throw error;
  });
  // The command may have run again during the read.
  if (shown.has(expression)) {
    dropFirst();
    return;
  }

  const panel = show(root, sessions, expression, () => {
    const content = first ?? readBuffer(sessions, expression);
    dropFirst();
    return content;
  });
  panel.onDidDispose(dropFirst);
}

/** Fills a tab that VS Code has brought back. Its title is the expression. */
export function restoreBuffer(
  root: vscode.Uri,
  sessions: Sessions,
  tab: vscode.WebviewPanel,
): void {
  const expression = tab.title;
  if (shown.has(expression)) tab.dispose();
  else show(root, sessions, expression, () => readBuffer(sessions, expression), tab);
}

function show(
  root: vscode.Uri,
  sessions: Sessions,
  expression: string,
  read: () => Promise<BufferContent>,
  restored?: vscode.WebviewPanel,
): vscode.WebviewPanel {
  const changes = sessions.onDidChangeFrame;
  const { panel } = openPage(root, { name: "buffer", title: expression, read, changes, restored });
  shown.set(expression, panel);
  panel.onDidDispose(() => shown.delete(expression));
  panel.webview.onDidReceiveMessage((message) => {
    if (message === "save") saveBuffer(sessions, expression).catch(showError);
  });
  return panel;
}

async function readBuffer(sessions: Sessions, expression: string): Promise<BufferContent> {
  const { frameId } = sessions;
  const { data, ...shape } = await sessions.request<BufferShape & { data: string }>(
    "cudap/buffer",
    { expression, frameId },
  );
  // VS Code passes an ArrayBuffer on as it is, where it would turn Node's Buffer into JSON.
  const bytes = new Uint8Array(Buffer.from(data, "base64")).buffer;
  return { ...shape, expression, bytes, inTopFrame: frameId === undefined };
}
