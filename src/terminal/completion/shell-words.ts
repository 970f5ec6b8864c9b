import { oneLine, printable } from '../../lib/text.ts';
import type { Shell } from './scripts.ts';

const DESCRIPTION_LENGTH = 70;

export interface Candidate {
  value: string;
  description?: string;
}

export interface TypedLine {
  /** The finished words after the command's own name, without their quotes. */
  before: string[];
  /** The word under the cursor, which may be empty. */
  current: string;
  openQuote?: string;
}

/** Splits a line that may end anywhere, also inside quotes. */
export function readLine(line: string): TypedLine {
  const words: string[] = [];
  let word: string | undefined;
  let openQuote: string | undefined;
  const characters = [...line];
  for (let character = characters.shift(); character !== undefined; character = characters.shift()) {
    if (!openQuote && /[ \t\n]/.test(character)) {
      if (word !== undefined) words.push(word);
      word = undefined;
      continue;
    }
    word ??= '';
    const escapes = character === '\\' && (!openQuote || (openQuote === '"' && /[$`"\\]/.test(characters[0] ?? '')));
    if (escapes) word += characters.shift() ?? '';
    else if (character === openQuote) openQuote = undefined;
    else if (!openQuote && /["']/.test(character)) openQuote = character;
    else word += character;
  }
  const command = words.findIndex((each) => !/^\w+=/.test(each));
  return { before: words.slice(command + 1), current: word ?? '', openQuote };
}

/** The lines that the shell's script expects. `replaced` is the end of the line that bash will put each in place of. */
export function formatCandidates(shell: Shell, all: Candidate[], line: TypedLine, replaced = ''): string[] {
  // A session whose name a terminal would obey can still be completed by its id.
  const candidates = all.filter(({ value }) => printable(value) === value && !/[\t\n]/.test(value));
  if (shell === 'bash') {
    return candidates
      .filter(({ value }) => value.startsWith(line.current))
      .map(({ value }) => replaced + quotedForBash(value.slice(line.current.length), line.openQuote));
  }
  return candidates.map(({ value, description = '' }) => {
    const about = printable(oneLine(description, DESCRIPTION_LENGTH));
    return shell === 'fish' ? `${value}\t${about}` : `${value.replace(/[\\:]/g, '\\$&')}${about && `:${about}`}`;
  });
}

/** Unlike the other two, bash inserts a candidate as it is, and closes no quote after one that ends in a quote. */
function quotedForBash(text: string, openQuote: string | undefined): string {
  if (openQuote === "'") return `${text.replaceAll("'", "'\\''")}'`;
  if (openQuote === '"') return `${text.replace(/[$`"\\]/g, '\\$&').replaceAll('!', '"\\!"')}"`;
  return text.replace(/[^\w%+,./\u0080-\uffff-]/g, '\\$&');
}
