import { cachedCatalog } from '../claude/catalog.ts';
import { type Command, needsTerminal } from '../claude/commands.ts';
import { invalidInput } from '../lib/errors.ts';
import { quoted } from '../lib/text.ts';
import type { SessionParts } from './parts.ts';
import { END_TURN } from './turn-state.ts';
import type { Request } from './turns.ts';

/**
 * Ends the turn of a command that must not reach Claude, and is true if it was one. Claude's own `/model NAME` and
 * `/effort LEVEL` would write the user's settings.
 */
export function answerHere(parts: SessionParts, { name, argument }: Command, { prompt, viewerId }: Request): boolean {
  const { conversation, spec, switcher, turns } = parts;
  if (needsTerminal(name))
    throw invalidInput(`/${name} is Claude Code's own flow. Run "claude auth ${name}" in a terminal.`);
  if ((name !== 'model' && name !== 'effort') || !argument) return false;
  if (!/^[\w.:@/[\]-]+$/.test(argument))
    throw invalidInput(`/${name} takes one name, such as /${name} ${name === 'model' ? 'sonnet' : 'high'}.`);
  if (name === 'effort') {
    const catalog = cachedCatalog({ cwd: spec.cwd, claudePath: spec.claudePath });
    const levels = new Set(['default', ...(catalog?.models.flatMap(({ effortLevels }) => effortLevels) ?? [argument])]);
    if (!levels.has(argument))
      throw invalidInput(`There is no effort ${quoted(argument)}. Pick one of: ${[...levels].join(', ')}.`);
  }
  conversation.sent(prompt, viewerId, false);
  switcher.choose({ [name]: argument });
  conversation.say(`The ${name} is now \`${argument}\`, for this session only.`);
  turns.tell({ type: 'abort', outcome: END_TURN });
  return true;
}
