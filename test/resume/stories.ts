import { signalProcess } from '../../src/lib/processes.ts';
import { type ModelRequest, type Scene, text, toolUse, until } from '../support/index.ts';
import { ok } from '../support/shell.ts';

/** Answers "Touch" with a command that makes the file `made`. */
export function touching({ prompt }: ModelRequest) {
  return prompt.endsWith('Touch') ? [toolUse('Bash', { command: 'touch made' })] : [text('Ok.')];
}

/** Starts the session `job`, lets it answer once, and stops it. */
export async function ended(world: Scene, args: string[] = [], env: Record<string, string> = {}) {
  const { stdout, stderr, code } = await world.tandem(['start', '--name', 'job', 'Hello', ...args], { env });
  if (code !== 0) throw new Error(stderr);
  for (const command of ['wait', 'stop']) await ok(world, command, 'job');
  return stdout.trim();
}

export function hosts(world: Scene) {
  return world.processes().filter(({ command }) => command.includes('bin/host.js'));
}

export async function signalHost(world: Scene, signal: NodeJS.Signals) {
  for (const { pid } of hosts(world)) signalProcess(pid, signal);
  await until(() => hosts(world).length === 0);
}

export async function listed(world: Scene, ...args: string[]) {
  return JSON.parse(await ok(world, 'ls', '--json', ...args));
}
