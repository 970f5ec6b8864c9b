import { invalidInput, TandemError } from '../../lib/errors.ts';
import { parseCommand } from '../install/slash-commands.ts';
import type { Sight } from '../screen/observation.ts';
import type { InputBox } from '../screen/read-input-box.ts';
import type { ClaudeTerminal } from '../screen/terminal.ts';
import { type Draft, draftOf } from './draft.ts';
import type { EditorBridge } from './editor-bridge.ts';
import type { Keyboard } from './keyboard.ts';
import { KEYS, keysFor } from './keys.ts';
import { isPasteSized, showsAsPaste, unlikeAnyPaste } from './pastes.ts';
import type { Message } from './prompt-text.ts';

/** A key that has done nothing in this time was lost, and is pressed again. Each one used here is safe to repeat. */
const REPEAT_KEY_MS = 1000;
/** Only a Claude that has stopped responding takes this long over a key, however loaded the machine. */
const GIVE_UP_MS = 20_000;
/** Claude scales an image down before it shows its mark, at about a second a megabyte. */
const IMAGE_TIMEOUT_MS = 45_000;

/** Gets messages into Claude's input box and out of it, with no key that a dialog would take for an answer. */
export class Input {
  readonly #terminal: ClaudeTerminal;
  readonly #keyboard: Keyboard;
  readonly #bridge: EditorBridge;
  readonly #imageFolder: () => string | undefined;
  /** How many prompts of the user's Claude has announced with a hook. */
  #accepted = 0;
  /** Claude puts a cancelled or blocked prompt back into the box, where it must not pass for a draft. */
  #lastSent = '';
  /** What was taken out of the box since the last submit may have been a paste. */
  #mayRecallPaste = false;
  #draft: Draft | undefined;
  #hasInheritedDraft = false;

