import { invalidInput, TandemError } from '../lib/errors.ts';
import { quoted } from '../lib/text.ts';

/** Enough to tell sessions apart in an error of one line. */
const MAX_IDS_NAMED = 5;

/**
 * The one of `ids` that a SESSION operand names: by its id, by a unique prefix, or left out where there is only one.
 * `kind` says in an error what the ids are.
 */
export function resolveSessionId(operand: string | undefined, ids: string[], kind = 'live session'): string {
  // An unset shell variable must not stand for whichever session there happens to be.
  if (operand === '') throw invalidInput('The session id is empty. Give an id, or its first few characters.');
  const prefix = operand?.toLowerCase() ?? '';
  const matches = [...new Set(ids)].filter((id) => id.toLowerCase().startsWith(prefix));
  const [match, another] = matches;
  if (match && !another) return match;
  if (!match) {
    const which = operand === undefined ? '' : ` ${quoted(operand)}`;
    const remedy =
      ids.length > 0 ? '"tandem ls" lists the live ones.' : 'Start one in an editor, or with "tandem run".';
    throw new TandemError('not-found', `There is no ${kind}${which}. ${remedy}`);
  }
  const named = matches.slice(0, MAX_IDS_NAMED).join(', ') + (matches.length > MAX_IDS_NAMED ? ', …' : '');
  const problem = operand === undefined ? 'There is' : `${quoted(operand)} fits`;
  throw invalidInput(`${problem} more than one ${kind}. Name one of: ${named}`);
}

/** The prefix by which a message names a session. */
export function shortSessionId(id: string): string {
  return id.slice(0, 8);
}
