import { homedir } from "node:os";
import { delimiter } from "node:path";
import * as vscode from "vscode";

import { expandPath, type Places } from "./paths";

type Folder = vscode.WorkspaceFolder | undefined;

export function setting(name: "path" | "sshConfig", folder: Folder): string {
  // Settings files are not held to their schema.
  const value = vscode.workspace.getConfiguration("cudap", folder).get(name);
  return typeof value === "string" ? value.trim() : "";
}

export function placesOf(folder: Folder): Places {
  return {
    home: homedir(),
    workspace: (folder ?? vscode.workspace.workspaceFolders?.[0])?.uri.fsPath,
    searchPath: process.env.PATH?.split(delimiter) ?? [],
  };
}

/** Undefined by default: naming even `~/.ssh/config` would make ssh skip the system's file. */
export function sshConfigSetting(folder: Folder): string | undefined {
  const value = setting("sshConfig", folder);
  return value === "" ? undefined : expandPath("cudap.sshConfig", value, placesOf(folder));
}
