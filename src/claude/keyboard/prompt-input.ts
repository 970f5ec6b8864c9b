import { invalidInput } from '../../lib/errors.ts';
import type { Observation } from '../screen/observation.ts';
import type { ClaudeTerminal } from '../screen/terminal.ts';
import { HALF_DRAWN_MS, REDRAW_MS, REPEAT_KEY_MS, STEERING_MS, UNRESPONSIVE_MS } from '../timing.ts';
import { type Draft, DraftKeeper, without } from './draft.ts';
import type { EditorBridge } from './editor-bridge.ts';
import { closeViews, isAgentInView, viewMainConversation } from './focus.ts';
import { BoxEditor } from './input-box.ts';
import type { Keyboard } from './keyboard.ts';
import { KEYS, keysFor } from './keys.ts';
import { cannotBeQueued, isPasteSized, type Message, unlikeAnyPaste } from './prompt-text.ts';

/** Of a message in the box, at least this much of the end is on the screen. */
const TAIL_LENGTH = 30;

/** Gets messages to Claude through its input box, each once, and leaves a person's draft as it was. */
export class Input {
  /** The mod's way in, which is quicker than the editor. False if it has done nothing. */
  fillEmptyBox: (text: string) => Promise<boolean> = async () => false;
  readonly #terminal: ClaudeTerminal;
  readonly #keyboard: Keyboard;
  readonly #editor: BoxEditor;
  readonly #drafts: DraftKeeper;
  /** How many prompts of the user's Claude has announced with a hook. */
  #accepted = 0;
  /** What was typed, or taken out of the box, since the last submit may have been a paste. */
  #mayRecallPaste = false;
  /** The messages that Claude may yet put back into the box, which after a cancel it does only if that is empty. */
  #returnable: Message[] = [];
  #isDrafting = false;
  /** What has come of the last prompt. */
  #verdict: 'taken' | 'blocked' | undefined;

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
      if (this.#returnable.length > 0) this.#noteDrafting();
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
    const mayGoIn = ({ activity }: Observation): boolean =>
      !!submitted || activity === 'idle' || !cannotBeQueued(message);
    const attempt = async (): Promise<boolean> => {
      const held = await this.#clear();
      if (!held) return false;
      // A dialog came up in the instant of submitting. Only now does it show whether the keys got there first.
      if (submitted && !held.hadStray) return true;
      if (!mayGoIn(this.#terminal.look())) return false;
      if (!(await this.#fill(message, signal)) || signal.aborted) return false;
      // A `!` that was typed a moment ago shows only now. Once is enough, as a text can also imitate that look.
      const isShell = isFirstFill && this.#terminal.look().box?.isShell;
      isFirstFill = false;
      if (isShell) return false;
      if (!submitted) sending();
      submitted = { accepted: this.#accepted };
      this.#verdict = undefined;
      const { isCommand } = message;
      const hasStash = this.#terminal.look().box?.hasStash;
      const isTaken = await this.#submit(isCommand, hasStash);
      if (isTaken && hasStash) await this.#editor.stashAgain();
      if (isTaken && isCommand) void this.#keepRoomForPanel();
      if (!isCommand) this.#returnable.push(message);
      this.#isDrafting = this.#drafts.hasDraft;
      if (isTaken && !this.#drafts.hasDraft) this.#drafts.strays = [];
      if (isTaken && !isCommand) await this.#awaitVerdict(message, signal);
      return isTaken;
    };
    for (;;) {
      await this.#terminal.until(mayGoIn, { signal });
      const hasBox = await this.awaitBox(signal);
      if (submitted && this.#accepted > submitted.accepted) return true;
      if (!hasBox) return false;
      // After a submit that may not have worked, the box is left for the next attempt to read.
      const isDone = await this.#withBox(async () => {
        const isTaken = await attempt();
        if (isTaken || !submitted) await this.#drafts.putBack();
        return isTaken;
      });
      if (isDone) return true;
    }
  }

  /** Takes a message out of the box, if Claude has put it back there, as after an early cancel. Gives its id. */
  async reclaim(mayBeBlocked: boolean): Promise<string | undefined> {
    const messages = this.#returnable.splice(0);
    if (messages.length === 0 || (this.#isDrafting && !mayBeBlocked)) return undefined;
    return this.#withBox(() => this.#takeOut(messages));
  }

  /** Whether Claude has put a person's own prompt back into the box. */
  async isBackInBox(prompt: string): Promise<boolean> {
    const ends = [prompt.slice(0, TAIL_LENGTH), prompt.slice(-TAIL_LENGTH), '[Pasted text'];
    const shows = ({ box }: Observation): unknown =>
      box && !box.isEmpty && ends.some((end) => without(box.text, end) !== undefined);
    return this.#keyboard.strokes > 0 && !!(await this.#terminal.until(shows, { timeoutMs: HALF_DRAWN_MS }));
  }

  noteVerdict(verdict: 'taken' | 'blocked'): void {
    this.#verdict = verdict;
    this.#terminal.changed.emit();
  }

  /** Claude has replied, and so keeps what it was sent. */
  expectNoReturn(): void {
    this.#returnable = [];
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

  /** Empties Claude's own queue, which an interrupt would otherwise send. What is not `ours` goes back into the box. */
  dropQueued(queued: string[], ours: string[]): Promise<void> {
    return this.#withBox(async () => {
      if (!(await this.#clear())) return;
      this.#terminal.press(KEYS.up);
      const isDrawn = (look: Observation): Observation | undefined =>
        (look.box ? !look.box.isEmpty : look.dialog) ? look : undefined;
      const filled = await this.#terminal.until(isDrawn, { timeoutMs: REDRAW_MS });
      const pulled = (await this.#swap('')) ?? '';
      const rest = ours.reduce((text, message) => without(text, message) ?? text, pulled);
      // With nothing in the queue, that key has brought back an old prompt.
      const isRecalled = filled?.box?.isRecalled ?? !queued.some((text) => without(rest, text) !== undefined);
      if (!isRecalled) this.#drafts.keep(rest.trim(), false);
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

  /** Claude adds a blocked prompt to whatever the box holds, so the box stays empty until that is decided. */
  async #awaitVerdict(message: Message, signal: AbortSignal): Promise<void> {
    let wasEmpty = false;
    const isBack = ({ box }: Observation): boolean => {
      wasEmpty ||= !!box?.isEmpty;
      return wasEmpty && !!box?.isRead && !box.isEmpty;
    };
    const isDecided = (look: Observation): unknown => this.#verdict ?? (isBack(look) || look.dialog);
    await this.#terminal.until(isDecided, { signal, timeoutMs: STEERING_MS });
    if (this.#verdict === 'blocked' || (!this.#verdict && !signal.aborted && isBack(this.#terminal.look())))
      await this.#takeOut([message]);
  }

  async #takeOut(messages: Message[]): Promise<string | undefined> {
    if (!(await this.#terminal.until(({ box }) => box && !box.isEmpty, { timeoutMs: HALF_DRAWN_MS }))) return undefined;
    this.#drafts.strays = messages;
    return (await this.#drafts.putBack())?.id;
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

  /** Takes out any draft, and leaves shell mode and a subagent's view. `undefined` if it lost the keyboard first. */
  async #clear(): Promise<{ hadStray: boolean } | undefined> {
    await closeViews(this.#terminal);
    const box = await this.#editor.current();
    if (!box) return undefined;
    // A person's last keys may not be drawn yet, and with the cursor at its start a draft looks like a placeholder.
    if (box.isEmpty && !box.isShell && this.#keyboard.strokes === 0 && !this.#drafts.isHolding)
      return { hadStray: false };
    const text = await this.#swap('');
    if (text === undefined) return undefined;
    const hadStray = !!this.#drafts.keep(text, this.#terminal.look().box?.isShell ?? box.isShell);
    if (!(await this.#editor.leaveShellMode())) return undefined;
    if (!isAgentInView(this.#terminal)) return { hadStray };
    await viewMainConversation(this.#terminal);
    if (!(await this.#editor.current())) return undefined;
    return isAgentInView(this.#terminal) ? this.#editor.fail("leave its subagent's view") : { hadStray };
  }

  #noteDrafting(): void {
    const { box } = this.#terminal.look();
    const isShown = ({ text }: Message): boolean => without(box?.text ?? '', text.slice(-TAIL_LENGTH)) !== undefined;
    if (box?.isEmpty) this.#isDrafting = false;
    else if (box?.isRead && !this.#returnable.some(isShown)) this.#isDrafting = true;
  }

  /** False if the box lost the keyboard first. */
  async #fill(message: Message, signal: AbortSignal): Promise<boolean> {
    const { text, images, isCommand } = message;
    const words = text.trim() === '' ? '' : images.length > 0 ? `${text.trimEnd()} ` : text;
    const typed = this.#mayRecallPaste && isPasteSized(words) ? unlikeAnyPaste(words) : words;
    this.#drafts.strays = [message];
    // The mod's way drops control characters, and what follows a command or precedes an image has to be seen.
    const isPlain = !/[^\P{Cc}\t\n]|\p{Cf}/u.test(typed) && images.length === 0 && !isCommand;
    if (isPlain && this.#terminal.look().box?.isRead && (await this.fillEmptyBox(typed))) return true;
    const left = await this.#swap(typed);
    if (left === undefined) return false;
    this.#drafts.keep(left, false);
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
  async #submit(mayOpenPanel: boolean, hasStash = false): Promise<boolean> {
    const keys = keysFor('submit', this.#terminal.configFolder);
    const accepted = this.#accepted;
    const before = await this.#editor.current();
    if (!before) return false;
    const isTaken = ({ box, dialog, status }: Observation): boolean =>
      this.#accepted > accepted ||
      (box
        ? (box.isEmpty && !before.isEmpty) || (hasStash && box.isRead && !box.hasStash)
        : mayOpenPanel && (dialog !== undefined || status?.status === 'waiting'));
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
