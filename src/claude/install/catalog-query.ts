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

/** What Claude Code says of itself when a program connects. */
export async function queryClaude({ claudePath, cwd, env, args }: Query): Promise<Fields> {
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
  const answer = pending<Fields>();
  createInterface({ input: child.stdout }).on('line', (line) => {
    const { type, response } = asFields(parseJsonIfAny(line));
    if (type !== 'control_response') return;
    if (asFields(response).subtype === 'success') answer.resolve(asFields(asFields(response).response));
    else child.stdin.end();
  });
  const request = { type: 'control_request', request_id: randomUUID(), request: { subtype: 'initialize' } };
  child.stdin.write(`${JSON.stringify(request)}\n`);
  const outcome = await Promise.race([answer.promise, ended]);
  child.stdin.end();
  if (typeof outcome !== 'string') return outcome;
  throw new TandemError(
    'claude-failed',
    `Cannot list Claude Code's models and commands: ${outcome}. Run "tandem doctor".`,
  );
}
