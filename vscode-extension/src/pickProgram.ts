import * as vscode from "vscode";

import { shortPath } from "./paths";
import { programAt, type Program } from "./programs";

type Item = vscode.QuickPickItem & { path?: string };

/** The program's absolute path, or undefined if the user cancels. */
export async function pickProgram(
  programs: Promise<Program[]>,
  last: string | undefined,
  workspace: string | undefined,
  token: vscode.CancellationToken | undefined,
): Promise<string | undefined> {
  const item = await vscode.window.showQuickPick(
    itemsFor(programs, last, workspace),
    {
      title: "Debug with cudap: the program (2/2)",
      placeHolder: "Choose a program that was built for the board with nvcc -g -G",
      matchOnDescription: true,
      ignoreFocusOut: true,
    },
    token,
  );
  return item && (item.path ?? browse(workspace));
}

async function itemsFor(
  found: Promise<Program[]>,
  last: string | undefined,
  workspace: string | undefined,
): Promise<Item[]> {
  const lastProgram = last === undefined ? undefined : await programAt(last);
  const others = (await found).filter(({ path }) => path !== last);
  const programs = lastProgram ? [lastProgram, ...others] : others;
  return [
    ...programs.map(({ path, architecture }) => ({
      label: `$(file-binary) ${shortPath(path, workspace)}`,
      description: path === last ? `${architecture} · last used` : architecture,
      path,
    })),
    {
      label: "$(folder-opened) Browse…",
      description: programs.length === 0 ? "No program was found in the workspace" : undefined,
      alwaysShow: true,
    },
  ];
}

async function browse(workspace: string | undefined): Promise<string | undefined> {
  const files = await vscode.window.showOpenDialog({
    title: "The program to debug",
    openLabel: "Debug",
    defaultUri: workspace === undefined ? undefined : vscode.Uri.file(workspace),
  });
  return files?.[0]?.fsPath;
}
