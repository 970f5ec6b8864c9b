import { rmSync } from 'node:fs';
import manifest from '../../../package.json' with { type: 'json' };
import { readAuthStatus } from '../../claude/install/auth-status.ts';
import {
  askClaudeVersion,
  claudeConfigFolder,
  isExecutable,
  isSupported,
  locateClaude,
  OLDEST_SUPPORTED,
} from '../../claude/install/locate.ts';
import { keybindingsProblem } from '../../claude/keyboard/keys.ts';
import { findObstacle, needsSetup } from '../../claude/process/preflight.ts';
import { messageOf } from '../../lib/errors.ts';
import { statePath, writePrivateFile } from '../../lib/files.ts';
import { isAtLeast } from '../../lib/text.ts';

/** The outcome of one check. Unless it is `ok`, `detail` names the cause and the remedy. */
export interface Finding {
  name: string;
  status: 'ok' | 'warning' | 'failed';
  detail: string;
}

export const passed = (name: string, detail: string): Finding => ({ name, status: 'ok', detail });
export const warned = (name: string, detail: string): Finding => ({ name, status: 'warning', detail });
export const failed = (name: string, detail: string): Finding => ({ name, status: 'failed', detail });

export function checkNode(): Finding {
  const { node } = process.versions;
  const oldest = manifest.engines.node.replace('>=', '');
  return isAtLeast(node, oldest)
    ? passed('node', `Node ${node} on ${process.platform} ${process.arch}, Tandem ${manifest.version}`)
    : failed('node', `Node ${node} is too old. Install ${oldest} or later.`);
}

export async function checkPty(): Promise<Finding> {
  try {
    const shell = (await import('node-pty')).spawn('/bin/sh', ['-c', 'test -t 0'], { cwd: '/' });
    const { exitCode } = await new Promise<{ exitCode: number }>((resolve) => shell.onExit(resolve));
    if (exitCode !== 0) throw new Error(`a shell in it exited with code ${exitCode}`);
    return passed('pty', 'node-pty opens a terminal');
  } catch (error) {
    const [cause] = messageOf(error).split('\n');
    return failed('pty', `node-pty cannot open a terminal: ${cause}\nInstall Tandem again, on this machine.`);
  }
}

export function checkStateFolder(): Finding {
  const probe = statePath(`doctor-${process.pid}`);
  try {
    writePrivateFile(probe, 'writable', 0o700);
    const remark = isExecutable(probe) ? '' : '. It is mounted noexec, so Tandem runs its scripts through /bin/sh';
    rmSync(probe);
    return passed('state', `${statePath()} is writable${remark}`);
  } catch (error) {
    return failed('state', `${messageOf(error)}\nSet TANDEM_HOME to a folder that you can write to.`);
  }
}

/** Gives the path as well, if what is there is a Claude Code that Tandem runs. */
export async function checkClaude(named: string | undefined): Promise<{ findings: Finding[]; path?: string }> {
  let path: string;
  try {
    path = locateClaude(named);
  } catch (error) {
    return { findings: [failed('binary', messageOf(error))] };
  }
  const version = await askClaudeVersion(path, process.env);
  if (!version) {
    const problem = `"${path} --version" does not answer as Claude Code. Install it again, or name another with --claude.`;
    return { findings: [failed('binary', problem)] };
  }
  const binary = passed('binary', path);
  if (isSupported(version)) return { findings: [binary, passed('version', `Claude Code ${version}`)], path };
  const problem = `Claude Code ${version} is older than ${OLDEST_SUPPORTED}. Run "claude update".`;
  return { findings: [binary, failed('version', problem)] };
}

export async function checkLogin(path: string): Promise<Finding> {
  if (needsSetup(process.env)) return failed('login', 'Claude Code is not set up yet. Run "claude" once.');
  const status = await readAuthStatus(path, process.env);
  if (!status) return warned('login', 'Claude Code did not say. Run "claude auth status" to see why.');
  return status.loggedIn
    ? passed('login', `Logged in (${status.method})`)
    : failed('login', 'Claude Code is not logged in. Run "claude auth login".');
}

export function checkSettings(): Finding {
  const obstacle = findObstacle({ cwd: process.cwd(), env: process.env, args: [], given: {} });
  return obstacle
    ? failed('settings', obstacle.message)
    : passed('settings', 'Nothing turns off hooks or the transcript in this folder');
}

/** Only a warning: Claude Code passes over a broken file, and the round shows whether the keys that are left will do. */
export function checkKeybindings(): Finding {
  const problem = keybindingsProblem(claudeConfigFolder(process.env));
  return problem ? warned('keys', problem) : passed('keys', 'Each action that Tandem needs has a key');
}
