import serialize from '@xterm/addon-serialize';
import xterm, { type ITerminalAddon } from '@xterm/headless';
import { Emitter } from '../../lib/waiting.ts';
import type { TerminalSize } from '../../model/session.ts';
import { type Frame, SCREEN_READER_BANNER } from './frame.ts';

/** Only Claude's inline renderer scrolls. A terminal that attaches gets this much of the past. */
const SCROLLBACK_LINES = 1000;
/** Enough for a permission's choices in the narrowest terminal. */
const FLAT_LINES_ABOVE = 40;
const BRACKETED_PASTE = 2004;
/** Cursor visibility, the mouse's encoding and theme reports, which the serialiser leaves out. */
const UNSERIALISED_MODES = [25, 1006, 2031];

/** What Claude's terminal shows. */
export class Screen {
  /** Each piece of output, once it is on the screen. */
  readonly drawn = new Emitter<string>();
  /** What a terminal would answer to Claude's queries. */
  readonly replied = new Emitter<string>();
  /** Goes up each time Claude takes the keyboard, as it does after an external editor. */
  keyboardClaims = 0;
  readonly #terminal: xterm.Terminal;
  readonly #serializer = new serialize.SerializeAddon();
  /** The latest sequence for each setting that a terminal which attaches later would miss. */
  readonly #settings = new Map<string, string>();
  #title = '';
  #isFlat = false;
  /** Many look at the screen between two of its changes. */
  #frame: Frame | undefined;

  static async open(size: TerminalSize): Promise<Screen> {
    const CharacterWidths = await loadCharacterWidths();
    return new Screen(size, new CharacterWidths());
  }

  private constructor(size: TerminalSize, characterWidths: xterm.ITerminalAddon) {
    this.#terminal = new xterm.Terminal({
      ...size,
      scrollback: SCROLLBACK_LINES,
      allowProposedApi: true,
      logLevel: 'off',
    });
    this.#terminal.loadAddon(this.#serializer);
    this.#terminal.loadAddon(characterWidths);
    this.#terminal.onData((data) => this.replied.emit(data));
    this.#terminal.onTitleChange((title) => {
      this.#title = title;
    });
    for (const final of ['h', 'l']) this.#observe('?', final, (modes) => this.#noteModes(modes, final));
    // Claude asks only at its start, and a terminal that attaches later needs the extended keys for Shift+Enter.
    this.#observe('?', 'u', () => this.replied.emit('\x1b[?0u'));
    this.#observe('>', 'u', (flags) => this.#settings.set('kitty keyboard', `\x1b[>${flags.join(';')}u`));
    this.#observe('<', 'u', () => this.#settings.delete('kitty keyboard'));
    this.#observe('>', 'm', (values) => this.#settings.set('other keys', `\x1b[>${values.join(';')}m`));
  }

  write(data: string): void {
    if (this.keyboardClaims === 0) this.#isFlat ||= data.includes(SCREEN_READER_BANNER);
    this.#terminal.write(data, () => {
      this.#frame = undefined;
      this.drawn.emit(data);
    });
  }

  /** Resolves once all that was written is on the screen. */
  flush(): Promise<void> {
    return new Promise((resolve) => this.#terminal.write('', resolve));
  }

  resize({ cols, rows }: TerminalSize): void {
    this.#terminal.resize(cols, rows);
    this.#frame = undefined;
  }

  frame(): Frame {
    const buffer = this.#terminal.buffer.active;
    const line = (y: number): string => buffer.getLine(buffer.baseY + y)?.translateToString(true) ?? '';
    const linesFrom = (top: number, end: number): string[] =>
      Array.from({ length: end - top }, (_, y) =>
        line(top + y)
          .replaceAll('\u00a0', ' ')
          .trimEnd(),
      );
    this.#frame ??= {
      lines: linesFrom(0, this.#terminal.rows),
      above: this.#isFlat ? linesFrom(-Math.min(FLAT_LINES_ABOVE, buffer.baseY), 0) : undefined,
      cursor: { x: buffer.cursorX, y: buffer.cursorY },
      title: this.#title,
      isFlat: this.#isFlat,
    };
    return this.#frame;
  }

  /** What brings a fresh terminal to this state. */
  redraw(): string {
    const title = this.#title && `\x1b]0;${this.#title}\x07`;
    return this.#serializer.serialize() + [...this.#settings.values()].join('') + title;
  }

  #noteModes(modes: unknown[], final: string): void {
    if (final === 'h' && modes.includes(BRACKETED_PASTE)) this.keyboardClaims++;
    for (const mode of UNSERIALISED_MODES) {
      if (modes.includes(mode)) this.#settings.set(`mode ${mode}`, `\x1b[?${mode}${final}`);
    }
  }

  #observe(prefix: string, final: string, listener: (parameters: unknown[]) => void): void {
    this.#terminal.parser.registerCsiHandler({ prefix, final }, (parameters) => {
      listener(parameters);
      return false;
    });
  }
}

/** Gives emoji the widths that Claude Code does. With others a full line spills over, and the input box is garbled. */
export async function loadCharacterWidths(): Promise<new () => ITerminalAddon> {
  // The addon reads its table from the start of a buffer's memory, and so gets garbage from a buffer in Node's pool.
  const { poolSize } = Buffer;
  Buffer.poolSize = 0;
  const graphemes = await import('@xterm/addon-unicode-graphemes').finally(() => {
    Buffer.poolSize = poolSize;
  });
  // Loaders differ in where they put a CommonJS module's exports.
  return (graphemes.default ?? graphemes).UnicodeGraphemesAddon;
}
