const variable = /\$\{[^}]*\}/g;

/** cudap refuses these. It expands the rest of VS Code's variables by itself. */
const editorOnly = new RegExp(
  "^\\$\\{((command|input|config|workspaceFolder\\w*|extensionInstallFolder):" +
    "|file|relativeFile|lineNumber|columnNumber|selectedText|execPath)",
);

/** cudap ignores these attributes, so the user need not be asked for their inputs. */
const ignored = ["name", "preLaunchTask", "postDebugTask", "serverReadyAction", "windows", "osx"];

export interface WithPlaceholders {
  configuration: object;
  /** For each `${env:NAME}` that was put in, the variable that it stands for. */
  variables: Map<string, string>;
}

/**
 * Replaces the variables that only an editor can expand with ones of the environment. A value may
 * be a password, so it is kept out of any file.
 */
export function withPlaceholders(configuration: object): WithPlaceholders {
  const names = new Map<string, string>();
  function inText(text: string): string {
    return text.replace(variable, (found) => {
      if (!editorOnly.test(found)) return found;
      const name = names.get(found) ?? `CUDAP_VARIABLE_${String(names.size)}`;
      names.set(found, name);
      return `\${env:${name}}`;
    });
  }
  function inValue(value: unknown): unknown {
    if (typeof value === "string") return inText(value);
    if (Array.isArray(value)) return value.map(inValue);
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([k, v]) => [inText(k), inValue(v)]));
  }
  const entries = Object.entries(configuration).map(([key, value]): [string, unknown] => [
    key,
    ignored.includes(key) ? value : inValue(value),
  ]);
  return {
    configuration: Object.fromEntries(entries),
    variables: new Map([...names].map(([found, name]) => [name, found])),
  };
}
