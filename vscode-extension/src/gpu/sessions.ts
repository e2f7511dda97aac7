import * as vscode from "vscode";

import type { Focus } from "./protocol";

interface Message {
  type?: string;
  event?: string;
  command?: string;
  body?: { focus?: Focus; error?: unknown };
}

interface State {
  stopped: boolean;
  focus?: Focus;
}

/** This API came with VS Code 1.90. In older releases, the views read the top frame. */
interface Selection {
  activeStackItem?: { frameId?: number };
  onDidChangeActiveStackItem: vscode.Event<unknown>;
}

const hasSelection = vscode.version.localeCompare("1.90", "en", { numeric: true }) >= 0;
const selection = hasSelection ? (vscode.debug as unknown as Selection) : undefined;

const resumingRequests = ["continue", "next", "stepIn", "stepOut", "goto", "restart"];

/** Tracks cudap's debug sessions, and exposes the state of the active one. */
export class Sessions implements vscode.DebugAdapterTrackerFactory, vscode.Disposable {
  private readonly states = new Map<string, State>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly frameChanged = new vscode.EventEmitter<void>();
  private readonly resources = vscode.Disposable.from(
    this.changed,
    this.frameChanged,
    vscode.debug.registerDebugAdapterTrackerFactory("cudap", this),
    vscode.debug.onDidChangeActiveDebugSession(() => {
      this.fireChanges();
    }),
    ...(selection
      ? [
          selection.onDidChangeActiveStackItem(() => {
            if (this.frameId !== undefined) this.frameChanged.fire();
          }),
        ]
      : []),
  );

  /** Fires when the program stops, resumes or ends, or when the GPU focus moves. */
  readonly onDidChange = this.changed.event;
  /** Fires when the value of an expression may have changed. */
  readonly onDidChangeFrame = this.frameChanged.event;

  /** The GPU focus is undefined while the program runs. */
  get focus(): Focus | undefined {
    return this.state?.stopped ? this.state.focus : undefined;
  }

  get frameId(): number | undefined {
    return selection?.activeStackItem?.frameId;
  }

  /** Returns the active session, or throws unless it is cudap's and its program is stopped. */
  requireStop(): vscode.DebugSession {
    const session = vscode.debug.activeDebugSession;
    if (!session || !this.state) throw new Error("cudap is not debugging a program.");
    if (!this.state.stopped) throw new Error("The program is running.");
    return session;
  }

  async request<Body>(command: string, parameters?: object): Promise<Body> {
    return (await this.requireStop().customRequest(command, parameters)) as Body;
  }

  createDebugAdapterTracker({ id }: vscode.DebugSession): vscode.DebugAdapterTracker {
    const state: State = { stopped: false };
    this.states.set(id, state);
    const isShown = () => id === vscode.debug.activeDebugSession?.id;
    return {
      onDidSendMessage: ({ event, command = "", type, body }: Message) => {
        const succeeded = type === "response" && !body?.error;
        if (event === "changedCudaFocus") {
          state.focus = body?.focus;
          if (isShown()) this.changed.fire();
        } else if (event === "stopped") {
          state.stopped = true;
          // VS Code is about to select a frame. Until then, its frame id is from the last stop.
          if (isShown()) this.fireChanges(!selection);
        } else if (event === "invalidated") {
          // cudap sends it after everything that may write to the program's memory.
          if (isShown()) this.frameChanged.fire();
        } else if (event === "continued" || (succeeded && resumingRequests.includes(command))) {
          state.stopped = false;
          if (isShown()) this.fireChanges();
        }
      },
      onWillStopSession: () => {
        this.states.delete(id);
        this.fireChanges();
      },
    };
  }

  dispose(): void {
    this.resources.dispose();
  }

  private get state(): State | undefined {
    return this.states.get(vscode.debug.activeDebugSession?.id ?? "");
  }

  private fireChanges(withFrame = true): void {
    this.changed.fire();
    if (withFrame) this.frameChanged.fire();
  }
}
