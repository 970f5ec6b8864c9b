import type { OfferedCommand } from '../../../model/session.ts';

/** A `/command` or an `@file` that is being typed. */
export interface Mention {
  sign: '/' | '@';
  search: string;
  /** Where its sign is, and where the word ends. */
  start: number;
  end: number;
}

export interface Suggestion {
  /** What takes the mention's place. */
  text: string;
  about?: string;
}

/** A command stands only at the start of a message, and a file anywhere that a word can begin. */
export function mentionAt(text: string, caret: number): Mention | undefined {
  const start = text.slice(0, caret).search(/(?<!\S)[/@]\S*$/);
  const sign = text[start];
  if (sign !== '@' && !(sign === '/' && start === 0)) return undefined;
  return { sign, search: text.slice(start + 1, caret), start, end: caret + text.slice(caret).search(/\s|$/) };
}

export function complete(
  text: string,
  { start, end }: Mention,
  suggestion: Suggestion,
): { text: string; caret: number } {
  const before = `${text.slice(0, start)}${suggestion.text} `;
  return { text: before + text.slice(end).replace(/^ /, ''), caret: before.length };
}

/** Commands that begin with the letters come first, and among them the shortest. */
export function suggestCommands(commands: OfferedCommand[], search: string): Suggestion[] {
  const placeIn = ({ name }: OfferedCommand): number => name.toLowerCase().indexOf(search.toLowerCase());
  return commands
    .filter((command) => placeIn(command) >= 0)
    .sort((a, b) => placeIn(a) - placeIn(b) || (search ? a.name.length - b.name.length : 0))
    .map(({ name, argumentHint, description }) => ({
      text: `/${name}`,
      about: `${argumentHint} ${description}`.trim(),
    }));
}

export function suggestFile(path: string): Suggestion {
  return { text: /^[\w./+-]+$/.test(path) ? `@${path}` : `@"${path}"` };
}
