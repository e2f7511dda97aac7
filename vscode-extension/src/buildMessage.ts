export type Severity = "error" | "warning" | "note";

export interface BuildMessage {
  severity: Severity;
  text: string;
}

/** The linker says only "undefined reference" or "multiple definition". */
const severityWord = /\b(?:(error|undefined|multiple)|(warning)|(note))\b/i;

/**
 * Reads a line of a build's output that names a place in `path`. Returns undefined for a line that
 * only gives context, such as "In file included from".
 */
export function readBuildMessage(line: string, path: string): BuildMessage | undefined {
  const [before = "", ...rest] = line.trim().split(path);
  const after = rest.join(path).replace(/^[:\d]*\s*/, "");
  const text = before === "" ? after : `${before.replace(/ at $/, " ")}${after}`;
  // The first such word decides, because the rest of a message can quote the user's code.
  const word = severityWord.exec(text);
  if (!word) return undefined;
  const severity = word[1] ? "error" : word[2] ? "warning" : "note";
  return { severity, text: text.replace(/^(error|warning|note): /, "") };
}
