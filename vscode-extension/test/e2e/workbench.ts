import { setTimeout } from "node:timers/promises";
import { errors, type Frame, type Locator, type Page } from "playwright-core";

type Text = string | RegExp;
type Point = [x: number, y: number];

/** The limit of every wait, in milliseconds. Only a failure reaches it. */
export const timeLimit = 90_000;

/** For the waits within one try of an action that is repeated. */
const briefly = { timeout: 5000 };

/**
 * What a user does and sees in VS Code's window. All knowledge of its markup is here.
 *
 * VS Code silently drops a key whose command is not enabled yet, and it moves the keyboard focus
 * by itself. So an action that must happen once, such as F9, first waits for its precondition and
 * sends its key to the element that needs it. An action that is safe to repeat is repeated until
 * its effect shows.
 */
export class Workbench {
  readonly quickInput: Locator;
  readonly inputField: Locator;
  readonly passwordField: Locator;
  readonly dialog: Locator;
  readonly emptyPane: Locator;
  private readonly editorInput: Locator;
  private readonly consoleInput: Locator;
  /** This exists for as long as a session starts or runs, but is hidden while a picker is open. */
  private readonly stopButton: Locator;

  constructor(readonly page: Page) {
    this.quickInput = page.locator(".quick-input-widget");
    this.inputField = this.quickInput.locator(".quick-input-box input");
    this.passwordField = this.quickInput.locator("input[type=password]");
    this.dialog = page.locator(".monaco-dialog-box");
    this.emptyPane = page.locator(".editor-group-container.empty");
    this.editorInput = page.locator(".editor-instance .native-edit-context");
    this.consoleInput = page.locator(".repl-input-wrapper .native-edit-context");
    this.stopButton = page
      .locator(".command-center")
      .locator(".codicon-debug-stop, .codicon-debug-disconnect");
  }

  /** Sends a key to whatever has the keyboard focus. */
  press(key: string): Promise<void> {
    return this.page.keyboard.press(key);
  }

  choice(text: Text): Locator {
    return this.quickInput.locator(".monaco-list-row", { hasText: text }).first();
  }

  /** The choice that Enter would take. */
  focusedChoice(text: Text): Locator {
    return this.quickInput.locator(".monaco-list-row.focused", { hasText: text });
  }

  variable(text: Text): Locator {
    return this.page.locator(".debug-variables .monaco-list-row", { hasText: text });
  }

  watch(text: Text): Locator {
    return this.page.locator(".debug-watch .monaco-list-row", { hasText: text });
  }

  frame(name: string, line: number): Locator {
    const has = this.page.locator(".line-number", { hasText: new RegExp(`^${String(line)}\\b`) });
    return this.page.locator(".debug-call-stack .stack-frame", { hasText: name, has });
  }

  session(name: Text): Locator {
    return this.page.locator(".debug-call-stack .session", { hasText: name });
  }

  consoleLine(text: Text): Locator {
    return this.page.locator(".repl .monaco-list-row", { hasText: text }).first();
  }

  terminalLine(text: Text): Locator {
    return this.page.locator(".xterm-rows > div", { hasText: text }).first();
  }

