import { basename } from "node:path";
import * as vscode from "vscode";

import { shortPath } from "./paths";
import { programAt, type Program } from "./programs";
import type { Launch } from "./project";
import { withoutIcons } from "./text";

/** A choice has one of these. It is saved, so that it comes first the next time. */
export interface ProgramChoice {
  /** The absolute path of an executable on this machine. */
  program?: string;
  /** One of the configurations that cudap has for the project. */
  project?: Launch;
  /** What the user typed in. */
  typed?: Launch;
}

export interface Offer {
  programs: Promise<Program[]>;
  project: Promise<Launch[]>;
  last: ProgramChoice | undefined;
  workspace: string | undefined;
  board: string | undefined;
}

type Token = vscode.CancellationToken | undefined;

interface Item extends vscode.QuickPickItem {
  choose: () => ProgramChoice | Promise<ProgramChoice | undefined>;
  isLast?: boolean;
}

const title = "Debug with cudap: the program (2/2)";

/** Returns undefined if the user cancels. */
export async function pickProgram(offer: Offer, token: Token): Promise<ProgramChoice | undefined> {
  const placeHolder = "Choose what to build, or a program that was built with nvcc -g -G";
  const options = { title, placeHolder, matchOnDescription: true, ignoreFocusOut: true };
  const items = foundItems(offer).then((found) => [...found, ...askingItems(offer, found, token)]);
  return (await vscode.window.showQuickPick(items, options, token))?.choose();
}

async function foundItems({ last, workspace, ...offer }: Offer): Promise<Item[]> {
  const lastProgram = last?.program === undefined ? undefined : await programAt(last.program);
  const others = (await offer.programs).filter(({ path }) => path !== last?.program);
  const items: Item[] = [
    ...(last?.typed ? [launchItem(last.typed, { typed: last.typed }, true)] : []),
    ...(await offer.project).map((project) =>
      launchItem(project, { project }, project.boardProgram === last?.project?.boardProgram),
    ),
    ...(lastProgram ? [lastProgram, ...others] : others).map(({ path, architecture }) => ({
      label: `$(file-binary) ${withoutIcons(shortPath(path, workspace))}`,
      description: architecture,
      choose: () => ({ program: path }),
      isLast: path === last?.program,
    })),
  ];
  const first = items.find(({ isLast }) => isLast);
  if (!first) return items;
  first.description = `${first.description ?? ""} · last used`;
  return [first, ...items.filter((item) => item !== first)];
}

function launchItem(launch: Launch, choice: ProgramChoice, isLast: boolean): Item {
  const icon = launch.build ? "tools" : "remote";
  return {
    label: `$(${icon}) ${withoutIcons(launch.boardProgram)}`,
    description: launch.build ? "built at each start" : "on the board",
    detail: launch.build?.command && withoutIcons(launch.build.command),
    choose: () => choice,
    isLast,
  };
}

/** The first two need no executable on this machine. */
function askingItems({ workspace, board }: Offer, found: Item[], token: Token): Item[] {
  async function ask(prompt: string, value = ""): Promise<string | undefined> {
    const options = { title, prompt, value, ignoreFocusOut: true };
    return (await vscode.window.showInputBox(options, token))?.trim();
  }

  async function withCommand(): Promise<ProgramChoice | undefined> {
    const example = "nvcc $CUDAP_NVCC_FLAGS *.cu -o app";
    const command = await ask("The command that builds the workspace, with -g and -G", example);
    const path = command && (await ask("The executable that it makes, from the workspace", "app"));
    if (!path) return undefined;
    const build = { sync: "${workspaceFolder}", command };
    return { typed: { name: basename(path), boardProgram: path, build } };
  }

  async function onBoard(): Promise<ProgramChoice | undefined> {
    const path = await ask("The program's path on the board, such as ~/project/build/app");
    return path ? { typed: { name: basename(path), boardProgram: path } } : undefined;
  }

  const items: (Item | false)[] = [
    workspace !== undefined && { label: "$(terminal) Build with a command…", choose: withCommand },
    board !== undefined && { label: "$(remote) A program on the board…", choose: onBoard },
    {
      label: "$(folder-opened) Browse…",
      description: found.length === 0 ? "No program was found in the workspace" : undefined,
      choose: () => browse(workspace),
    },
  ];
  return items.filter((item) => item !== false).map((item) => ({ ...item, alwaysShow: true }));
}

async function browse(workspace: string | undefined): Promise<ProgramChoice | undefined> {
  const files = await vscode.window.showOpenDialog({
    title: "The program to debug",
    openLabel: "Debug",
    defaultUri: workspace === undefined ? undefined : vscode.Uri.file(workspace),
  });
  return files?.[0] && { program: files[0].fsPath };
}
