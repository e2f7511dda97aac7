import * as vscode from "vscode";

import { readBuildMessage } from "./buildMessage";

interface Message {
  event?: string;
  command?: string;
  body?: Output & { error?: unknown };
}

interface Output {
  output?: string;
  source?: { path?: string };
  line?: number;
  column?: number;
}

/** VS Code takes this as the end of any line. */
const lineEnd = 10_000;

/** Lists the errors and warnings of the last build in the Problems view. */
export class BuildProblems implements vscode.DebugAdapterTrackerFactory, vscode.Disposable {
  private readonly problems = vscode.languages.createDiagnosticCollection("cudap");
  private readonly tracking = vscode.debug.registerDebugAdapterTrackerFactory("cudap", this);
  /** A note belongs to the problem before it. */
  private last: { file: vscode.Uri; problem: vscode.Diagnostic } | undefined;

  createDebugAdapterTracker(session: vscode.DebugSession): vscode.DebugAdapterTracker {
    const builds = ({ command }: Message) =>
      (command === "launch" || command === "restart") && Boolean(session.configuration.build);
    return {
      onWillReceiveMessage: (request: Message) => {
        if (!builds(request)) return;
        this.problems.clear();
        this.last = undefined;
      },
      onDidSendMessage: (message: Message) => {
        if (message.event === "output" && message.body) this.add(message.body);
        if (builds(message) && message.body?.error && this.hasErrors())
          void vscode.commands.executeCommand("workbench.panel.markers.view.focus");
      },
    };
  }

  dispose(): void {
    this.tracking.dispose();
    this.problems.dispose();
  }

  private add({ output = "", source, line, column }: Output): void {
    if (!source?.path || !line) return;
    const message = readBuildMessage(output, source.path);
    if (!message) return;
    const file = vscode.Uri.file(source.path);
    // VS Code marks the word at an empty range.
    const [start, end] = column ? [column - 1, column - 1] : [0, lineEnd];
    const range = new vscode.Range(line - 1, start, line - 1, end);

    if (message.severity !== "note") {
      const { Error, Warning } = vscode.DiagnosticSeverity;
      const severity = message.severity === "error" ? Error : Warning;
      const problem = new vscode.Diagnostic(range, message.text, severity);
      problem.source = "cudap";
      this.last = { file, problem };
      this.problems.set(file, [...(this.problems.get(file) ?? []), problem]);
    } else if (this.last) {
      const place = new vscode.Location(file, range);
      (this.last.problem.relatedInformation ??= []).push(
        new vscode.DiagnosticRelatedInformation(place, message.text),
      );
      this.problems.set(this.last.file, this.problems.get(this.last.file));
    }
  }

  private hasErrors(): boolean {
    return [...this.problems].some(([, problems]) =>
      problems.some(({ severity }) => severity === vscode.DiagnosticSeverity.Error),
    );
  }
}
