import { TandemError } from '../../lib/errors.ts';
import { oneLine } from '../../lib/text.ts';
import type { Observation } from '../screen/observation.ts';
import type { InputBox } from '../screen/read-input-box.ts';
import type { ClaudeTerminal } from '../screen/terminal.ts';
import { IMAGE_SCALING_MS, REPEAT_KEY_MS, UNRESPONSIVE_MS } from '../timing.ts';
import type { EditorBridge } from './editor-bridge.ts';
import { boundKeys, KEYS, keybindingsProblem, keysFor } from './keys.ts';

/** After this many tries for the editor, a view that someone left open, such as the transcript, is closed. */
const TRIES_BEFORE_ESCAPE = 2;
const QUOTED_SCREEN_LENGTH = 200;

/**
 * Works Claude's input box with no key that a dialog would take for an answer. The editor's helper running, and not
 * the look of the screen, is what shows that the box has the keyboard. Use it with the keyboard borrowed.
 */
export class BoxEditor {
  readonly #terminal: ClaudeTerminal;
  readonly #bridge: EditorBridge;

  constructor(terminal: ClaudeTerminal, bridge: EditorBridge) {
    this.#terminal = terminal;
    this.#bridge = bridge;
  }

  /** The box, once a screen that is being redrawn shows it again. `undefined` if something else has the keyboard. */
  async current(): Promise<InputBox | undefined> {
    const settled = (observation: Observation): Observation | undefined =>
      (observation.box || observation.dialog) && observation;
    return (await this.#terminal.until(settled, { timeoutMs: REPEAT_KEY_MS }))?.box;
  }

  /** Replaces the box's text and gives what it held, or `undefined` if the box lost the keyboard first. */
  async swap(text: string): Promise<string | undefined> {
    const { screen, configFolder } = this.#terminal;
    const keys = keysFor('editor', configFolder);
    const claims = screen.keyboardClaims;
    const isBack = (): boolean => screen.keyboardClaims > claims && this.#bridge.swappedOut() !== undefined;
    this.#bridge.offer(text);
    try {
      const hasRun = await this.pressUntil(keys, isBack, async (tries) => {
        if (tries === TRIES_BEFORE_ESCAPE && this.#bridge.isOnOffer) await this.#closeUnknownView();
        return false;
      });
      if (!hasRun && this.#bridge.withdraw()) return undefined;
    } finally {
      this.#bridge.withdraw();
    }
    if (!(await this.#terminal.until(isBack, { timeoutMs: UNRESPONSIVE_MS })))
      return this.fail('come back from its editor');
    const isDrawn = ({ box }: Observation): unknown =>
      box && (!box.isRead || box.isShell || box.isEmpty === (text === ''));
    await this.#terminal.until(isDrawn, { timeoutMs: REPEAT_KEY_MS });
    return this.#bridge.swappedOut();
  }

  /** For a box that has just been emptied, where Backspace does nothing else. False if it lost the keyboard first. */
  async leaveShellMode(): Promise<boolean> {
    const box = await this.current();
    if (box?.isShell) return this.pressUntil(KEYS.backspace, ({ box: now }) => now?.isRead && !now.isShell);
    if (box && !box.isRead) this.#terminal.press(KEYS.backspace);
    return box !== undefined;
  }

  /** For a box that has just been emptied. */
  async enterShellMode(): Promise<void> {
    this.#terminal.press('!');
    await this.#terminal.until(({ box }) => box?.isShell, { timeoutMs: REPEAT_KEY_MS });
  }

  /** Any submit brings a person's stashed draft back into the box. */
  async stashAgain(): Promise<void> {
    const keys = boundKeys('stash', this.#terminal.configFolder);
    const isPopped = ({ box }: Observation): unknown => box?.isRead && !box.isEmpty && !box.hasStash;
    if (!keys || !(await this.#terminal.until(isPopped, { timeoutMs: REPEAT_KEY_MS }))) return;
    this.#terminal.press(keys);
    await this.#terminal.until(({ box }) => box?.isEmpty, { timeoutMs: REPEAT_KEY_MS });
  }

  /** False if Claude took the path for text. */
  async pasteImage(path: string): Promise<boolean> {
    const before = newestImageMark(this.#textBeforeCursor());
    this.#terminal.press(`\x1b[200~${path.replace(/\p{Cc}/gu, '')}\x1b[201~`);
    // Not cut short by a cancel: the mark would come all the same, and go out with the next prompt.
    const outcome = await this.#terminal.until(
      () => {
        const text = this.#textBeforeCursor();
        return (newestImageMark(text) ?? before) !== before
          ? 'shown'
          : text.endsWith(path.replace(/\s/g, '')) && 'text';
      },
      { timeoutMs: IMAGE_SCALING_MS },
    );
    return outcome === 'shown';
  }

  /**
   * Presses keys, only ever on the box, until they have worked. False if the box loses the keyboard first. `afterMiss`
   * runs after each try that showed nothing, and may find that they have worked all the same.
   */
  async pressUntil(
    keys: string,
    hasWorked: (observation: Observation) => unknown,
    afterMiss?: (tries: number) => Promise<boolean>,
  ): Promise<boolean> {
    for (let tries = 1; tries <= UNRESPONSIVE_MS / REPEAT_KEY_MS; tries++) {
      if (!(await this.current())) return false;
      this.#terminal.press(keys);
      if (await this.#terminal.until(hasWorked, { timeoutMs: REPEAT_KEY_MS })) return true;
      if (await afterMiss?.(tries)) return true;
    }
    return this.fail('take the prompt') ?? false;
  }

  /** Throws, unless Claude has exited, which has its own message. */
  fail(what: string): undefined {
    const { gone, screen, configFolder } = this.#terminal;
    if (gone.aborted) return undefined;
    const shown = oneLine(screen.frame().lines.filter(Boolean).slice(-3).join(' '), QUOTED_SCREEN_LENGTH);
    const cause = this.#bridge.isUsersEditorOpen
      ? 'Your text editor is open in its terminal.'
      : (keybindingsProblem(configFolder) ?? (shown ? `Its screen ends with: ${shown}` : 'Its screen is blank.'));
    throw new TandemError(
      'claude-failed',
      `Claude Code did not ${what}. ${cause}\nLook with "tandem attach", or run "tandem stop" and resume the session.`,
    );
  }

  /** While Claude works, Esc on the box would interrupt it. */
  async #closeUnknownView(): Promise<void> {
    const { box, activity } = this.#terminal.look();
    if (!box || box.isRead || activity !== 'idle') return;
    this.#terminal.press(KEYS.escape);
    await this.#terminal.until((observation) => observation.box?.isRead, { timeoutMs: REPEAT_KEY_MS });
  }

  /** Less its white space. What was just put into the box ends there, whatever the box looks like. */
  #textBeforeCursor(): string {
    const { lines, cursor } = this.#terminal.screen.frame();
    return lines
      .slice(0, cursor.y + 1)
      .join('')
      .replace(/\s/g, '');
  }
}

function newestImageMark(text: string): string | undefined {
  return /\[Image#\d+\]$/.exec(text)?.[0];
}
