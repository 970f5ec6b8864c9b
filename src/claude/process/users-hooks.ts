import { asFields } from '../../lib/fields.ts';
import type { SessionSpec } from '../../model/session.ts';
import { readSettings } from '../install/settings.ts';
import { splitClaudeArgs } from './arguments.ts';

/** Whether a hook of the user's, or of a plugin, may keep a prompt from the model after Claude has taken it in. */
export function mayBlockPrompts({ cwd, claudeArgs }: SessionSpec, env: NodeJS.ProcessEnv): boolean {
  const { settings, rest } = splitClaudeArgs(claudeArgs, cwd);
  const hasHooks = ({ hooks, enabledPlugins }: Record<string, unknown>): boolean =>
    'UserPromptSubmit' in asFields(hooks) || Object.values(asFields(enabledPlugins)).some(Boolean);
  return [readSettings(cwd, env).merged, settings].some(hasHooks) || rest.some((word) => word.startsWith('--plugin-'));
}
