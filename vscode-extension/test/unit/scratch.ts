import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const root = mkdtempSync(join(tmpdir(), "cudap-unit-"));
process.on("exit", () => {
  rmSync(root, { recursive: true });
});

/** A throwaway folder that holds these files, all executable. */
export function folderWith(files: Record<string, string | Buffer>): string {
  const folder = mkdtempSync(join(root, "case-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { mode: 0o755 });
  }
  return folder;
}
