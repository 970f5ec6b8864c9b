import { constants, homedir, userInfo } from 'node:os';
import { hasCode, messageOf, TandemError } from './errors.ts';
import { log } from './log.ts';
import { type ProcessFacts, platform } from './platform.ts';

/** Names one process for good: the system reuses a pid, but never with the same start time. */
export interface ProcessIdentity {
  pid: number;
  /** Empty where it is not known. */
  started: string;
}

/** The living process with this pid. A zombie is not living. Throws where it exists but cannot be looked at. */
export function identify(pid: number): (ProcessIdentity & ProcessFacts) | undefined {
  if (!(pid > 0)) return undefined;
  try {
    const facts = platform.inspect(pid);
    return facts.isZombie ? undefined : { pid, ...facts };
  } catch (error) {
    if (!isOurs(pid)) return undefined;
    throw new TandemError('unavailable', `Cannot look at process ${pid}: ${messageOf(error).trim()}. Try again.`);
  }
}

/** In doubt it is running: a wrong "no" would take the lock from a live session. */
export function isRunning({ pid, started }: ProcessIdentity): boolean {
  try {
    const found = identify(pid);
    return found !== undefined && (!started || found.started === started);
  } catch {
    return true;
  }
}

/** Sends a signal to a process that may already have gone. */
export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (!hasCode(error, 'ESRCH', 'EPERM')) throw error;
  }
}

/**
 * Signals a process unless it runs under `nohup`, and says whether it did. Where the system does not tell, the signal
 * is SIGHUP, which spares the same ones.
 */
export function signalUnlessNohup(pid: number, signal: NodeJS.Signals): boolean {
  const isSpared = platform.ignoresHangup(pid);
  if (!isSpared) signalProcess(pid, isSpared === undefined ? 'SIGHUP' : signal);
  return !isSpared;
}

/** The exit code by which a shell reports death by this signal. */
export function exitCodeFor(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}

/** The pids of this user's processes that were started with `NAME=value`. None where they cannot be listed. */
export function processesWith(variable: string): number[] {
  try {
    return platform.processesWith(variable);
  } catch (error) {
    log.error('could not list the processes', error);
    return [];
  }
}

/** With what a login sets and a desktop editor may not pass on. On macOS a keychain entry is found by `USER`. */
export function loginEnvironment(env: NodeJS.ProcessEnv = process.env): NodeJS.ProcessEnv {
  const USER = env.USER || userName();
  return {
    ...env,
    HOME: env.HOME || homedir(),
    PATH: env.PATH || '/usr/local/bin:/usr/bin:/bin',
    ...(USER && { USER }),
  };
}

/** A container can run under a uid that has no name. */
function userName(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    return undefined;
  }
}

/** Asks the kernel itself, which needs neither a new process nor a file. */
function isOurs(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
