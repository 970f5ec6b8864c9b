import { invalidInput } from '../../lib/errors.ts';
import type { TerminalSize } from '../../model/session.ts';
import { parseCommand } from '../install/slash-commands.ts';
import type { Observation } from '../screen/observation.ts';
import type { ClaudeTerminal } from '../screen/terminal.ts';
import { REPEAT_KEY_MS, UNRESPONSIVE_MS } from '../timing.ts';
import { type Draft, DraftKeeper } from './draft.ts';
import type { EditorBridge } from './editor-bridge.ts';
import { BoxEditor } from './input-box.ts';
import type { Keyboard } from './keyboard.ts';
import { KEYS, keysFor } from './keys.ts';
import { isPasteSized, type Message, unlikeAnyPaste } from './prompt-text.ts';

/** Gets messages to Claude through its input box, each once, and leaves a person's draft as it was. */
export class Input {
  readonly #terminal: ClaudeTerminal;
  readonly #keyboard: Keyboard;
  readonly #editor: BoxEditor;
  readonly #drafts: DraftKeeper;
  /** How many prompts of the user's Claude has announced with a hook. */
  #accepted = 0;
  /** What was typed, or taken out of the box, since the last submit may have been a paste. */
  #mayRecallPaste = false;

  constructor(
    terminal: ClaudeTerminal,
    keyboard: Keyboard,
    bridge: EditorBridge,
    imageFolder: () => string | undefined,
  ) {
    this.#terminal = terminal;
    this.#keyboard = keyboard;
    this.#editor = new BoxEditor(terminal, bridge);
    this.#drafts = new DraftKeeper(this.#editor, keyboard, imageFolder);
    keyboard.typed.on(() => {
      this.#mayRecallPaste = true;
    });
  }

  noteAccepted(): void {
    this.#accepted++;
    this.#mayRecallPaste = false;
    this.#terminal.changed.emit();
  }

