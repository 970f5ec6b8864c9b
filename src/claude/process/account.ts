import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { invalidInput, messageOf, TandemError } from '../../lib/errors.ts';
import { loginEnvironment } from '../../lib/processes.ts';
import { quoted } from '../../lib/text.ts';
import { claudeConfigFolder, locateClaude, runPlainClaude } from '../install/locate.ts';
import { LOGOUT_TIMEOUT_MS } from '../timing.ts';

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

/** Where a session's requests go, in a form that holds no variable's value. Claude Code itself checks the sign-in. */
export interface Provider {
  /** Whether `CLAUDE_CONFIG_DIR` was set, which also moves the sign-in when it names the usual folder. */
  hasConfigVariable: boolean;
  /** A digest for each variable that chose the provider. */
  variables: Record<string, string>;
}

const PROVIDER_VARIABLE =
  /^(CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_AWS)|ANTHROPIC_(\w+_)?BASE_URL|ANTHROPIC_(VERTEX_PROJECT_ID|FOUNDRY_RESOURCE))$/;

export function providerOf(env: Record<string, unknown>): Provider {
  const chosen = Object.entries(env).filter(
    ([name, value]) =>
      (PROVIDER_VARIABLE.test(name) || (name === 'AWS_PROFILE' && env.CLAUDE_CODE_USE_BEDROCK)) &&
      !/^(|0|false)$/i.test(String(value ?? '')),
  );
  const digest = (name: string, value: string): string => {
    const meant = name.startsWith('CLAUDE_CODE_USE_') ? '' : (URL.canParse(value) && new URL(value).host) || value;
    return createHash('sha256').update(meant).digest('hex').slice(0, 12);
  };
  const variables = Object.fromEntries(chosen.map(([name, value]) => [name, digest(name, String(value))]));
  return { hasConfigVariable: !!env.CLAUDE_CONFIG_DIR, variables };
}

/** The names of the variables in which two providers differ. */
export function providerChanges({ variables: before }: Provider, { variables: now }: Provider): string[] {
  return Object.keys({ ...before, ...now }).filter((name) => before[name] !== now[name]);
}

/** The value of `CLAUDE_CONFIG_DIR` under which a conversation in this folder goes on. */
export function configVariableFor(
  folder: string,
  had: Provider | undefined,
  env: NodeJS.ProcessEnv,
): string | undefined {
  if (!had && folder === resolve(claudeConfigFolder(env))) return env.CLAUDE_CONFIG_DIR;
  const isUsual = folder === claudeConfigFolder({ HOME: env.HOME });
  return isUsual && !had?.hasConfigVariable ? undefined : folder;
}
