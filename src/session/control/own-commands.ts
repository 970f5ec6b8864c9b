import { cachedCatalog } from '../../claude/install/catalog.ts';
import { effortsOf, findModel } from '../../claude/install/models.ts';
import { type Command, needsTerminal } from '../../claude/install/slash-commands.ts';
import { invalidInput } from '../../lib/errors.ts';
import { quoted } from '../../lib/text.ts';
import type { SessionSpec } from '../../model/session.ts';
import type { Conversation } from '../conversation/conversation.ts';
import type { Status } from '../state/status.ts';
import type { Request } from '../turn/turn.ts';
import type { ModeAndModel } from './mode-and-model.ts';

interface Uses {
  spec: SessionSpec;
  status: Status;
  conversation: Conversation;
  modeAndModel: ModeAndModel;
}

/**
 * Carries out a command that must not reach Claude, and is true if it was one. Claude's own `/model NAME`,
 * `/effort LEVEL` and `/fast` would write the user's settings.
 */
export function answerHere(uses: Uses, { name, argument }: Command, request: Request): boolean {
  const { conversation, spec, status, modeAndModel } = uses;
  if (needsTerminal(name))
    throw invalidInput(`/${name} is Claude Code's own flow. Run "claude auth ${name}" in a terminal.`);
  if (name === 'fast') return switchSpeed(uses, argument, request);
  if ((name !== 'model' && name !== 'effort') || !argument) return false;
  if (!/^[\w.:@/[\]-]+$/.test(argument))
    throw invalidInput(`/${name} takes one name, such as /${name} ${name === 'model' ? 'sonnet' : 'high'}.`);
  const catalog = cachedCatalog({ cwd: spec.cwd, claudePath: spec.claudePath });
  const levels = effortsOf(findModel(status.current.model, catalog), catalog);
  if (name === 'effort' && catalog && !levels.includes(argument))
    throw invalidInput(`There is no effort ${quoted(argument)}. Pick one of: ${levels.join(', ')}.`);
  conversation.sent(request, false);
  modeAndModel.choose({ [name]: argument });
  conversation.say(`The ${name} is now \`${argument}\`, for this session only.`);
  // The API has more models than Claude Code lists, so only a request can tell a wrong name.
  if (name === 'model' && catalog && !findModel(argument, catalog))
    conversation.notice(
      'warning',
      'Claude Code does not list that model. If the name is wrong, the next message fails.',
    );
  return true;
}

function switchSpeed({ conversation, status, modeAndModel }: Uses, argument: string, request: Request): true {
  const word = argument.toLowerCase();
  if (!['', 'on', 'off'].includes(word)) throw invalidInput('/fast takes "on", "off" or nothing.');
  const fast = word ? word === 'on' : !status.current.fast;
  conversation.sent(request, false);
  modeAndModel.choose({ fast });
  conversation.say(`Fast mode is now ${fast ? 'on' : 'off'}, for this session only.`);
  return true;
}
