import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { messageOf, TandemError } from '../../lib/errors.ts';
import { asFields, type Fields } from '../../lib/fields.ts';
import { parseJsonIfAny } from '../../lib/files.ts';
import { loginEnvironment } from '../../lib/processes.ts';
import { pending } from '../../lib/waiting.ts';
import { QUERY_TIMEOUT_MS } from '../timing.ts';

/** A run that calls no model, starts no MCP server unasked, runs no hook and leaves no conversation. */
const QUERY_ARGUMENTS = [
  ...['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'],
  ...['--no-session-persistence', '--strict-mcp-config', '--settings', '{"disableAllHooks":true}'],
];

export interface Query {
  claudePath: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  args: string[];
}

/** Sends one of the requests that Claude Code takes from a program, and gives its answer. One at a time. */
export type Ask = (request: 'initialize' | 'mcp_status') => Promise<Fields>;

/** What Claude Code says of itself when a program connects. */
export function queryClaude(query: Query): Promise<Fields> {
  return askingClaude(query, (ask) => ask('initialize'));
}

/** Keeps a Claude Code for as long as `use` has questions. */
export async function askingClaude<T>(
  { claudePath, cwd, env, args }: Query,
  use: (ask: Ask) => Promise<T>,
): Promise<T> {
  // It exits at the end of its input, and so also if this process is killed.
  const child = spawn(claudePath, [...QUERY_ARGUMENTS, ...args], {
    cwd,
    env: loginEnvironment(env),
    timeout: QUERY_TIMEOUT_MS,
    killSignal: 'SIGKILL',
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  child.stdin.on('error', () => undefined);
  const ended = new Promise<string>((resolve) =>
    child.on('error', (error) => resolve(messageOf(error))).on('close', () => resolve('it gave no answer')),
  );
  let answer = pending<Fields>();
  createInterface({ input: child.stdout }).on('line', (line) => {
    const { type, response } = asFields(parseJsonIfAny(line));
    if (type !== 'control_response') return;
    if (asFields(response).subtype === 'success') answer.resolve(asFields(asFields(response).response));
    else child.stdin.end();
  });
  const ask: Ask = async (subtype) => {
    answer = pending();
    child.stdin.write(
      `${JSON.stringify({ type: 'control_request', request_id: randomUUID(), request: { subtype } })}\n`,
    );
    const outcome = await Promise.race([answer.promise, ended]);
    if (typeof outcome !== 'string') return outcome;
    throw new TandemError(
      'claude-failed',
      `Cannot list Claude Code's models and commands: ${outcome}. Run "tandem doctor".`,
    );
  };
  return use(ask).finally(() => child.stdin.end());
}
