import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { CLAUDE } from './paths.ts';
import type { Scene } from './scene.ts';
import { KEYS } from './terminal.ts';
import { until } from './until.ts';

export interface Hook {
  hook_event_name: string;
  transcript_path?: string;
  [field: string]: unknown;
}

export interface BareClaudeOptions {
  args?: string[];
  /** Gives a hook's reply, `{}` if it returns nothing. Claude waits while a returned promise is pending. */
  onHook?: (hook: Hook) => unknown;
  /** The hooks to install. By default all. */
  events?: string[];
  /** Added to the `--settings` file that holds the hooks. */
  settings?: object;
}

const EVENTS = [
  ...['UserPromptSubmit', 'UserPromptExpansion', 'MessageDisplay', 'Stop', 'StopFailure', 'Notification'],
  ...['PreToolUse', 'PermissionRequest', 'PermissionDenied', 'PostToolUse', 'PostToolUseFailure', 'PostToolBatch'],
  ...['SubagentStart', 'SubagentStop', 'TaskCreated', 'TaskCompleted', 'Elicitation', 'ElicitationResult'],
  ...['PreCompact', 'PostCompact', 'SessionStart', 'SessionEnd'],
];

export type BareClaude = Awaited<ReturnType<typeof bareClaude>>;

/** The scene's Claude Code in a terminal, with every hook recorded and no Tandem: for pinning down what it does. */
export async function bareClaude(scene: Scene, options: BareClaudeOptions = {}) {
  const { args = [], onHook, events = EVENTS, settings } = options;
  const received: Hook[] = [];
  const url = await serveHooks(scene, (hook) => {
    received.push(hook);
    return onHook?.(hook);
  });
  const settingsFile = join(scene.home.root, `settings-${randomUUID()}.json`);
  writeFileSync(settingsFile, JSON.stringify({ hooks: hooksPostingTo(url, events), ...settings }));
  const command = [scene.home.env.CLAUDE_CODE_EXECUTABLE ?? CLAUDE];
  const terminal = scene.terminal(['--settings', settingsFile, ...args], { command });

  const hooks = (name?: string) => received.filter((hook) => !name || hook.hook_event_name === name);
  const waitFor = <T>(test: () => T, what: string) =>
    until(test, () => `${what}, with this screen:\n${terminal.screen()}`);
  const cursorLine = () => terminal.lines()[terminal.cursor().y] ?? '';
  const transcriptPath = () => received.findLast((hook) => hook.transcript_path)?.transcript_path;

  function status(): string | undefined {
    try {
      return JSON.parse(readFileSync(join(scene.home.configDir, `sessions/${terminal.pid}.json`), 'utf8')).status;
    } catch {
      return undefined; // Not written yet, or half-written.
    }
  }

  const ready = () => waitFor(() => status() && cursorLine().startsWith('❯'), 'the input box');

  return {
    ...terminal,
    hooks,
    transcriptPath,
    /** `idle`, `busy`, `shell` or `waiting`, from Claude's status file. */
    status,
    ready,
    /** Waits for the `nth` hook of this name, counting from 1. */
    hook: (name: string, nth = 1) => waitFor(() => hooks(name)[nth - 1], `${name} hook number ${nth}`),
    /** Submits a short prompt or a command, once the input box has the cursor. */
    async say(words: string) {
      await ready();
      terminal.paste(words);
      await waitFor(() => cursorLine().includes(words.slice(-10).trim()), 'the prompt in the input box');
      terminal.type(KEYS.enter);
    },
    /** The transcript's complete records so far. */
    transcript(): Record<string, unknown>[] {
      const path = transcriptPath();
      const lines = path && existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : [];
      return lines.map((line) => JSON.parse(line));
    },
  };
}

async function serveHooks(scene: Scene, reply: (hook: Hook) => unknown) {
  const server = createServer(async (request, response) => {
    const hook = await json(request).catch(() => undefined);
    if (!hook) return; // Claude was killed in mid-request.
    try {
      response.setHeader('content-type', 'application/json').end(JSON.stringify((await reply(hook as Hook)) ?? {}));
    } catch (error) {
      scene.problems.push(`onHook threw ${error instanceof Error ? error.stack : error}`);
      response.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  scene.onEnd(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function hooksPostingTo(url: string, events: string[]) {
  // SessionStart is the one event that Claude Code does not send to an http hook.
  const relay = `const post = http.request("${url}", { method: "POST" }, (reply) => reply.pipe(process.stdout)); process.stdin.pipe(post)`;
  const hookFor = (event: string) =>
    event === 'SessionStart' ? { type: 'command', command: `node -e '${relay}'` } : { type: 'http', url };
  return Object.fromEntries(events.map((event) => [event, [{ hooks: [hookFor(event)] }]]));
}
