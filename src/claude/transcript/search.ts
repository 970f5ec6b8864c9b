import { setImmediate as nextTurn } from 'node:timers/promises';
import { asFields } from '../../lib/fields.ts';
import { oneLine } from '../../lib/text.ts';
import { blocksOf, textsOf } from '../tools/content.ts';
import { utteranceOf } from './decode/user-words.ts';
import { readLines } from './file/lines.ts';
import { parseRecord, type TranscriptRecord } from './file/records.ts';

const EXCERPT = { before: 30, length: 120 };
/** After this much reading, some 10 ms, the rest of the process gets a turn. */
const BYTES_PER_TURN = 8 * 1024 * 1024;
/** A message has one of these, and most other records, such as a tool's input or result, have neither. */
const HOLDS_WORDS = /"type":"text"|"role":"user","content":"|"queued_command"/;
const APOSTROPHES = ["'", '’'];

/** Finds words in what the user and Claude said, whatever their case, Unicode form or kind of apostrophe. */
export class WordSearch {
  readonly #words: RegExp[];
  /** The words as they stand in a transcript's bytes, so that only a line that has them all is parsed. */
  readonly #inBytes: RegExp[];

  constructor(search: string) {
    const words = search.normalize().split(/\s+/).filter(Boolean);
    const asStored = (text: string): string => Buffer.from(JSON.stringify(text).slice(1, -1)).toString('latin1');
    this.#words = words.map((word) => patternFor(word, (text) => text));
    this.#inBytes = words.toSorted((a, b) => b.length - a.length).map((word) => patternFor(word, asStored));
  }

  /** An excerpt of the first message that has every word. */
  async findIn(path: string): Promise<string | undefined> {
    for (const { bytes, end } of readLines(path)) {
      if (end % BYTES_PER_TURN <= bytes.length) await nextTurn();
      const line = bytes.toString('latin1');
      if (!this.#inBytes.every((word) => word.test(line)) || !HOLDS_WORDS.test(line)) continue;
      const said = saidIn(parseRecord(bytes) ?? {});
      if (this.#words.every((word) => word.test(said))) return this.#excerpt(said);
    }
    return undefined;
  }

  #excerpt(said: string): string {
    const lines = said.split('\n');
    const line =
      lines.find((each) => this.#words.every((word) => word.test(each))) ??
      lines.find((each) => this.#words[0]?.test(each)) ??
      '';
    const before = [...line.slice(0, line.search(this.#words[0] ?? ''))];
    const skipped = before.slice(0, -EXCERPT.before).join('');
    return oneLine(`${skipped && '…'}${line.slice(skipped.length)}`, EXCERPT.length);
  }
}

function patternFor(word: string, encode: (text: string) => string): RegExp {
  const escaped = (text: string): string => encode(text).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const spellings = (character: string): string[] => {
    if (APOSTROPHES.includes(character)) return APOSTROPHES;
    // The pattern's own flag covers ASCII, and is much faster than alternatives.
    if (character < '\x80') return [character];
    return [character, character.toLowerCase(), character.toUpperCase()].flatMap((each) => [
      each,
      each.normalize('NFD'),
    ]);
  };
  return new RegExp(
    [...word].map((character) => `(?:${[...new Set(spellings(character))].map(escaped).join('|')})`).join(''),
    'i',
  );
}

function saidIn(record: TranscriptRecord): string {
  if (record.type === 'assistant') return textsOf(blocksOf(asFields(record.message).content)).join('\n');
  const utterance = utteranceOf(record);
  return utterance?.type === 'words' || utterance?.type === 'command' ? utterance.text : '';
}