  notification(text: Text): Locator {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  editorLine(text: Text): Locator {
    return this.page.locator(".editor-instance .view-line", { hasText: text }).first();
  }

  hover(text: Text): Locator {
    return this.page.locator(".monaco-hover", { hasText: text }).first();
  }

  suggestion(text: Text): Locator {
    return this.page.locator(".suggest-widget .monaco-list-row", { hasText: text }).first();
  }

  problem(text: Text, severity: "error" | "warning"): Locator {
    const has = this.page.locator(`.marker-icon.${severity}`);
    return this.page.locator(".markers-panel .monaco-list-row", { hasText: text, has });
  }

  statusItem(text: Text): Locator {
    return this.page.locator(".statusbar-item", { hasText: text });
  }

  /** The extension's page that has this heading. */
  async pageOf(heading: string): Promise<Frame> {
    const deadline = Date.now() + timeLimit;
    while (Date.now() < deadline) {
      for (const frame of this.page.frames()) {
        const headings = await frame
          .locator("h1#title")
          .allTextContents()
          .catch(() => [""]);
        if (headings.includes(heading)) return frame;
      }
      await setTimeout(100);
    }
    throw new Error(`No page has the heading ${heading}.`);
  }

  /**
   * VS Code enables F5 and F9 only once the extension host has started, which can be long after a
   * file shows its language. The palette lists this command under the same condition.
   */
  async waitForDebuggers(): Promise<void> {
    const title = "Debug: Toggle Breakpoint";
    await retry(async () => {
      await this.searchPalette(`>${title}`, title);
      await this.inputField.press("Escape", briefly);
    });
  }

  async chooseInMenu(target: Locator, title: string): Promise<void> {
    const item = this.page.getByRole("menuitem", { name: title });
    await retry(async () => {
      if (!(await item.isVisible())) await target.click({ button: "right", ...briefly });
      // A menu ignores a click for a moment after it has opened.
      await item.click({ delay: 200, ...briefly });
      await item.waitFor({ state: "hidden", ...briefly });
    });
  }

  /** A click toggles a row, and is lost if the view is refreshed meanwhile. */
  async expand(variable: Locator, child: Locator): Promise<void> {
    await this.repeatUntil(child, async () => {
      if ((await variable.getAttribute("aria-expanded")) !== "true") await variable.click();
    });
  }

  async setValue(variable: Locator, value: string): Promise<void> {
    const field = this.page.locator(".debug-variables .monaco-inputbox input");
    // The field closes if the view is refreshed.
    await retry(async () => {
      if (!(await field.isVisible())) await this.chooseInMenu(variable, "Set Value");
      await field.fill(value, briefly);
      await field.press("Enter", briefly);
    });
  }

  async addWatch(expression: string): Promise<void> {
    const field = this.page.locator(".debug-watch .monaco-inputbox input");
    await this.runCommand("Focus on Watch View");
    await retry(async () => {
      if (!(await field.isVisible())) {
        await this.page.getByRole("button", { name: "Watch Section" }).hover(briefly);
        await this.page.getByRole("button", { name: "Add Expression", exact: true }).click(briefly);
      }
      await field.fill(expression, briefly);
      await field.press("Enter", briefly);
    });
  }

  async answer(question: Text, text: string): Promise<void> {
    await this.quickInput.filter({ hasText: question }).waitFor();
    await this.inputField.fill(text);
    await this.inputField.press("Enter");
  }

  /** In a browser, the save dialog is a quick input. This takes the path that it proposes. */
  async acceptSaveDialog(fileName: string): Promise<void> {
    await this.quickInput.filter({ hasText: "Save buffer" }).waitFor();
    await this.page.waitForFunction(
      ([field, name]) => (field as HTMLInputElement).value.endsWith(name),
      [await this.inputField.elementHandle(), fileName] as const,
    );
    await retry(async () => {
      if (await this.quickInput.isVisible()) await this.inputField.press("Enter", briefly);
      await this.quickInput.waitFor({ state: "hidden", ...briefly });
    });
  }

  /** Goes down the choices, of which few are rendered, and returns those above the wanted one. */
  async choicesAbove(wanted: RegExp): Promise<string[]> {
    const focused = this.focusedChoice(/./);
    const above: string[] = [];
    for (;;) {
      const text = (await focused.getAttribute("aria-label")) ?? "";
      if (wanted.test(text)) return above;
      if (above.includes(text)) throw new Error(`No choice matches ${String(wanted)}.`);
      above.push(text);
      await this.inputField.press("ArrowDown");
    }
  }

  async closeQuickInput(): Promise<void> {
    await this.inputField.press("Escape");
    await this.quickInput.waitFor({ state: "hidden" });
  }

  /** Waits until the command is enabled, since the palette lists no other. */
  async runCommand(title: string): Promise<void> {
    await retry(async () => {
      await this.searchPalette(`>${title}`, title);
      await this.choice(title).click(briefly);
    });
    await this.choice(title).waitFor({ state: "hidden" });
  }

  async openFile(name: string, line = 1, column = 1): Promise<void> {
    const position = `Ln ${String(line)}, Col ${String(column)}`;
    await retry(async () => {
      await this.searchPalette([name, line, column].join(":"), name);
      await this.choice(name).click(briefly);
    });
    await this.waitForActiveFile(name);
    await this.page.locator(".statusbar", { hasText: position }).waitFor();
  }

  async waitForActiveFile(name: string): Promise<void> {
    await this.page.locator(".tab.active", { hasText: name }).waitFor();
  }

  async pressInEditor(...keys: string[]): Promise<void> {
    for (const key of keys) await this.editorInput.press(key);
  }

  async typeInEditor(text: string): Promise<void> {
    await this.editorInput.pressSequentially(text);
  }

  /** Adds a configuration to the open launch.json, and keeps the snippet's defaults. */
  async addSnippet(label: string, expected: string): Promise<void> {
    const button = this.page.locator(".editor-instance").getByText("Add Configuration...");
    await this.repeatUntil(this.suggestion("cudap: "), () => button.click(briefly));
    await this.suggestion(label).click();
    await this.editorLine(expected).waitFor();
    await this.pressInEditor("Escape");
  }

  /** Loads the window anew, as when the folder is opened again. */
  async reopenFolder(): Promise<void> {
    const loaded = this.page.waitForEvent("load");
    await this.runCommand("Developer: Reload Window");
    await loaded;
  }

  async waitForLanguage(name: string): Promise<void> {
    await this.page.locator(".statusbar", { hasText: name }).waitFor();
  }

  configuration(name: string): Locator {
    return this.page.locator(".start-debug-action-item", { hasText: name });
  }

  /** The list shows what VS Code has read from the saved launch.json. */
  async waitForListedConfiguration(name: string): Promise<void> {
    const list = this.page.locator(".start-debug-action-item option", { hasText: name });
    await list.waitFor({ state: "attached" });
  }

  /** F9 toggles, so it is pressed once. `waitForDebuggers` is its other precondition. */
  async setBreakpoint(): Promise<void> {
    await this.pressInEditor("F9");
    await this.page.locator(".editor-instance .codicon-debug-breakpoint").waitFor();
  }

  /** Afterwards the keys that need a stopped program, such as F10, are enabled. */
  async waitForStop(frame: string, line: number): Promise<void> {
    await this.frame(frame, line).waitFor();
    await this.page.locator(".command-center .codicon-debug-step-over:not(.disabled)").waitFor();
  }

  /** The source shows the selected frame. The Call Stack view can lose its own mark of that. */
  async waitForMarkedLine(line: number): Promise<void> {
    const hasText = new RegExp(`^${String(line)}$`);
    await this.page.locator(".editor-instance .active-line-number", { hasText }).waitFor();
  }

  /** A second Shift+F5 would force the end, so it is pressed once. */
  async stopDebugging(): Promise<void> {
    await this.stopButton.waitFor({ state: "attached" });
    await this.press("Shift+F5");
    await this.waitForEnd();
  }

  async stopSession(name: Text): Promise<void> {
    await this.session(name).hover();
    await this.session(name).locator(".codicon-debug-stop").click();
  }

  async expandSessions(): Promise<void> {
    const closed = this.page.locator(".debug-call-stack .monaco-tl-twistie.collapsed").first();
    if (await closed.isVisible()) await closed.click(briefly);
  }

  /** A list renders only the rows that fit. */
  async giveCallStackAllRoom(): Promise<void> {
    await this.stopButton.waitFor({ state: "attached" });
    for (const name of ["Variables", "Watch", "Breakpoints"]) {
      const section = this.page.getByRole("button", { name: `${name} Section`, expanded: true });
      if (await section.isVisible()) await section.click({ position: { x: 40, y: 10 } });
    }
  }

  /** Afterwards F5 starts a new session. */
  async waitForEnd(): Promise<void> {
    await this.stopButton.waitFor({ state: "detached" });
    // The view empties a moment later. Until then, an old frame would pass for a new stop.
    await this.page.locator(".debug-call-stack .stack-frame").first().waitFor({ state: "hidden" });
  }

  async typeInConsole(line: string): Promise<void> {
    const typed = this.page.locator(".repl-input-wrapper .view-lines", { hasText: line });
    await this.runCommand("Focus on Debug Console View");
    await this.repeatUntil(typed, async () => {
      await this.consoleInput.press("Control+A");
      await this.page.keyboard.insertText(line);
    });
    // Enter alone might accept a suggestion.
    for (const key of ["Escape", "Enter"]) await this.consoleInput.press(key);
    await typed.waitFor({ state: "hidden" });
  }

  /** Returns a function that says how often a text editor has taken the focus since this call. */
  async watchEditorFocus(): Promise<() => Promise<number>> {
    const seen = await this.page.evaluateHandle(() => {
      const seen = { times: 0 };
      document.addEventListener("focusin", ({ target }) => {
        if (target instanceof Element && target.closest(".editor-instance .monaco-editor"))
          ++seen.times;
      });
      return seen;
    });
    return () => seen.evaluate(({ times }) => times);
  }

  async clearConsole(): Promise<void> {
    await this.page.getByRole("button", { name: "Clear Console" }).click();
    await this.consoleLine(/./).waitFor({ state: "hidden" });
  }

  async saveScreenshot(path: string): Promise<void> {
    const editor = await this.page.locator(".editor-instance").boundingBox();
    if (!editor) throw new Error("No editor is open.");
    const { x, y, height } = editor;
    // This shows the whole kernel, in a whole number of 19-pixel lines, and long values.
    await this.drag([x + 300, y + height], [x + 300, y + 28 * 19]);
    await this.drag([x, y + 300], [x + 90, y + 300]);
    await this.editorLine("struct Job").waitFor();
    await this.page.mouse.move(0, 0);
    await this.page.locator(".monaco-sash.hover").first().waitFor({ state: "hidden" });
    await this.page.screenshot({ path, animations: "disabled" });
  }

  /** Makes room for the variables above `dividerY`, and for the names of threads below it. */
  async widenSideBar(right: number, dividerY: number): Promise<void> {
    const section = (name: string) => this.page.getByRole("button", { name: `${name} Section` });
    for (const name of ["Breakpoints", "Watch"])
      await section(name).click({ position: { x: 40, y: 10 } });
    await setTimeout(1000); // The sections collapse with an animation.
    const { y = 0, x = 0, width = 0 } = (await section("Watch").boundingBox()) ?? {};
    await this.drag([200, y], [200, dividerY]);
    await this.drag([x + width, 300], [right, 300]);
  }

  /** Uses a wide and low window, in which the names of threads fit. */
  async saveWideScreenshot(path: string): Promise<void> {
    await this.page.setViewportSize({ width: 1560, height: 522 });
    await this.press("Control+J");
    await this.widenSideBar(520, 290);
    await this.editorLine("if (i < n)").click({ position: { x: 300, y: 8 } });
    await this.page.mouse.move(0, 0);
    await setTimeout(1000);
    const clip = { x: 0, y: 35, width: 1560, height: 487 };
    await this.page.screenshot({ path, clip, animations: "disabled" });
    await this.page.setViewportSize({ width: 1560, height: 900 });
  }

  async saveEditorScreenshot(path: string): Promise<void> {
    await this.page.setViewportSize({ width: 1800, height: 640 });
    await this.runCommand("View: Hide Panel");
    await setTimeout(1000); // The page redraws for its new size.
    await this.page.locator(".part.editor").screenshot({ path, animations: "disabled" });
  }

  /** Repeats an action that is safe to repeat, until its effect shows. */
  async repeatUntil(effect: Locator, action: () => Promise<void>): Promise<void> {
    await retry(async () => {
      await action();
      await effect.waitFor({ timeout: 2000 });
    });
  }

  /** The palette closes if VS Code moves the keyboard focus, as it does after a stop, so retry this. */
  private async searchPalette(query: string, expected: string): Promise<void> {
    // An open palette does not notice that a command has become enabled.
    if (await this.quickInput.isVisible()) await this.inputField.press("Escape", briefly);
    await this.press("F1");
    await this.inputField.fill(query, briefly);
    await this.choice(expected).waitFor(briefly);
  }

  private async drag(from: Point, to: Point): Promise<void> {
    await this.page.mouse.move(...from);
    await this.page.mouse.down();
    await this.page.mouse.move(...to);
    await this.page.mouse.up();
  }
}

/** Repeats an attempt while it times out, and throws its last error at the time limit. */
async function retry(attempt: () => Promise<void>): Promise<void> {
  const deadline = Date.now() + timeLimit;
  for (;;) {
    try {
      await attempt();
      return;
    } catch (error) {
      if (!(error instanceof errors.TimeoutError) || Date.now() > deadline) throw error;
    }
  }
}
