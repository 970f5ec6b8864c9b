/** Control characters but tab and newline, and the bidi overrides that can make a line read as another. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202A-\u202E\u2066-\u2069]/gu;

/** Text that is safe to print: what a terminal would obey is shown as an escape instead. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNPRINTABLE, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x100 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u${code.toString(16)}`;
  });
}

/** One word for a POSIX shell, whatever it holds. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The text on one line of at most `limit` characters. It ends in `…` if anything but white space is left out. */
export function oneLine(text: string, limit: number): string {
  // A character takes at most two code units, so this much is more than fits, and a huge text is never copied.
  const enough = 2 * (limit + 1);
  let line = '';
  for (const [word] of text.matchAll(/\S+/g)) {
    line += `${line && ' '}${word.slice(0, enough)}`;
    if (line.length >= enough) break;
  }
  const characters = [...line];
  return characters.length > limit ? `${characters.slice(0, limit - 1).join('')}…` : characters.join('');
}

/** JSON that is safe to print, and still parses to the same value. */
export function printableJson(value: unknown, indent?: number): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, indent).replace(UNPRINTABLE, escaped);
}

/** `"a", "b"`, for a message. */
export function quoted(...words: string[]): string {
  return words.map((word) => JSON.stringify(word)).join(', ');
}

/** Compares dotted version numbers. A numeric `localeCompare` would too, but takes 20 ms to load its tables. */
export function isAtLeast(version: string, oldest: string): boolean {
  const parts = version.split('.').map((part) => Number.parseInt(part, 10));
  const differences = oldest.split('.').map((part, index) => (parts[index] ?? 0) - Number(part));
  return (differences.find((difference) => difference !== 0) ?? 0) >= 0;
}

/** A Markdown code block, with a fence longer than any run of backticks inside so that the text cannot close it. */
export function codeBlock(text: string, language = ''): string {
  let fence = '```';
  for (const [run] of text.matchAll(/`{3,}/g)) if (run.length >= fence.length) fence = `${run}\``;
  return `${fence}${language}\n${text}${text.endsWith('\n') ? '' : '\n'}${fence}`;
}
