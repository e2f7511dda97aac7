import { randomUUID } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as vscode from "vscode";

import type { ConfigurationProvider } from "./configurations";
import { withPlaceholders } from "./placeholders";
import { pathContextOf, sshConfigSetting } from "./settings";
import { withoutIcons } from "./text";

type Folder = vscode.WorkspaceFolder | undefined;

interface Run {
  args: string[];
  env?: Record<string, string>;
  temporaryFile?: string;
}

/** Runs `cudap doctor` as a task, whose terminal can ask for a password and stays open after it. */
export async function runDoctor(
  binaryFor: (folder: Folder) => Promise<string>,
  provider: ConfigurationProvider,
): Promise<void> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const folder = folders.length > 1 ? await vscode.window.showWorkspaceFolderPick() : folders[0];
  if (folders.length === 0) throw new Error("Open the project's folder first.");
  if (!folder) return;
  const binary = await binaryFor(folder);
  const run = await runFor(folder, provider);
  if (!run) return;

  const { args, env, temporaryFile } = run;
  const options = { cwd: pathContextOf(folder).workspace, env };
  const execution = new vscode.ProcessExecution(binary, ["doctor", ...args], options);
  const task = new vscode.Task({ type: "process" }, folder, "doctor", "cudap", execution, []);
  task.presentationOptions = { focus: true, clear: true, echo: false };
  try {
    await endOf(await vscode.tasks.executeTask(task));
  } finally {
    if (temporaryFile) await rm(temporaryFile, { force: true });
  }
}

function endOf(execution: vscode.TaskExecution): Promise<void> {
  return new Promise((resolve) => {
    const watching = vscode.tasks.onDidEndTask((event) => {
      if (event.execution !== execution) return;
      watching.dispose();
      resolve();
    });
  });
}

/** Returns undefined if the user cancels. */
async function runFor(
  folder: vscode.WorkspaceFolder,
  provider: ConfigurationProvider,
): Promise<Run | undefined> {
  const sshConfig = sshConfigSetting(folder);
  const ssh = sshConfig === undefined ? [] : [`--ssh-config=${sshConfig}`];
  const configurations = configurationsIn(folder);
  if (configurations.length === 0) {
    const choice = await provider.choose(folder);
    // A program that the launch builds may not exist yet.
    const program = choice?.program ?? (choice?.typed?.build ? "" : choice?.typed?.boardProgram);
    return choice && { args: [...ssh, "--", choice.board ?? "", ...(program ? [program] : [])] };
  }
  const chosen = await pickConfiguration(configurations);
  if (!chosen) return undefined;
  const args = [`--name=${chosen.name}`, ...(chosen.sshConfig ? [] : ssh)];
  const { configuration, variables } = withPlaceholders(chosen);
  if (variables.size === 0) return { args };

  const values = await provider.variables.expand(folder, [...variables.values()]);
  if (!values) return undefined;
  const env = Object.fromEntries([...variables.keys()].map((name, i) => [name, values[i] ?? ""]));
  // The copy is beside launch.json, because cudap takes the project's folder from its place.
  const temporaryFile = join(folder.uri.fsPath, ".vscode", `.cudap-doctor-${randomUUID()}.json`);
  const text = JSON.stringify({ configurations: [configuration] });
  await writeFile(temporaryFile, text, { mode: 0o600 });
  return { args: [...args, `--config=${temporaryFile}`], env, temporaryFile };
}

async function pickConfiguration(
  configurations: vscode.DebugConfiguration[],
): Promise<vscode.DebugConfiguration | undefined> {
  if (configurations.length === 1) return configurations[0];
  const items = configurations.map((one) => ({ label: withoutIcons(one.name), one }));
  const options = { title: "The configuration to check", ignoreFocusOut: true };
  return (await vscode.window.showQuickPick(items, options))?.one;
}

/** Returns only the configurations of the folder's launch.json, since cudap reads no others. */
function configurationsIn(folder: vscode.WorkspaceFolder): vscode.DebugConfiguration[] {
  const launch = vscode.workspace.getConfiguration("launch", folder);
  const all = launch.inspect("configurations")?.workspaceFolderValue;
  return (Array.isArray(all) ? (all as (Partial<vscode.DebugConfiguration> | null)[]) : []).filter(
    (one): one is vscode.DebugConfiguration =>
      one?.type === "cudap" && typeof one.name === "string",
  );
}
