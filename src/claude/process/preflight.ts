import { TandemError } from '../../lib/errors.ts';
import { asFields, asTexts, isRecord } from '../../lib/fields.ts';
import { readJsonIfAny } from '../../lib/files.ts';
import type { Mode, SessionSpec } from '../../model/session.ts';
import { claudeStateFile } from '../install/locate.ts';
import { readSettings, type Settings, type SettingsFlags } from '../install/settings.ts';
import { splitClaudeArgs } from './arguments.ts';
import { type Flag, HOOKLESS_FLAGS, parseInvocation } from './invocation.ts';

/** How Claude Code is about to be started. */
export interface Launch {
  cwd: string;
  env: NodeJS.ProcessEnv;
  args: string[];
  given: SettingsFlags;
  mode?: Mode;
}

interface Source {
  /** For a message: a file, or a flag. */
  place: string;
  isManaged: boolean;
  settings: Settings;
}

const NO_HOOKS = "turns off Claude Code's hooks, which Tandem needs";
const NO_EDITOR = "replaces the helper by which Tandem gets text into Claude's input box";
const NO_TRANSCRIPT = 'stops Claude Code from writing its transcript, which Tandem reads';

const BLOCKING_VARIABLES = {
  CLAUDE_CODE_SAFE_MODE: NO_HOOKS,
  CLAUDE_CODE_SIMPLE: NO_HOOKS,
  CLAUDE_CODE_SKIP_PROMPT_HISTORY: NO_TRANSCRIPT,
};
const BYPASS_FLAGS = ['--dangerously-skip-permissions', '--allow-dangerously-skip-permissions'];

/** What would keep Tandem from working with this start of Claude Code. Tandem explains it and never overrides it. */
export function findObstacle(launch: Launch): TandemError | undefined {
  const { flags } = parseInvocation(launch.args);
  const sources = sourcesOf(launch);
  const problem =
    blockingSetting(sources) ??
    blockingFlag(flags) ??
    blockingVariable(sources, launch.env) ??
    bypassAsRoot(launch, flags, sources);
  return problem ? new TandemError('unavailable', problem) : undefined;
}

/** The obstacle in a policy that is in no file, and that only Claude Code can tell of. */
export function policyObstacle(strictPluginOnlyCustomization: unknown): TandemError | undefined {
  if (!keepsHooksToPlugins(strictPluginOnlyCustomization)) return undefined;
  const source = { place: 'the managed settings', isManaged: true, settings: {} };
  return new TandemError('unavailable', explain('"strictPluginOnlyCustomization"', source, NO_HOOKS));
}

function keepsHooksToPlugins(setting: unknown): boolean {
  return setting === true || asTexts(setting).includes('hooks');
}

/** Whether the user has been through Claude Code's first-run screens. */
export function isOnboarded(env: NodeJS.ProcessEnv): boolean {
  const state = readJsonIfAny(claudeStateFile(env));
  return isRecord(state) && state.hasCompletedOnboarding === true;
}

/**
 * What gets a Claude that was never set up past its first-run screens, with no change to any file. It would ask there
 * whether to use the key in its environment, which it now reads through a helper.
 */
export function firstRunSettings(env: NodeJS.ProcessEnv): { env: NodeJS.ProcessEnv; settings: Settings } {
  if (!runsOnVariablesAlone(env)) return { env: {}, settings: {} };
  return {
    env: { IS_DEMO: '1' },
    settings: env.ANTHROPIC_API_KEY ? { apiKeyHelper: 'printenv ANTHROPIC_API_KEY' } : {},
  };
}

/** Whether Claude Code was never set up here, and its environment signs it in, as in CI. Only the names are looked at. */
function runsOnVariablesAlone(env: NodeJS.ProcessEnv): boolean {
  const signsIn = /^(ANTHROPIC_(API_KEY|AUTH_TOKEN)|CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY)))$/;
  return Object.keys(env).some((name) => signsIn.test(name) && env[name]) && !isOnboarded(env);
}

export function needsSetup(env: NodeJS.ProcessEnv): boolean {
  return !isOnboarded(env) && !runsOnVariablesAlone(env);
}

