import { basename, join } from "node:path";
import type * as vscode from "vscode";

import { EditorVariables } from "./editorVariables";
import { portablePath } from "./paths";
import { pickBoard, type Target } from "./pickBoard";
import { pickProgram, type ProgramChoice } from "./pickProgram";
import { findPrograms } from "./programs";
import { projectLaunches } from "./project";
import { pathContextOf, sshConfigSetting } from "./settings";
import { readSshHosts } from "./sshHosts";

type Folder = vscode.WorkspaceFolder | undefined;
type Choice = Target & ProgramChoice;

/** Creates a launch configuration if there is none, and adds the extension's defaults to each. */
export class ConfigurationProvider implements vscode.DebugConfigurationProvider {
  readonly variables = new EditorVariables();

  constructor(
    private readonly lastChoices: vscode.Memento,
    private readonly binaryFor: (folder: Folder) => Promise<string>,
  ) {}

  /** Serves "create a launch.json file", which writes one even if the user cancels. */
  async provideDebugConfigurations(folder: Folder, token?: vscode.CancellationToken) {
    const choice = await this.choose(folder, token);
    if (choice) {
      const program = choice.program && portablePath(choice.program, folder?.uri.fsPath);
      return [configurationFor({ ...choice, program })];
    }
    const { board } = this.lastChoice(folder) ?? { board: "user@host" };
    return [configurationFor({ board, program: "${workspaceFolder}/build/app" })];
  }

  async resolveDebugConfiguration(
    folder: Folder,
    configuration: vscode.DebugConfiguration,
    token?: vscode.CancellationToken,
  ) {
    // F5 with no launch.json passes nothing but, for Ctrl+F5, `noDebug`.
    if (configuration.type || configuration.request) return configuration;
    const choice = await this.choose(folder, token);
    return choice && { ...configuration, ...configurationFor(choice) };
  }

  resolveDebugConfigurationWithSubstitutedVariables(
    folder: Folder,
    configuration: vscode.DebugConfiguration,
  ) {
    if (this.variables.take(configuration)) return undefined;
    configuration.prompts ??= true;
    configuration.sshConfig ??= sshConfigSetting(folder);
    return configuration;
  }

  /** Asks for a board and a program. Returns undefined if the user cancels. */
  async choose(folder: Folder, token?: vscode.CancellationToken): Promise<Choice | undefined> {
    const { home, workspace } = pathContextOf(folder);
    const last = this.lastChoice(folder);
    // The search runs while the user chooses a board.
    const programs = workspace === undefined ? Promise.resolve([]) : findPrograms(workspace);

    const hosts = await readSshHosts(sshConfigSetting(folder) ?? join(home, ".ssh/config"), home);
    const target = await pickBoard(hosts, last, token);
    if (!target) return undefined;
    const { board } = target;
    // The board is kept even if the user cancels the next question.
    await this.lastChoices.update(keyFor(folder), { ...last, board });

    const project =
      workspace === undefined
        ? Promise.resolve([])
        : projectLaunches(this.binaryFor(folder), workspace, board);
    const program = await pickProgram({ programs, project, last, workspace, board }, token);
    if (!program) return undefined;

    const choice: Choice = { board, ...program };
    await this.lastChoices.update(keyFor(folder), choice);
    return choice;
  }

  private lastChoice(folder: Folder): Choice | undefined {
    return this.lastChoices.get<Choice>(keyFor(folder));
  }
}

function keyFor(folder: Folder): string {
  return `lastChoice:${pathContextOf(folder).workspace ?? ""}`;
}

function configurationFor({ board, program, project, typed }: Choice): vscode.DebugConfiguration {
  if (project) return { type: "cudap", request: "launch", ...project };
  const { name, ...attributes } = typed ?? { name: basename(program ?? ""), program };
  const place = board ?? "this machine";
  return { type: "cudap", request: "launch", name: `${name} on ${place}`, board, ...attributes };
}
