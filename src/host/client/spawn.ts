import { type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { packagePath, statePath } from '../../lib/files.ts';

/** A host's process before it has a session. It waits for a spec on stdin, and exits if that ends without one. */
export type HostProcess = ChildProcessByStdio<Writable, Readable, null>;

/** An editor that wants a session asks for it at once. */
const SPARE_MS = 3000;

let spare: HostProcess | undefined;

/** Lets a host load while this process does, for a session that is likely to come. */
export function prepareHost(): void {
  spare = spawnHost().on('error', dismissSpare);
  setTimeout(dismissSpare, SPARE_MS).unref();
}

export function takeHost(): HostProcess {
  const host = spare?.exitCode === null && spare.signalCode === null ? spare : spawnHost();
  spare = undefined;
  return host;
}

function dismissSpare(): void {
  spare?.stdin.destroy();
  spare = undefined;
}

export function spawnHost(program = packagePath('bin', 'host.js'), env = inheritedEnvironment()): HostProcess {
  const child = spawn(process.execPath, [program], {
    cwd: '/',
    detached: true,
    env,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  child.unref();
  return child;
}

function inheritedEnvironment(): NodeJS.ProcessEnv {
  // A session started from within another is no orphan of that one.
  return { ...process.env, TANDEM_RUN: undefined, TANDEM_HOME: statePath() };
}