  /**
   * Waits for the box and submits the message, calling `sending` just before. False if `signal` aborted or Claude
   * exited first, and then nothing was sent.
   */
  async send(message: Message, signal: AbortSignal, sending: () => void): Promise<boolean> {
    let submitted: { accepted: number } | undefined;
    let isFirstFill = true;
    const attempt = async (): Promise<boolean> => {
      const held = await this.#clear();
      if (held === undefined) return false;
      // A dialog came up in the instant of submitting. Only now does it show whether the keys got there first.
      if (submitted && !this.#drafts.includesLastSent(held)) return true;
      if (!(await this.#fill(message, signal)) || signal.aborted) return false;
      // A `!` that was typed a moment ago shows only now. Once is enough, as a text can also imitate that look.
      const isShell = isFirstFill && this.#terminal.look().box?.isShell;
      isFirstFill = false;
      if (isShell) return false;
      if (!submitted) sending();
      submitted = { accepted: this.#accepted };
      const isCommand = parseCommand(message.text) !== undefined;
      const isTaken = await this.#submit(isCommand);
      if (isTaken && isCommand) void this.#keepRoomForPanel();
      return isTaken;
    };
    for (;;) {
      const hasBox = await this.awaitBox(signal);
      if (submitted && this.#accepted > submitted.accepted) return true;
      if (!hasBox) return false;
      if (await this.#withBox(() => attempt().finally(() => this.#drafts.putBack()))) return true;
    }
  }

  /** Waits through any dialog, for which a person has a card. A screen that stays unknown ends in a message. */
  async awaitBox(signal: AbortSignal): Promise<boolean> {
    const asks = ({ dialog, status }: Observation): boolean => dialog !== undefined || status?.status === 'waiting';
    while (!signal.aborted && !this.#terminal.gone.aborted) {
      const known = (observation: Observation): Observation | false =>
        (observation.box !== undefined || asks(observation)) && observation;
      const observation = await this.#terminal.until(known, { signal, timeoutMs: UNRESPONSIVE_MS });
      if (signal.aborted) break;
      if (observation?.box) return true;
      if (!observation) this.#editor.fail('show its input box');
      await this.#terminal.until((now) => now.box ?? !asks(now), { signal });
    }
    return false;
  }

  /** Empties Claude's own queue, which an interrupt would otherwise send. */
  dropQueued(): Promise<void> {
    return this.#withBox(async () => {
      if ((await this.#clear()) === undefined) return;
      this.#terminal.press(KEYS.up);
      await this.#terminal.until(({ box }) => !box?.isEmpty, { timeoutMs: REPEAT_KEY_MS / 4 });
      await this.#swap('');
      await this.#drafts.putBack();
    });
  }

  /** For a Claude that is about to be replaced. The next one gets it with `keepDraft`. */
  async takeDraft(): Promise<Draft | undefined> {
    await this.#withBox(() => this.#clear());
    return this.#drafts.handOver();
  }

  keepDraft(draft: Draft | undefined): void {
    this.#drafts.inherit(draft);
  }

  /** For a draft that could not go back at once, because a command opened a panel. */
  async restoreDraft(): Promise<void> {
    if (this.#drafts.isHolding) await this.#withBox(() => this.#drafts.putBack());
  }

  /**
   * Runs a built-in command that opens a panel, also while Claude works. `work` must close the panel again.
   * `undefined` if the box does not have the keyboard.
   */
  withPanel<T>(
    command: string,
    room: TerminalSize,
    panel: { isOpen(): boolean; work(): Promise<T> },
  ): Promise<T | undefined> {
    const exchange = async (): Promise<T | undefined> => {
      const left = (await this.#clear()) === undefined ? undefined : await this.#swap(command);
      if (left === undefined) return undefined;
      this.#drafts.keep(left, false);
      const isOpen = await this.#editor.pressUntil(keysFor('submit', this.#terminal.configFolder), panel.isOpen);
      return isOpen || panel.isOpen() ? panel.work() : undefined;
    };
    return this.#keyboard.borrow(() =>
      this.#terminal.enlarged(room, () => exchange().finally(() => this.#drafts.putBack())),
    );
  }

  #withBox<T>(exchange: () => Promise<T>): Promise<T> {
    return this.#keyboard.borrow(() => this.#terminal.withRoom(exchange));
  }

  /** Whoever sent a command must get all of its panel or list, until a person takes over at the small terminal. */
  #keepRoomForPanel(): Promise<unknown> {
    const strokes = this.#keyboard.strokes;
    return this.#terminal.withRoom(async () => {
      await this.#terminal.until(({ dialog }) => dialog, { timeoutMs: REPEAT_KEY_MS });
      await this.#terminal.until(({ box }) => box ?? this.#keyboard.strokes > strokes);
    });
  }

  /** Takes out any draft, leaves shell mode, and gives what the box held. `undefined` if it lost the keyboard first. */
  async #clear(): Promise<string | undefined> {
    const box = await this.#editor.current();
    if (!box) return undefined;
    // A person's last keys may not be drawn yet, and with the cursor at its start a draft looks like a placeholder.
    if (box.isEmpty && !box.isShell && this.#keyboard.strokes === 0) return '';
    const text = await this.#swap('');
    if (text === undefined) return undefined;
    this.#drafts.keep(text, this.#terminal.look().box?.isShell ?? box.isShell);
    return (await this.#editor.leaveShellMode()) ? text : undefined;
  }

  /** False if the box lost the keyboard first. */
  async #fill({ text, images }: Message, signal: AbortSignal): Promise<boolean> {
    const words = text.trim() === '' ? '' : images.length > 0 ? `${text.trimEnd()} ` : text;
    const left = await this.#swap(this.#mayRecallPaste && isPasteSized(words) ? unlikeAnyPaste(words) : words);
    if (left === undefined) return false;
    this.#drafts.keep(left, false);
    this.#drafts.lastSent = text;
    // The box was not as empty as it looked, and what it held may be recalled as a paste.
    if (isPasteSized(left) && (await this.#swap(unlikeAnyPaste(words))) === undefined) return false;
    for (const path of images) {
      if (await this.#editor.pasteImage(path)) continue;
      if (signal.aborted || this.#terminal.gone.aborted) return false;
      throw invalidInput('Claude Code could not read an attached image, so nothing was sent. Send it as PNG or JPEG.');
    }
    return true;
  }

  async #swap(text: string): Promise<string | undefined> {
    const left = await this.#editor.swap(text);
    this.#mayRecallPaste ||= isPasteSized(left ?? '');
    return left;
  }

  /** A command or a queued message has no hook. Submitting an empty box does nothing, so a repeat cannot double one. */
  async #submit(mayOpenPanel: boolean): Promise<boolean> {
    const keys = keysFor('submit', this.#terminal.configFolder);
    const accepted = this.#accepted;
    const before = await this.#editor.current();
    if (!before) return false;
    const isTaken = ({ box, dialog, status }: Observation): boolean =>
      this.#accepted > accepted ||
      (box ? box.isEmpty && !before.isEmpty : mayOpenPanel && (dialog !== undefined || status?.status === 'waiting'));
    let isOutOfBox = false;
    // The second press has sent a prompt that Claude held for review.
    const askEditor = async (tries: number): Promise<boolean> => {
      const { box } = this.#terminal.look();
      if (tries % 2 === 1 || !box || (box.isRead && !box.isEmpty)) return false;
      const left = await this.#editor.swap('');
      isOutOfBox = left === '' || this.#accepted > accepted;
      if (left && !isOutOfBox) await this.#editor.swap(left);
      return isOutOfBox;
    };
    const isTakenOrHeld = (observation: Observation): unknown =>
      isTaken(observation) || (observation.box?.asksForReview && !before.asksForReview);
    if (!(await this.#editor.pressUntil(keys, isTakenOrHeld, askEditor))) return false;
    return isOutOfBox || isTaken(this.#terminal.look()) || this.#editor.pressUntil(keys, isTaken, askEditor);
  }
}
