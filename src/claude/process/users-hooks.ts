import { asFields } from '../../lib/fields.ts';
import type { SessionSpec } from '../../model/session.ts';
import { readSettings } from '../install/settings.ts';
import { splitClaudeArgs } from './arguments.ts';

/** Whether a budget, or a hook of the user's or of a plugin, may keep a prompt from the model after Claude has taken it in. */
export function mayBlockPrompts({ cwd, claudeArgs }: SessionSpec, env: NodeJS.ProcessEnv): boolean {
  const given = splitClaudeArgs(claudeArgs, cwd);
  const { hooks, enabledPlugins } = readSettings(cwd, env, given).merged;
  const hasPlugins = Object.values(asFields(enabledPlugins)).some(Boolean);
  if (given.limits.budgetUsd) return true;
  return 'UserPromptSubmit' in asFields(hooks) || hasPlugins || given.rest.some((word) => word.startsWith('--plugin-'));
}
