import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export function variable(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set. Run this test with ./dev test editors.`);
  return value;
}

export function onPath(program: string): string {
  const candidates = variable("PATH")
    .split(delimiter)
    .map((folder) => join(folder, program));
  const found = candidates.find((file) => existsSync(file));
  if (!found) throw new Error(`There is no ${program} on PATH.`);
  return found;
}
