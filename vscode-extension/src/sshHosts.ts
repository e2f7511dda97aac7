import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { join, parse, resolve, sep } from "node:path";

import { expandHome } from "./paths";

export interface SshHost {
  alias: string;
  /** This is only a hint from the alias's own blocks. cudap resolves the alias with `ssh -G`. */
  hostName?: string;
  user?: string;
}

/** The hosts that an SSH configuration names, in order. Unreadable files count as empty. */
export async function readSshHosts(file: string, home: string): Promise<SshHost[]> {
  const hosts = new Map<string, SshHost>();
  const visited = new Set<string>();

  function hostNamed(alias: string): SshHost {
    const host = hosts.get(alias) ?? { alias };
    hosts.set(alias, host);
    return host;
  }

  async function visit(path: string, block: SshHost[]): Promise<void> {
    for (const line of await linesOfNewFile(path, visited)) {
      const [keyword, values] = splitLine(line);
      if (keyword === "host") block = values.filter(isPlainName).map(hostNamed);
      if (keyword === "match") block = [];
      if (keyword === "hostname") for (const host of block) host.hostName ??= values[0];
      if (keyword === "user") for (const host of block) host.user ??= values[0];
      if (keyword !== "include") continue;
      for (const pattern of values) {
        // ssh starts relative includes in ~/.ssh, wherever the including file is.
        const absolute = resolve(home, ".ssh", expandHome(pattern, home));
        for (const included of await glob(absolute)) await visit(included, block);
      }
    }
  }

  await visit(file, []);
  return [...hosts.values()];
}

async function linesOfNewFile(path: string, visited: Set<string>): Promise<string[]> {
  try {
    const file = await realpath(path);
    if (visited.has(file) || !(await stat(file)).isFile()) return [];
    visited.add(file);
    return (await readFile(file, "utf8")).split("\n");
  } catch {
    return [];
  }
}

function splitLine(line: string): [keyword: string, values: string[]] {
  // trim() takes a byte order mark and a carriage return too.
  const [, keyword = "", rest = ""] = /^(\w+)(?:\s*=|\s)(.*)$/.exec(line.trim()) ?? [];
  const values: string[] = [];
  for (const [word] of rest.matchAll(/(?:"[^"]*"|'[^']*'|\\.|[^\s"'])+/g)) {
    if (word.startsWith("#")) break;
    // As in ssh, a backslash before another character stays, which a path of Windows needs.
    values.push(word.replace(/"([^"]*)"|'([^']*)'|\\(["'\\ ])/g, "$1$2$3"));
  }
  return [keyword.toLowerCase(), values];
}

function isPlainName(name: string): boolean {
  return /^[^!*?][^*?]*$/.test(name);
}

/** Node gains a glob of its own only in version 22. */
async function glob(pattern: string): Promise<string[]> {
  const { root } = parse(pattern);
  let paths = [root];
  for (const part of pattern.slice(root.length).split(sep)) {
    const matches = paths.map(async (folder) =>
      (await namesMatching(folder, part)).map((name) => join(folder, name)),
    );
    paths = (await Promise.all(matches)).flat();
  }
  return paths;
}

async function namesMatching(folder: string, pattern: string): Promise<string[]> {
  if (!/[*?[]/.test(pattern)) return [pattern];
  const source = pattern
    .replace(/[.+^$(){}|\\]/g, "\\$&")
    .replaceAll("[!", "[^")
    .replaceAll("?", ".")
    .replaceAll("*", ".*");
  try {
    const matcher = new RegExp(`^${pattern.startsWith(".") ? "" : "(?!\\.)"}${source}$`);
    return (await readdir(folder)).filter((name) => matcher.test(name)).sort();
  } catch {
    return [];
  }
}
