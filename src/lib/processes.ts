import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { hasCode } from './errors.ts';

/** Names one process for good: the system reuses a pid, but never with the same start time. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

/** The identity of the living process with this pid. A zombie is not living. */
export function identify(pid: number): ProcessIdentity | undefined {
  try {
    const [state = 'Z', started = ''] = process.platform === 'linux' ? readProcStat(pid) : readPs(pid);
    return state.startsWith('Z') ? undefined : { pid, started };
  } catch {
    return undefined;
  }
}

export function isRunning({ pid, started }: ProcessIdentity): boolean {
  return identify(pid)?.started === started;
}

/** Sends a signal to a process that may already have gone. */
export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (!hasCode(error, 'ESRCH', 'EPERM')) throw error;
  }
}

/** The exit code by which a shell reports death by this signal. */
export function exitCodeFor(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}

/** The pids of this user's processes that were started with `NAME=value` in their environment. */
export function processesWith(variable: string): number[] {
  if (process.platform !== 'linux') {
    const lines = ps('-xEww', '-o', 'pid=,command=').split('\n');
    return lines.filter((line) => line.split(' ').includes(variable)).map((line) => Number.parseInt(line, 10));
  }
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && readProc(pid, 'environ').split('\0').includes(variable));
}

/** Whether a process was told to outlive its terminal, as `nohup` does. */
export function ignoresHangup(pid: number): boolean {
  try {
    const mask =
      process.platform === 'linux'
        ? /^SigIgn:\s*(\w+)/m.exec(readProc(pid, 'status'))?.[1]
        : ps('-o', 'sigignore=', '-p', String(pid)).trim();
    return (Number.parseInt(mask?.slice(-1) ?? '0', 16) & 1) === 1;
  } catch {
    return false;
  }
}

function readProc(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
}

function readProcStat(pid: number): (string | undefined)[] {
  const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
  // The command's name comes first, in brackets, and may hold anything.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return [fields[0], fields[19]];
}

function readPs(pid: number): (string | undefined)[] {
  const [state, ...started] = ps('-o', 'stat=,lstart=', '-p', String(pid)).trim().split(/\s+/);
  return [state, started.join(' ')];
}

function ps(...args: string[]): string {
  return execFileSync('/bin/ps', args, { encoding: 'utf8', env: { LC_ALL: 'C', TZ: 'UTC' }, maxBuffer: 1 << 26 });
}
