import { invalidInput } from '../lib/errors.ts';
import { printable, quoted } from '../lib/text.ts';

/** As much of a name as is read back from a transcript. */
const MAX_NAME_CHARACTERS = 100;

/** The name as it is stored. Throws `invalid-input` for one that could not be typed again or told from an id. */
export function readName(typed: string): string {
  const name = tidied(typed);
  const { length } = [...name];
  if (/^[\s\p{Cf}]*$/u.test(name)) throw invalidInput('The name is empty. Give one such as "fix-login".');
  if (length > MAX_NAME_CHARACTERS)
    throw invalidInput(`The name has ${length} characters, and the limit is ${MAX_NAME_CHARACTERS}. Shorten it.`);
  if (printable(name) !== name) throw invalidInput('The name has a control character. Use only printable ones.');
  if (/^[\da-f]{8}-[\da-f]{4}-/i.test(name))
    throw invalidInput(`The name ${quoted(name)} reads as a session's id. Pick another.`);
  return name;
}

/** Names are the same whatever their case, their spacing and the way in which their accents are encoded. */
export function isSameName(name: string | undefined, typed: string): boolean {
  return name !== undefined && tidied(name).toLowerCase() === tidied(typed).toLowerCase();
}

function tidied(name: string): string {
  return name.normalize('NFC').replace(/\s+/g, ' ').trim();
}

/** Whether each word of a search is somewhere in what a list shows of a session. */
export function fitsSearch(
  session: Partial<Record<'name' | 'title' | 'cwd' | 'branch' | 'asks', string>>,
  search: string,
): boolean {
  const { name, title, cwd, branch, asks } = session;
  const fold = (text: string): string => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const shown = fold([name, title, cwd, branch, asks].join('\n'));
  return fold(search)
    .split(/\s+/)
    .every((word) => shown.includes(word));
}

/** The end of a folder's path: its own name, and as many before it as tell it from each of the `others`. */
export function shortestName(path: string, others: string[]): string {
  const names = path.split('/');
  const rivals = others.filter((other) => other !== path);
  for (let count = 1; count < names.length; count++) {
    const ending = names.slice(-count).join('/');
    if (ending && !rivals.some((rival) => rival.endsWith(`/${ending}`))) return ending;
  }
  return path;
}
