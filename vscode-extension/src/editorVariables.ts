import { randomUUID } from "node:crypto";
import * as vscode from "vscode";

interface Question {
  id: string;
  texts: string[];
}

/**
 * Expands variables such as `${config:…}` and `${input:…}` as a launch does. VS Code has no API for
 * that, so this starts a session, which the configuration provider drops once it has the values.
 */
export class EditorVariables {
  private readonly answers = new Map<string, string[]>();

  /** Returns undefined if the user cancels, or if VS Code has shown why it cannot. */
  async expand(folder: vscode.WorkspaceFolder, texts: string[]): Promise<string[] | undefined> {
    const question: Question = { id: randomUUID(), texts };
    const configuration = { type: "cudap", request: "launch", name: "doctor", question };
    await vscode.debug.startDebugging(folder, configuration, { suppressSaveBeforeStart: true });
    const values = this.answers.get(question.id);
    this.answers.delete(question.id);
    return values;
  }

  /** Returns true if the expanded configuration came from `expand`, and so must not start. */
  take(configuration: vscode.DebugConfiguration): boolean {
    const question = configuration.question as Question | undefined;
    if (!question?.id) return false;
    this.answers.set(question.id, question.texts);
    return true;
  }
}
