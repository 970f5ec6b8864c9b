import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { processesWith, signalProcess } from '../lib/processes.ts';

export interface ScratchHomeOptions {
  /** The `url` of a scripted model. */
  readonly modelUrl: string;
  /** The name of the working folder. Default `project`. */
  readonly folder?: string;
  /** `false` makes Claude Code ask whether to trust the folder. */
  readonly trusted?: boolean;
  /** `false` makes this Claude Code's very first run. */
  readonly onboarded?: boolean;
  /** Signs in with a made-up subscription in place of an API key. */
  readonly subscription?: boolean;
  /** `false` turns Claude Code's mods off, as its makers' remote switch does. */
  readonly mods?: boolean;
  /** The user's `settings.json`. */
  readonly settings?: object;
  /** Variables to add or replace. `undefined` removes one. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** The Claude Code executable for Tandem to run. The scratch `PATH` is unlikely to have one. */
  readonly claude?: string;
}

export interface ScratchHome {
  /** Holds all the other folders. */
  readonly root: string;
  /** `HOME`. Tandem keeps its state in `.tandem` here. */
  readonly home: string;
  /** `CLAUDE_CONFIG_DIR`. */
  readonly configDir: string;
  /** The working folder, empty at first. */
  readonly cwd: string;
  /** A whole environment. Nothing in it is inherited. */
  readonly env: Readonly<Record<string, string>>;
  /** Kills every process that still runs with this `HOME`, and deletes `root`. */
  remove(): Promise<void>;
}

const MADE_UP_KEY = 'sk-ant-made-up-for-the-scripted-model';

/** Claude Code remembers an approved key by this many of its last characters. */
const KEY_FINGERPRINT_LENGTH = 20;

/** Longer than any test, as a login that expires would have to be renewed online. */
const LOGIN_LIFE_MS = 24 * 60 * 60_000;

/** Only a parent is told of a process's exit, so others have to look. */
const POLL_MS = 10;

/** Makes a throwaway home in which the real Claude Code starts signed in and talks only to the scripted model. */
export function createScratchHome(options: ScratchHomeOptions): ScratchHome {
  const { modelUrl, folder = 'project', settings } = options;
  const { trusted = true, onboarded = true, subscription = false, mods = true } = options;
  // Claude Code files trust under the real path, and on macOS the temporary folder is behind a link.
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'tandem-')));
  const home = join(root, 'home');
  const configDir = join(home, '.claude');
  const temporary = join(root, 'tmp');
  const cwd = join(root, folder);
  for (const directory of [configDir, temporary, cwd]) mkdirSync(directory, { recursive: true });

  if (settings) writeFileSync(join(configDir, 'settings.json'), JSON.stringify(settings));
  if (subscription) writeFileSync(join(configDir, '.credentials.json'), JSON.stringify(madeUpSubscription()));
  const state = {
    ...(onboarded && {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [MADE_UP_KEY.slice(-KEY_FINGERPRINT_LENGTH)], rejected: [] },
      projects: { [cwd]: { hasTrustDialogAccepted: trusted } },
    }),
    ...(!mods && { cachedGrowthBookFeatures: { tengu_plugin_hooks_modules: false } }),
  };
  if (onboarded || !mods) writeFileSync(join(configDir, '.claude.json'), JSON.stringify(state));

  const env = withoutUnset({
    PATH: [dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter),
    HOME: home,
    TMPDIR: temporary,
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    CLAUDE_CONFIG_DIR: configDir,
    CLAUDE_CODE_TMPDIR: temporary,
    CLAUDE_CODE_EXECUTABLE: options.claude,
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: subscription ? undefined : MADE_UP_KEY,
    DISABLE_AUTOUPDATER: '1',
    // Its last try is over SSH, which no proxy would stop.
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
    // With this set, Claude Code does not read the saved switch that turns mods off.
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: mods ? '1' : undefined,
    // Claude Code tries outside hosts even so, and the scripted model refuses to connect it.
    HTTPS_PROXY: modelUrl,
    NO_PROXY: '127.0.0.1,localhost',
    ...options.env,
  });
  const remove = async (): Promise<void> => {
    await endProcessesOf(home);
    // A process that is dying no longer shows its environment, and can still finish a write.
    await rm(root, { recursive: true, force: true, maxRetries: 5 });
  };
  return { root, home, configDir, cwd, env, remove };
}

function madeUpSubscription(): object {
  const tokens = { accessToken: MADE_UP_KEY, refreshToken: MADE_UP_KEY, expiresAt: Date.now() + LOGIN_LIFE_MS };
  return { claudeAiOauth: { ...tokens, scopes: ['user:inference', 'user:profile'], subscriptionType: 'max' } };
}

/** A session's host and its Claude outlive the command that started them by a moment, and still write files. */
async function endProcessesOf(home: string): Promise<void> {
  const living = (): number[] => processesWith(`HOME=${home}`).filter((pid) => pid !== process.pid);
  // Repeats, because a process can start a child between the listing and the signal.
  for (let pids = living(); pids.length > 0; pids = living()) {
    for (const pid of pids) signalProcess(pid, 'SIGKILL');
    await sleep(POLL_MS);
  }
}

function withoutUnset(env: Record<string, string | undefined>): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined));
}