  constructor(
    terminal: ClaudeTerminal,
    keyboard: Keyboard,
    bridge: EditorBridge,
    imageFolder: () => string | undefined,
  ) {
    this.#imageFolder = imageFolder;
    this.#terminal = terminal;
    this.#keyboard = keyboard;
    this.#bridge = bridge;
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
    for (;;) {
      const box = await this.#terminal.until((sight) => sight.box, { signal });
      // A dialog came up in the instant of submitting. Only now does it show whether the keys got there first.
      if (submitted && (this.#accepted > submitted.accepted || box?.isEmpty)) return true;
      if (!box || signal.aborted) return false;
      const isSent = await this.#keyboard.borrow(async () => {
        try {
          if (!(await this.#prepare(message, signal)) || signal.aborted) return false;
          if (!submitted) sending();
          submitted = { accepted: this.#accepted };
          return await this.#submit(parseCommand(message.text) !== undefined);
        } finally {
          await this.#putDraftBack();
        }
      });
      if (isSent) return true;
    }
  }

  /** Empties Claude's own queue, which an interrupt would otherwise send. */
  dropQueued(): Promise<void> {
    return this.#keyboard.borrow(async () => {
      if (!(await this.#clear())) return;
      this.#terminal.press(KEYS.up);
      await this.#terminal.until(({ box }) => !box?.isEmpty, { timeoutMs: REPEAT_KEY_MS / 4 });
      await this.#swap('');
      await this.#putDraftBack();
    });
  }

  /** For a Claude that is about to be replaced. The next one gets it with `keepDraft`. */
  async takeDraft(): Promise<Draft | undefined> {
    await this.#keyboard.borrow(() => this.#clear());
    const draft = this.#draft;
    this.#draft = undefined;
    return draft;
  }

  keepDraft(draft: Draft | undefined): void {
    this.#draft ??= draft;
    this.#hasInheritedDraft ||= draft !== undefined;
  }

  /** For a draft that could not go back at once, because a command opened a panel. */
  async restoreDraft(): Promise<void> {
    if (this.#draft) await this.#keyboard.borrow(() => this.#putDraftBack());
  }

  get #mayHoldDraft(): boolean {
    return this.#keyboard.strokes > 0 || this.#hasInheritedDraft;
  }

  async #prepare({ text, images }: Message, signal: AbortSignal): Promise<boolean> {
    if (!(await this.#clear())) return false;
    this.#lastSent = text;
    const isBlank = text.trim() === '';
    const left = await this.#fill(isBlank ? '' : images.length > 0 ? `${text.trimEnd()} ` : text);
    if (left === undefined) return false;
    // With the cursor at its start, a draft looks like a placeholder.
    if (left && !this.#draft && this.#mayHoldDraft) this.#draft = draftOf(left, false, this.#imageFolder());
    for (const path of images) if (!(await this.#pasteImage(path))) return this.#refuseImage(signal);
    return this.#terminal.look().box?.isShell === false;
  }

  /** Like `#swap`, for text that must not pass for a paste. */
  async #fill(text: string): Promise<string | undefined> {
    if (this.#mayRecallPaste && isPasteSized(text)) return this.#swap(unlikeAnyPaste(text));
    const left = await this.#swap(text);
    if (left === undefined || !showsAsPaste(this.#terminal.look().box?.text ?? '', text)) return left;
    return (await this.#swap(unlikeAnyPaste(text))) === undefined ? undefined : left;
  }

  /** Takes out any draft and leaves shell mode. False if the box lost the keyboard first. */
  async #clear(): Promise<boolean> {
    const { box } = this.#terminal.look();
    if (!box) return false;
    const text = box.isEmpty ? '' : await this.#swap('');
    if (text === undefined) return false;
    const isOurs = text !== '' && withoutMarks(text) === withoutMarks(this.#lastSent);
    if ((text || box.isShell) && !isOurs && this.#mayHoldDraft)
      this.#draft ??= draftOf(text, box.isShell, this.#imageFolder());
    return !box.isShell || this.#pressUntil(KEYS.backspace, ({ box: now }) => now && !now.isShell);
  }

  /** Replaces the box's text and gives what it held, or `undefined` if the box lost the keyboard first. */
  async #swap(text: string): Promise<string | undefined> {
    const { screen, configFolder } = this.#terminal;
    const keys = keysFor('editor', configFolder);
    const claims = screen.keyboardClaims;
    const isBack = (): boolean => screen.keyboardClaims > claims && this.#bridge.swappedOut() !== undefined;
    this.#bridge.offer(text);
    try {
      if (!(await this.#pressUntil(keys, isBack)) && this.#bridge.withdraw()) return undefined;
    } finally {
      this.#bridge.withdraw();
    }
    if (!(await this.#terminal.until(isBack, { timeoutMs: GIVE_UP_MS })))
      return this.#fail('come back from its editor');
    await this.#terminal.until(({ box }) => box?.isEmpty === (text === ''), { timeoutMs: REPEAT_KEY_MS });
    const left = this.#bridge.swappedOut();
    this.#mayRecallPaste ||= isPasteSized(left ?? '');
    return left;
  }

  async #pasteImage(path: string): Promise<boolean> {
    const newestMark = (box?: InputBox): string | undefined =>
      box?.text
        .replace(/\s/g, '')
        .match(/\[Image#\d+\]/g)
        ?.at(-1);
    const before = newestMark(this.#terminal.look().box);
    this.#terminal.press(`\x1b[200~${path.replace(/\p{Cc}/gu, '')}\x1b[201~`);
    // Not cut short by a cancel: the mark would come all the same, and go out with the next prompt.
    const outcome = await this.#terminal.until(
      ({ box }) =>
        (newestMark(box) ?? before) !== before
          ? 'shown'
          : box?.text.replace(/\s/g, '').endsWith(path.replace(/\s/g, '')) && 'text',
      { timeoutMs: IMAGE_TIMEOUT_MS },
    );
    return outcome === 'shown';
  }

  #refuseImage(signal: AbortSignal): false {
    if (signal.aborted || this.#terminal.gone.aborted) return false;
    throw invalidInput('Claude Code could not read an attached image, so nothing was sent. Send it as PNG or JPEG.');
  }

  /** Submitting an empty box does nothing, so a repeat cannot double the prompt. */
  async #submit(mayOpenPanel: boolean): Promise<boolean> {
    const keys = keysFor('submit', this.#terminal.configFolder);
    const accepted = this.#accepted;
    const wasHolding = this.#terminal.look().box?.asksForReview;
    const isTaken = ({ box }: Sight): boolean => this.#accepted > accepted || (box ? box.isEmpty : mayOpenPanel);
    const isTakenOrHeld = (sight: Sight): unknown => isTaken(sight) || (sight.box?.asksForReview && !wasHolding);
    if (!(await this.#pressUntil(keys, isTakenOrHeld))) return false;
    return isTaken(this.#terminal.look()) || this.#pressUntil(keys, isTaken);
  }

  async #putDraftBack(): Promise<void> {
    const draft = this.#draft;
    if (!draft || !(await this.#terminal.until(({ box }) => box, { timeoutMs: REPEAT_KEY_MS }))) return;
    if (draft.isShell && (await this.#swap('')) !== undefined) {
      this.#terminal.press('!');
      await this.#terminal.until(({ box }) => box?.isShell, { timeoutMs: REPEAT_KEY_MS });
    }
    if ((await this.#swap(draft.text)) === undefined) return;
    this.#draft = undefined;
    for (const path of draft.images) await this.#pasteImage(path);
  }

  /** Presses keys, only ever on the box, until they have worked. False if the box loses the keyboard first. */
  async #pressUntil(keys: string, hasWorked: (sight: Sight) => unknown): Promise<boolean> {
    for (let waited = 0; waited < GIVE_UP_MS; waited += REPEAT_KEY_MS) {
      if (!this.#terminal.look().box || this.#terminal.gone.aborted) return false;
      this.#terminal.press(keys);
      if (await this.#terminal.until(hasWorked, { timeoutMs: REPEAT_KEY_MS })) return true;
    }
    return this.#fail('take the prompt') ?? false;
  }

  #fail(what: string): undefined {
    if (this.#terminal.gone.aborted) return undefined;
    throw new TandemError('claude-failed', `Claude Code did not ${what}. See what it shows with "tandem attach".`);
  }
}

function withoutMarks(text: string): string {
  return text.replace(/\[Image #\d+\]|[\s\p{Cc}\p{Cf}]/gu, '');
}
