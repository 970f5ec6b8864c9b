import { setTimeout as sleep } from 'node:timers/promises';
import { KEYS, type Terminal } from '../../support/index.ts';
import type { Call, Prompt } from '../record.ts';
import type { Vigil } from './vigil.ts';

/** Claude ignores a key that comes just after a dialog, and takes one just after Esc for a part of it. */
const REACTION_MS = 500;
/** A dialog that is still there after this has not taken its key. */
const PRESS_AGAIN_MS = 3000;
/** Two presses of Ctrl+C that are closer together than this end Claude. */
const CTRL_C_APART_MS = 1000;
const WORD_GAP_MS = 15;

const RULE = /^─{20}/;
const IN_PANEL = /esc to (close|cancel)|Session ID|Anthropic base URL/i;
const IN_AGENT_VIEW = /Message @general-purpose/;

/** Somebody at `tandem attach`, who reads the screen before pressing a key that could do harm. */
export class Person {
  constructor(
    private readonly terminal: Terminal,
    private readonly vigil: Vigil,
  ) {}

  /** What the input box holds. */
  get box() {
    const lines = this.terminal.lines();
    const [top, bottom] = lines.flatMap((line, index) => (RULE.test(line) ? index : [])).slice(-2);
    return bottom === undefined
      ? ''
      : lines
          .slice(Number(top) + 1, bottom)
          .join('\n')
          .replace(/ +/g, ' ');
  }

  /** Types a line word by word. Of a taller text, all but the first words are pasted. */
  async write({ tag, text }: Prompt) {
    const isTall = text.includes('\n');
    const typed = isTall ? text.slice(0, text.indexOf(tag) + tag.length + 1) : text;
    for (const word of typed.split(/(?<=\w{5} )/)) {
      this.terminal.type(word);
      await sleep(WORD_GAP_MS);
    }
    if (isTall) this.terminal.paste(text.slice(typed.length));
    // A draft that Tandem has put back may show its paste in full.
    const hasPaste = () => this.box.includes('[Pasted') || this.box.includes('\n');
    const isThere = () => this.box.includes(typed.trim()) && (!isTall || hasPaste());
    await this.vigil.until(isThere, `the person's ${tag} in the box`);
  }

  async submit(prompt: Prompt) {
    prompt.isSent = true;
    this.terminal.type(KEYS.enter);
    const isGone = () => prompt.shape.isBlocked || !this.box.includes(prompt.tag);
    await this.vigil.until(isGone, `Enter to take ${prompt.tag} out of the box`);
  }

  /** Answers a call in Claude's own dialog. Gives up, with `false`, once `isLate` says that it may go by itself. */
  async answer(call: Call, isLate: () => unknown) {
    const { id, shape } = call;
    const isShown = () => {
      const dialog =
        this.terminal
          .screen()
          .split(/^─{20}.*$/m)
          .at(-1) ?? '';
      return dialog.includes(id) && /❯ 1\./.test(dialog);
    };
    // A prompt that a hook has blocked is back in the box, and the dialog takes no key while it is there.
    const isCovered = () => this.terminal.screen().includes('clear your message to answer');
    await this.vigil.until(() => isShown() || isCovered() || isLate(), `the dialog of ${id} in the terminal`);
    await sleep(REACTION_MS);
    while (isShown() && !isLate()) {
      call.answer = shape;
      this.terminal.type(shape.kind.endsWith('question') ? `${shape.pick + 1}` : '1');
      const again = performance.now() + PRESS_AGAIN_MS;
      await this.vigil.until(() => !isShown() || performance.now() > again, `the dialog of ${id} to go`);
    }
    return !!call.answer;
  }

  async escape() {
    this.terminal.type(KEYS.escape);
    await sleep(REACTION_MS);
  }

  async openPanel(command: string) {
    this.terminal.type(command);
    await this.vigil.until(() => this.box.includes(command), `${command} in the box`);
    this.terminal.type(KEYS.enter);
    await this.sees(IN_PANEL);
  }

  async openAgentView() {
    await this.sees(/◯ general-purpose/);
    for (let presses = 0; presses < 5 && !/❯ ◯ general-purpose/.test(this.terminal.screen()); presses++) {
      this.terminal.type(KEYS.down);
      await sleep(REACTION_MS);
    }
    this.terminal.type(KEYS.enter);
    await this.sees(IN_AGENT_VIEW);
    // Typing moves the focus from the list of agents to this one's box.
    this.terminal.type('Q');
    await this.vigil.until(() => /❯\sQ/.test(this.box), "a key in the agent's box");
    this.terminal.type(KEYS.backspace);
    await this.sees(IN_AGENT_VIEW);
  }

  /** Goes back to the conversation of an idle Claude, unless Tandem has. */
  async comeBack() {
    const isAway = () => IN_AGENT_VIEW.test(this.box) || !this.box.includes('❯');
    for (let presses = 0; presses < 3 && isAway(); presses++) await this.escape();
    await this.vigil.until(() => !isAway(), 'the input box');
  }

  async emptyBox() {
    await sleep(CTRL_C_APART_MS);
    this.terminal.type(KEYS.ctrlC);
    await sleep(CTRL_C_APART_MS);
  }

  private sees(pattern: RegExp) {
    return this.vigil.until(() => pattern.test(this.terminal.screen()), `${pattern} in the terminal`);
  }
}
