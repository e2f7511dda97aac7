import * as vscode from "vscode";

import { findBinary } from "./binary";
import { ConfigurationProvider } from "./configurations";
import { trackPrompts } from "./prompts";
import { SavedPasswords } from "./savedPasswords";
import { placesOf, setting } from "./settings";

export function activate(context: vscode.ExtensionContext): void {
  const saved = new SavedPasswords(context.secrets);
  context.subscriptions.push(
    vscode.debug.registerDebugConfigurationProvider(
      "cudap",
      new ConfigurationProvider(context.workspaceState),
    ),
    vscode.debug.registerDebugAdapterDescriptorFactory("cudap", {
      async createDebugAdapterDescriptor({ workspaceFolder }) {
        const places = placesOf(workspaceFolder);
        const bundled = context.asAbsolutePath("server/bin/cudap");
        const binary = await findBinary(setting("path", workspaceFolder), bundled, places);
        // Relative paths in a configuration start in cudap's working folder.
        return new vscode.DebugAdapterExecutable(binary, [], { cwd: places.workspace });
      },
    }),
    vscode.debug.registerDebugAdapterTrackerFactory("cudap", {
      createDebugAdapterTracker: (session) => trackPrompts(session, saved),
    }),
    vscode.commands.registerCommand("cudap.forgetPasswords", async () => {
      await saved.forgetAll();
      void vscode.window.showInformationMessage("cudap has forgotten all saved passwords.");
    }),
  );
}
