import { cachedCatalog } from '../../claude/install/catalog.ts';
import { effortsOf, findModel } from '../../claude/install/models.ts';
import { type Command, needsTerminal } from '../../claude/install/slash-commands.ts';
import { invalidInput } from '../../lib/errors.ts';
import { quoted } from '../../lib/text.ts';
import type { SessionSpec } from '../../model/session.ts';
import type { EventLog } from '../state/event-log.ts';
import type { Status } from '../state/status.ts';
import type { ModeAndModel } from './mode-and-model.ts';

interface Dependencies {
  spec: SessionSpec;
  status: Status;
  eventLog: EventLog;
  modeAndModel: ModeAndModel;
}

/**
 * What carries out a command that must not reach Claude, if it is one. Claude's own `/model NAME`,
 * `/effort LEVEL` and `/fast` would write the user's settings.
 */
export function ownCommand(deps: Dependencies, { name, argument }: Command): (() => void) | undefined {
  const { eventLog, spec, status, modeAndModel } = deps;
  if (needsTerminal(name))
    throw invalidInput(`/${name} is Claude Code's own flow. Run "claude auth ${name}" in a terminal.`);
  if (name === 'fast') return switchSpeed(deps, argument);
  if ((name !== 'model' && name !== 'effort') || !argument) return undefined;
  if (!/^[\w.:@/[\]-]+$/.test(argument))
    throw invalidInput(`/${name} takes one name, such as /${name} ${name === 'model' ? 'sonnet' : 'high'}.`);
  const catalog = cachedCatalog({ cwd: spec.cwd, claudePath: spec.claudePath });
  const levels = effortsOf(findModel(status.current.model, catalog), catalog);
  if (name === 'effort' && catalog && !levels.includes(argument))
    throw invalidInput(`There is no effort ${quoted(argument)}. Pick one of: ${levels.join(', ')}.`);
  return () => {
    modeAndModel.choose({ [name]: argument });
    eventLog.say(`The ${name} is now \`${argument}\`, for this session only.`);
    // The API has more models than Claude Code lists, so only a request can tell a wrong name.
    if (name === 'model' && catalog && !findModel(argument, catalog))
      eventLog.notice('warning', 'Claude Code does not list that model. If the name is wrong, the next message fails.');
  };
}

function switchSpeed({ eventLog, status, modeAndModel }: Dependencies, argument: string): () => void {
  const word = argument.toLowerCase();
  if (!['', 'on', 'off'].includes(word)) throw invalidInput('/fast takes "on", "off" or nothing.');
  const fast = word ? word === 'on' : !status.current.fast;
  return () => {
    modeAndModel.choose({ fast });
    eventLog.say(`Fast mode is now ${fast ? 'on' : 'off'}, for this session only.`);
  };
}
