import { MEMORY_TAGS } from '../transcript/decode/decoder.ts';

/** Longer than any memory tag. */
const TAG_REACH = 1000;
const TAG_OPENINGS = ['<cc-memory', '</cc-memory'];

export interface Piece {
  messageId: string;
  text: string;
}

/** The blocks of one kind, by one agent, that viewers have been shown ahead of their records. It does no I/O. */
export class StreamedText {
  #ahead: Piece[] = [];
  /** The end of the stream, while it may be the beginning of a memory tag. */
  #held: Piece = { messageId: '', text: '' };

  /** The last block that has no record yet. */
  get openId(): string | undefined {
    return this.#ahead.at(-1)?.messageId;
  }

  /** What to show of a piece. */
  add({ messageId, text }: Piece): Piece {
    const whole = (this.#held.messageId === messageId ? this.#held.text + text : text).replace(MEMORY_TAGS, '');
    const cut = openTagIn(whole);
    const shown = whole.slice(0, cut);
    this.#held = { messageId, text: whole.slice(cut) };
    const last = this.#ahead.at(-1);
    if (last?.messageId === messageId) last.text += shown;
    else this.#ahead.push({ messageId, text: shown });
    return { messageId, text: shown };
  }

  /** What is left to show of a recorded block. `wasDiscarded` if what was streamed is no part of it. */
  complete(block: Piece): Piece & { wasDiscarded?: boolean } {
    this.#ahead = this.#ahead.filter(({ text }) => text.trim());
    const first = this.#ahead.shift();
    if (!first) return block;
    const [shown, whole] = [first.text.trimStart(), block.text.trimStart()];
    if (whole.startsWith(shown)) return { messageId: first.messageId, text: whole.slice(shown.length) };
    if (!shown.startsWith(whole.trimEnd())) return { ...block, wasDiscarded: true };
    // The display hook joins a message's blocks, so what is left belongs to the next one.
    this.#ahead.unshift({ ...first, text: shown.slice(whole.trimEnd().length) });
    return { ...block, text: '' };
  }

  /** Gives what has no record, and expects none. */
  abandon(): Piece[] {
    return this.#ahead.splice(0).filter(({ text }) => text.trim());
  }
}

/** Where an unfinished memory tag may begin, or else the text's length. */
function openTagIn(text: string): number {
  const at = text.lastIndexOf('<');
  const rest = at < 0 || text.length - at > TAG_REACH ? '>' : text.slice(at);
  const mayBeTag = !rest.includes('>') && TAG_OPENINGS.some((tag) => tag.startsWith(rest) || rest.startsWith(tag));
  return mayBeTag ? at : text.length;
}
