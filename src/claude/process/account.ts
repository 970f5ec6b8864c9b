import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { promisify } from 'node:util';
import { invalidInput, messageOf, TandemError } from '../../lib/errors.ts';
import { loginEnvironment } from '../../lib/processes.ts';
import { quoted } from '../../lib/text.ts';
import { locateClaude } from '../install/locate.ts';
import { LOGOUT_TIMEOUT_MS } from '../timing.ts';
import { runPlainClaude } from './run-unwrapped.ts';

/** The kinds of account, each named as its flag of `claude auth login`. */
export const ACCOUNTS = ['claudeai', 'console'] as const;
export type Account = (typeof ACCOUNTS)[number];

/** Hands this terminal to Claude Code's own sign-in, so that no credential passes through us. Gives its exit code. */
export async function logIn(account: string, claudePath?: string): Promise<number> {
  if (!ACCOUNTS.some((known) => known === account))
    throw invalidInput(`There is no kind of account ${quoted(account)}. Use one of: ${ACCOUNTS.join(', ')}.`);
  return runPlainClaude(locateClaude(claudePath), ['auth', 'login', `--${account}`], homedir());
}

export async function logOut(claudePath?: string): Promise<void> {
  const claude = locateClaude(claudePath);
  try {
    await promisify(execFile)(claude, ['auth', 'logout'], {
      cwd: homedir(),
      env: loginEnvironment(),
      timeout: LOGOUT_TIMEOUT_MS,
    });
  } catch (error) {
    throw new TandemError(
      'claude-failed',
      `Could not sign out. Run "claude auth logout" in a terminal.\n${messageOf(error).trim()}`,
    );
  }
}
