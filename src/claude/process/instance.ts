import { TandemError } from '../../lib/errors.ts';
import { asFields } from '../../lib/fields.ts';
import type { Lifetime } from '../../lib/lifetime.ts';
import type { Choices, SessionSpec, TerminalSize } from '../../model/session.ts';
import { DropBox } from '../hooks/drop-box.ts';
import { parseHook } from '../hooks/payloads.ts';
import { passThrough } from '../hooks/replies.ts';
import { type HookHandler, serveHooks } from '../hooks/server.ts';
import { announceSessionEnd, sessionEndAllowanceMs } from '../hooks/session-end.ts';
import { claudeConfigFolder } from '../install/locate.ts';
import { readSettings, type SettingsFlags } from '../install/settings.ts';
import { EditorBridge } from '../keyboard/editor-bridge.ts';
import { Keyboard } from '../keyboard/keyboard.ts';
import { Input } from '../keyboard/prompt-input.ts';
import { ClaudeTerminal, type Exit } from '../screen/terminal.ts';
import { temporaryFolder } from '../transcript/file/locations.ts';
import { argumentsFor, promptEditor, settingsFor, UNWATCHED_DEFAULTS, usersEditor } from './launch.ts';
import { endOrphans, markDescendants, noteClaudePid } from './orphans.ts';
import { firstRunSettings } from './preflight.ts';

export interface ProcessOptions {
  spec: SessionSpec;
  path: string;
  env: NodeJS.ProcessEnv;
  choices: Choices;
  /** The user's own, and those that say which conversation to open. */
  args: string[];
  given: SettingsFlags;
  /** For this process's files, and removed with it. Its path has no spaces, at which Claude would split `VISUAL`. */
  folder: string;
  /** Holds Tandem's copies of what viewers attach. */
  attachmentFolder: string;
  size: TerminalSize;
  /** A person's terminal shows it from the start. */
  isWatched: boolean;
  /** Claude Code 2.1.306 runs no hook once its first-run screens have been skipped. */
  isOld?: boolean;
  onHook: HookHandler;
}

/** Claude's first SessionStart. */
export interface Start {
  at: number;
  claudeId: string;
  /** Not the session's folder where Claude has made a worktree. */
  cwd: string;
}

/** One run of Claude Code, wired up. Times are in milliseconds since the epoch. */
export interface ClaudeProcess {
  path: string;
  env: NodeJS.ProcessEnv;
  /** What the editor's helper stands in for. */
  usersVisual: string | undefined;
  launchedAt: number;
  terminal: ClaudeTerminal;
  keyboard: Keyboard;
  input: Input;
  /** The option that a viewer last took in one of its dialogs, which may be why it exits. */
  lastChoice?: string;
  /** Whether SessionStart has come, which shows that the startup dialogs are over and that hooks run. */
  hasStarted(): boolean;
  start(): Start | undefined;
  /** Handles any SessionStart that has yet to be noticed. */
  collect(): void;
  /** Resolves once it has exited and nothing of it is left. */
  ended: Promise<Exit>;
}

/** Ends `lifetime` once it has exited. */
export async function startProcess(options: ProcessOptions, lifetime: Lifetime): Promise<ClaudeProcess> {
  const { spec, path, env, choices, folder, onHook } = options;
  const { cwd } = spec;
  const launchedAt = Date.now();
  let started: Start | undefined;
  let transcriptPath: string | undefined;
  const receive = (payload: unknown): void => {
    const hook = parseHook(payload);
    started ??= { at: Date.now(), claudeId: hook?.session_id ?? '', cwd: hook?.cwd ?? cwd };
    if (!hook) return;
    transcriptPath = hook.transcript_path;
    void onHook(hook, lifetime.signal);
  };
  const dropBox = new DropBox(`${folder}/drop-box`, receive, lifetime);
  const hooks = await serveHooks((hook, hungUp) => {
    if (hook.hook_event_name !== 'MessageDisplay') dropBox.collect();
    if (hook.hook_event_name !== 'SessionEnd') return onHook(hook, hungUp);
    if (terminal.extendStop(sessionEndMs)) announceSessionEnd(folder, sessionEndMs);
    return passThrough();
  }, lifetime);

  const effective = readSettings(cwd, env, options.given).merged;
  const sessionEndMs = sessionEndAllowanceMs(effective, env);
  const editor = usersEditor(effective, env);
  const bridge = new EditorBridge(folder, promptEditor(editor, env), editor);
  const firstRun = options.isWatched || options.isOld ? undefined : firstRunSettings(env);
  const given = { ...(!effective.apiKeyHelper && firstRun?.settings), ...options.given.settings };
  const settings = settingsFor(given, effective, {
    hooks,
    dropBox,
    editorCommand: bridge.command,
    sessionEndMs,
    attachmentFolder: options.attachmentFolder,
  });
  const terminal = await ClaudeTerminal.start({
    file: path,
    args: [...argumentsFor(spec, choices, settings, folder), ...options.args],
    cwd,
    env: { ...(!options.isWatched && UNWATCHED_DEFAULTS), ...env, ...firstRun?.env, ...markDescendants(folder) },
    configFolder: claudeConfigFolder(env),
    size: options.size,
  }).catch((error: Error) => {
    throw new TandemError('unavailable', `Cannot start ${path} in a terminal: ${error.message} Run "tandem doctor".`);
  });
  lifetime.onEnd(() => terminal.stop());
  noteClaudePid(folder, terminal.pid);
  const keyboard = new Keyboard(terminal, bridge);
  return {
    path,
    env,
    usersVisual: { ...env, ...asFields(effective.env) }.VISUAL?.toString(),
    launchedAt,
    terminal,
    keyboard,
    input: new Input(
      terminal,
      keyboard,
      bridge,
      () => transcriptPath && temporaryFolder('images', transcriptPath, env),
    ),
    hasStarted: () => {
      if (!started) dropBox.collect();
      return started !== undefined;
    },
    start: () => started,
    collect: () => dropBox.collect(),
    ended: terminal.exited.then(async (exit) => {
      if (exit.wasKilled) await endOrphans(folder);
      await lifetime.end();
      return exit;
    }),
  };
}
