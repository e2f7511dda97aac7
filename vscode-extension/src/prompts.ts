import * as vscode from "vscode";

import { editorDialogs, showError } from "./dialogs";
import { Login, type Prompt } from "./login";
import { pickProcess } from "./pickProcess";
import type { SavedPasswords } from "./savedPasswords";

interface Message {
  event?: string;
  body?: unknown;
}

/**
 * Serves `cudap/prompt` for one cudap process. A tracker, unlike VS Code's custom-event hook, also
 * sees how far the launch has come.
 */
export function trackPrompts(
  session: vscode.DebugSession,
  saved: SavedPasswords,
): vscode.DebugAdapterTracker {
  const ended = new vscode.CancellationTokenSource();
  const login = new Login(editorDialogs(`cudap: ${session.name}`, ended.token), saved);

  async function serve(prompt: Prompt): Promise<void> {
    const answer =
      prompt.kind === "process"
        ? await pickProcess(prompt.message, prompt.choices ?? [], ended.token)
        : await login.answer(prompt);
    if (ended.token.isCancellationRequested) return;
    await session.customRequest("cudap/answer", { id: prompt.id, answer });
  }

  function report(error: unknown): void {
    if (!ended.token.isCancellationRequested) showError(error);
  }

  function end(): void {
    ended.cancel();
  }

  return {
    onDidSendMessage({ event, body }: Message) {
      if (event === "cudap/prompt") serve(body as Prompt).catch(report);
      if (event === "initialized") login.offerToSave().catch(report);
      if (event === "terminated") end();
    },
    onWillStopSession: end,
    onExit: end,
  };
}
