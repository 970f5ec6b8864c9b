import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { messageOf, TandemError } from '../../lib/errors.ts';
import { asFields, type Fields } from '../../lib/fields.ts';
import { parseJsonIfAny } from '../../lib/files.ts';
import { loginEnvironment } from '../../lib/processes.ts';

/** It takes 0.2 s, but the first run after an update reads a few hundred megabytes from disk. */
const QUERY_TIMEOUT_MS = 20_000;

/** A run that calls no model, starts no MCP server, runs no hook and leaves no conversation. */
const QUERY_ARGUMENTS = [
  ...['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'],
  ...['--no-session-persistence', '--strict-mcp-config', '--settings', '{"disableAllHooks":true}'],
];
const REQUEST = { type: 'control_request', request_id: '1', request: { subtype: 'initialize' } };

export interface Query {
  claudePath: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  args: string[];
}

/** What Claude Code says of itself when a program connects. */
export function queryClaude({ claudePath, cwd, env, args }: Query): Promise<Fields> {
  // Its input ends with the request, so it exits by itself even if this process is killed.
  const child = spawn(claudePath, [...QUERY_ARGUMENTS, ...args], {
    cwd,
    env: loginEnvironment(env),
    timeout: QUERY_TIMEOUT_MS,
    killSignal: 'SIGKILL',
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  child.stdin.on('error', () => undefined).end(`${JSON.stringify(REQUEST)}\n`);
  return new Promise((resolve, reject) => {
    const fail = (cause: string): void =>
      reject(
        new TandemError(
          'claude-failed',
          `Cannot list Claude Code's models and commands: ${cause}. Run "tandem doctor".`,
        ),
      );
    createInterface({ input: child.stdout }).on('line', (line) => {
      const { type, response } = asFields(parseJsonIfAny(line));
      if (type === 'control_response' && asFields(response).subtype === 'success')
        resolve(asFields(asFields(response).response));
    });
    child.on('error', (error) => fail(messageOf(error))).on('close', () => fail('it gave no answer'));
  });
}
