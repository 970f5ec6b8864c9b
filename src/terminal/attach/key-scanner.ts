/** The keys that act on this viewer and never reach Claude. */
export type ViewerKey = 'detach' | 'suspend';

export interface ScannedInput {
  /** What goes to Claude: everything up to the key, if there is one. */
  input: string;
  key?: ViewerKey;
}

const ESC = '\x1b';
const PASTE_START = `${ESC}[200~`;
const PASTE_END = `${ESC}[201~`;
const TOKEN = new RegExp(`${ESC}\\[[\\d;:]*[u~]|\\p{Cc}`, 'gu');
const UNFINISHED_SEQUENCE = new RegExp(`${ESC}(?:\\[[\\d;:]{0,32})?$`);

/** By the character that is pressed with Ctrl. */
const VIEWER_KEYS: Partial<Record<string, ViewerKey>> = { ']': 'detach', z: 'suspend' };

const CTRL = 4;
const CAPS_AND_NUM_LOCK = 64 | 128;
const LAST_ASCII = 127;

/** Picks the viewer's own keys out of what a terminal sends, however the reads split it. Pasted text holds no keys. */
export class KeyScanner {
  #pasting = false;
  /** The sequence that the last read ended in the middle of, and how much of it has been passed on. */
  #unfinished = '';
  #passed = 0;

  scan(data: string): ScannedInput {
    const text = this.#unfinished + data;
    const from = this.#passed;
    this.#unfinished = '';
    this.#passed = 0;
    for (const { 0: token, index } of text.matchAll(TOKEN)) {
      if (token === PASTE_START || token === PASTE_END) this.#pasting = token === PASTE_START;
      const key = this.#pasting ? undefined : VIEWER_KEYS[pressedWithCtrl(token) ?? ''];
      if (key) return { input: text.slice(from, index), key };
    }
    this.#unfinished = UNFINISHED_SEQUENCE.exec(text)?.[0] ?? '';
    // Esc and Alt+[ are whole keys as well as beginnings, so only what goes on with a digit can wait for its end.
    const isWholeKey = this.#unfinished.length <= 2;
    const end = isWholeKey ? text.length : Math.max(from, text.length - this.#unfinished.length);
    this.#passed = this.#unfinished.length - (text.length - end);
    return { input: text.slice(from, end) };
  }
}

/** Reads a control character, or its form under the kitty protocol or modifyOtherKeys, which Claude Code turns on. */
function pressedWithCtrl(token: string): string | undefined {
  if (token.length === 1) return String.fromCharCode(token.charCodeAt(0) + 0x40).toLowerCase();
  const [first = [], [modifiers = 1, event = 1] = [], third = []] = token
    .slice(2, -1)
    .split(';')
    .map((field) => field.split(':').map(Number));
  const isRelease = event === 3;
  if (((modifiers - 1) & ~CAPS_AND_NUM_LOCK) !== CTRL || isRelease) return undefined;
  const [code = 0, , codeOnUsLayout] = token.endsWith('u') ? first : first[0] === 27 ? third : [];
  const ascii = code <= LAST_ASCII ? code : codeOnUsLayout;
  return ascii && ascii <= LAST_ASCII ? String.fromCharCode(ascii) : undefined;
}
