import { delimiter, join } from 'node:path';
import { asFields, asList } from '../../lib/fields.ts';
import { writePrivateFile } from '../../lib/files.ts';
import { loginEnvironment } from '../../lib/processes.ts';
import type { Choices, SessionSpec } from '../../model/session.ts';
import type { DropBox } from '../hooks/drop-box.ts';
import { HTTP_HOOKS } from '../hooks/payloads.ts';
import type { HookEndpoint } from '../hooks/server.ts';
import { isExecutable } from '../install/locate.ts';
import { mergeSettings, type Settings } from '../install/settings.ts';

/** A card has no timeout, but a hook must have one. Timers overflow at 24 days. */
const HOOK_TIMEOUT_SECONDS = 20 * 24 * 60 * 60;

/** Variables that tell a Claude that it runs inside another, or tell a Tandem that Paseo launched it. */
const NOT_INHERITED = [
  'CLAUDECODE',
  'CLAUDE_CODE_ENTRYPOINT',
  'CLAUDE_CODE_SESSION_ID',
  'CLAUDE_CODE_CHILD_SESSION',
  'PASEO_AGENT_ID',
];

const FALLBACK_EDITORS = ['code', 'vi', 'nano'];
/** Without their flag these return as soon as their window is open. */
const WAITING_FORMS = new Map(Object.entries({ code: 'code -w', subl: 'subl --wait' }));

/** In screen reader mode Claude draws nothing for 3 s while its banner is read out, which without a terminal nobody hears. */
export const UNWATCHED_DEFAULTS = { CLAUDE_AX_STARTUP_QUIET_MS: '0' };

export interface Wiring {
  hooks: HookEndpoint;
  dropBox: DropBox;
  editorCommand: string;
  sessionEndMs: number;
  attachmentFolder: string;
}

export function claudeEnvironment(spec: SessionSpec): NodeJS.ProcessEnv {
  const env = loginEnvironment({ ...process.env, ...spec.env, PWD: spec.cwd, TANDEM_SESSION: spec.id });
  for (const name of NOT_INHERITED) delete env[name];
  // The agent view sends the conversation to a daemon, and its box looks like the input box but starts other Claudes.
  env.CLAUDE_CODE_DISABLE_AGENT_VIEW = '1';
  // A desktop editor passes on no variable that describes a terminal.
  if (!env.TERM || env.TERM === 'dumb') env.TERM = 'xterm-256color';
  return env;
}

/** The editor that the user has named. `effective` is all of their settings, merged. */
export function usersEditor(effective: Settings, env: NodeJS.ProcessEnv): string | undefined {
  const { VISUAL, EDITOR } = { ...env, ...asFields(effective.env) };
  // Inside another session VISUAL is that one's bridge, which leads to the real editor too.
  return [VISUAL, EDITOR].find((editor): editor is string => typeof editor === 'string' && editor.trim() !== '');
}

/** The command that Claude Code itself runs for Ctrl+G. */
export function promptEditor(named: string | undefined, env: NodeJS.ProcessEnv): string {
  const isInstalled = (name: string): boolean =>
    (env.PATH ?? '').split(delimiter).some((folder) => isExecutable(join(folder, name)));
  const editor = named?.trim() ?? FALLBACK_EDITORS.find(isInstalled) ?? 'vi';
  return WAITING_FORMS.get(editor) ?? editor;
}

/** Tandem's settings beside `given`, the user's own `--settings`. Claude merges the result with their settings files. */
export function settingsFor(given: Settings, effective: Settings, wiring: Wiring): Settings {
  const { hooks, dropBox, editorCommand, sessionEndMs, attachmentFolder } = wiring;
  const all = { ...asFields(given.hooks) };
  const add = (event: string, hook: object): void => {
    all[event] = [...asList(all[event]), { hooks: [hook] }];
  };
  add('SessionStart', { type: 'command', command: dropBox.command });
  for (const event of HTTP_HOOKS) add(event, { type: 'http', ...hooks, timeout: HOOK_TIMEOUT_SECONDS });
  // The longest timeout is how long Claude waits for all of these, so ours is no longer than the user's.
  if (sessionEndMs > 0) add('SessionEnd', { type: 'http', ...hooks, timeout: sessionEndMs / 1000 });

  return {
    // What is too large for a mention, or no text, Claude has to read. The user has handed it over already.
    ...mergeSettings(given, { permissions: { allow: [`Read(/${attachmentFolder}/**)`] } }),
    hooks: all,
    env: { ...asFields(given.env), VISUAL: editorCommand },
    // Defining this list where the user has none would block their own hooks.
    ...(Array.isArray(effective.allowedHttpHookUrls) && {
      allowedHttpHookUrls: [...asList(given.allowedHttpHookUrls), hooks.url],
    }),
  };
}

/** What may hold a secret goes into a file in `folder`, as any user can read a command line. */
export function argumentsFor(
  spec: SessionSpec,
  { mode, model, effort, fast }: Choices,
  settings: Settings,
  folder: string,
): string[] {
  const file = (name: string, content: string): string => {
    writePrivateFile(join(folder, name), content);
    return join(folder, name);
  };
  const { mcpServers = {}, systemPrompt, grantedFolders = [] } = spec;
  const chosen = {
    ...(spec.isWorktreeFromHead && { worktree: { baseRef: 'head' } }),
    ...(fast !== undefined && { fastMode: fast }),
    // With `--add-dir`, each start would ask again whether the folder is trusted.
    ...(grantedFolders.length > 0 && { permissions: { additionalDirectories: grantedFolders } }),
  };
  const flags: Record<string, string | string[] | undefined> = {
    'permission-mode': mode === 'default' ? 'manual' : mode,
    model,
    effort,
    'add-dir': spec.additionalDirectories,
    allowedTools: spec.allowedTools,
    disallowedTools: spec.disallowedTools,
    'mcp-config': Object.keys(mcpServers).length > 0 ? file('mcp.json', JSON.stringify({ mcpServers })) : undefined,
    [systemPrompt?.replace ? 'system-prompt-file' : 'append-system-prompt-file']:
      systemPrompt && file('system-prompt.txt', systemPrompt.text),
    settings: file('settings.json', JSON.stringify(mergeSettings(settings, chosen))),
  };
  return Object.entries(flags).flatMap(([flag, values = []]) => [values].flat().map((value) => `--${flag}=${value}`));
}
