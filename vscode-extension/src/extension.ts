import * as vscode from "vscode";

import { executableName, findBinary } from "./binary";
import { ConfigurationProvider } from "./configurations";
import { showError } from "./dialogs";
import { runDoctor } from "./doctor";
import { trackFailedRestarts } from "./failedRestart";
import { type Clicked, clickedExpression } from "./gpu/bufferExpression";
import { activeBuffer, restoreBuffer, viewBuffer } from "./gpu/bufferView";
import { moveFocus, showFocusInStatusBar } from "./gpu/focus";
import { restorePages } from "./gpu/page";
import { saveBuffer } from "./gpu/saveBuffer";
import { Sessions } from "./gpu/sessions";
import { showWarps } from "./gpu/warpsView";
import { BuildProblems } from "./problems";
import { trackPrompts } from "./prompts";
import { SavedPasswords } from "./savedPasswords";
import { pathContextOf, setting } from "./settings";

export function activate(context: vscode.ExtensionContext): void {
  const saved = new SavedPasswords(context.secrets);
  const sessions = new Sessions();
  const bundled = context.asAbsolutePath(executableName("server/bin/cudap"));
  const binaryFor = (folder: vscode.WorkspaceFolder | undefined) =>
    findBinary(setting("path", folder), bundled, pathContextOf(folder));
  const provider = new ConfigurationProvider(context.workspaceState, binaryFor);

  context.subscriptions.push(
    vscode.debug.registerDebugConfigurationProvider("cudap", provider),
    vscode.debug.registerDebugAdapterDescriptorFactory("cudap", {
      async createDebugAdapterDescriptor({ workspaceFolder }) {
        // Relative paths in a configuration start in cudap's working folder.
        const cwd = pathContextOf(workspaceFolder).workspace;
        return new vscode.DebugAdapterExecutable(await binaryFor(workspaceFolder), [], { cwd });
      },
    }),
    vscode.debug.registerDebugAdapterTrackerFactory("cudap", {
      createDebugAdapterTracker: (session) => trackPrompts(session, saved),
    }),
    vscode.debug.registerDebugAdapterTrackerFactory("cudap", {
      createDebugAdapterTracker: trackFailedRestarts,
    }),
    new BuildProblems(),
    sessions,
    restorePages("warps", (tab) => {
      showWarps(context.extensionUri, sessions, tab);
    }),
    restorePages("buffer", (tab) => {
      restoreBuffer(context.extensionUri, sessions, tab);
    }),
    showFocusInStatusBar(sessions),
    vscode.commands.registerCommand("cudap.forgetPasswords", async () => {
      await saved.forgetAll();
      void vscode.window.showInformationMessage("cudap has forgotten all saved passwords.");
    }),
    vscode.commands.registerCommand("cudap.doctor", () =>
      runDoctor(binaryFor, provider).catch(showError),
    ),
    vscode.commands.registerCommand("cudap.moveFocus", () => moveFocus(sessions).catch(showError)),
    vscode.commands.registerCommand("cudap.showWarps", () => {
      showWarps(context.extensionUri, sessions);
    }),
    bufferCommand("cudap.viewBuffer", (clicked) =>
      viewBuffer(context.extensionUri, sessions, clicked),
    ),
    bufferCommand("cudap.saveBuffer", (clicked) => saveBuffer(sessions, clicked ?? activeBuffer())),
  );
}

/** `run` gets the expression of the variable from whose menu the command came, if there is one. */
function bufferCommand(
  name: string,
  run: (clicked: string | undefined) => Promise<void>,
): vscode.Disposable {
  return vscode.commands.registerCommand(name, async (clicked?: Clicked) => {
    try {
      await run(clickedExpression(clicked));
    } catch (error) {
      showError(error);
    }
  });
}
