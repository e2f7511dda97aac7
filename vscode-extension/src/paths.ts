import hostPaths, { isAbsolute, type PlatformPath, resolve } from "node:path";

/** What a path in a setting can be relative to. */
export interface PathContext {
  home: string;
  workspace: string | undefined;
  searchPath: string[];
}

export function expandHome(path: string, home: string): string {
  return path.replace(/^~(?=[/\\]|$)/, () => home);
}

/** VS Code expands variables in launch.json, but not in settings. */
export function expandPath(settingName: string, value: string, context: PathContext): string {
  const fail = (cause: string): never => {
    throw new Error(`The setting ${settingName} ${cause}. Give it an absolute path.`);
  };
  const workspace = () => context.workspace ?? fail("needs an open folder");
  const path = expandHome(value, context.home).replace(/\$\{[^}]*\}/g, (variable) => {
    if (variable === "${workspaceFolder}") return workspace();
    if (variable === "${userHome}") return context.home;
    return fail(`cannot use ${variable}`);
  });
  return isAbsolute(path) ? path : resolve(workspace(), path);
}

/**
 * The path from the workspace, or the whole path for a file outside it. The first has forward
 * slashes on Windows too, so that it is also right on the board and in a colleague's checkout.
 */
export function shortPath(
  file: string,
  workspace: string | undefined,
  paths: PlatformPath = hostPaths,
): string {
  if (workspace === undefined) return file;
  const path = paths.relative(workspace, file).replaceAll(paths.sep, "/");
  return path.startsWith("../") || paths.isAbsolute(path) ? file : path;
}

/** Returns the path as launch.json should have it, so that it works in another checkout too. */
export function portablePath(file: string, workspace: string | undefined): string {
  const path = shortPath(file, workspace);
  return isAbsolute(path) ? path : "${workspaceFolder}/" + path;
}