/** The settings that this start reads, the strongest first. */
function sourcesOf({ cwd, env, given }: Launch): Source[] {
  const { layers } = readSettings(cwd, env, given);
  return layers.map(({ name, path, settings }) => ({ place: path, isManaged: name === 'managed', settings })).reverse();
}

function blockingSetting(sources: Source[]): string | undefined {
  const policy = sources.find(({ isManaged, settings }) => isManaged && 'allowManagedHooksOnly' in settings);
  if (policy?.settings.allowManagedHooksOnly === true) return explain('"allowManagedHooksOnly"', policy, NO_HOOKS);
  for (const source of sources.filter(({ isManaged }) => isManaged)) {
    if (keepsHooksToPlugins(source.settings.strictPluginOnlyCustomization))
      return explain('"strictPluginOnlyCustomization"', source, NO_HOOKS);
    if (asFields(source.settings.env).VISUAL) return explain('VISUAL', source, NO_EDITOR);
  }
  for (const source of sources) {
    const { disableAllHooks } = source.settings;
    if (disableAllHooks === true) return explain('"disableAllHooks"', source, NO_HOOKS);
    // A project's `false` does not turn back on what the user turned off. A flag's does.
    if (disableAllHooks === false && (source.isManaged || source.place === '--settings')) break;
  }
  return undefined;
}

function blockingFlag(flags: Flag[]): string | undefined {
  const flag = flags.find(({ name }) => HOOKLESS_FLAGS.includes(name));
  return flag && `${flag.name} ${NO_HOOKS}. Leave it out.`;
}

function blockingVariable(sources: Source[], env: NodeJS.ProcessEnv): string | undefined {
  for (const [name, effect] of Object.entries(BLOCKING_VARIABLES)) {
    const { value, source } = lookUp(name, sources, env);
    if (isOn(value)) return source ? explain(name, source, effect) : `${name} in the environment ${effect}. Unset it.`;
  }
  return undefined;
}

function bypassAsRoot({ mode, env }: Launch, flags: Flag[], sources: Source[]): string | undefined {
  const bypasses = mode === 'bypassPermissions' || flags.some(({ name }) => BYPASS_FLAGS.includes(name));
  if (!bypasses || process.getuid?.() !== 0) return undefined;
  const isSandbox =
    lookUp('IS_SANDBOX', sources, env).value === '1' || isOn(lookUp('CLAUDE_CODE_BUBBLEWRAP', sources, env).value);
  return isSandbox
    ? undefined
    : 'Claude Code refuses Bypass Permissions as root. Pick another mode, run as another user, or set IS_SANDBOX=1 if this is a sandbox.';
}

/** The `env` of a settings file wins over the environment that Claude inherits. */
function lookUp(name: string, sources: Source[], env: NodeJS.ProcessEnv): { value?: string; source?: Source } {
  for (const source of sources) {
    const variables = source.settings.env;
    if (isRecord(variables) && name in variables) return { value: String(variables[name]), source };
  }
  return { value: env[name] };
}

function isOn(value = ''): boolean {
  return /^(1|true|yes|on)$/i.test(value.trim());
}

function explain(what: string, { place, isManaged }: Source, effect: string): string {
  return `${what} in ${place} ${effect}. ${isManaged ? 'Ask your administrator about it.' : 'Remove it there.'}`;
}

/** Whether a budget, or a hook of the user's or of a plugin, may keep a prompt from the model after Claude has taken it in. */
export function mayBlockPrompts({ cwd, claudeArgs }: SessionSpec, env: NodeJS.ProcessEnv): boolean {
  const given = splitClaudeArgs(claudeArgs, cwd);
  const { hooks, enabledPlugins } = readSettings(cwd, env, given).merged;
  const hasPlugins = Object.values(asFields(enabledPlugins)).some(Boolean);
  if (given.limits.budgetUsd) return true;
  return 'UserPromptSubmit' in asFields(hooks) || hasPlugins || given.rest.some((word) => word.startsWith('--plugin-'));
}
