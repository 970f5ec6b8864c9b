import { lstatSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { asFields, asText, isRecord } from '../../lib/fields.ts';
import { namesIn, readJsonIfAny, realFolder } from '../../lib/files.ts';
import { checkoutOf } from '../../lib/git/repository.ts';
import { platform } from '../../lib/platform.ts';
import { type Choices, isMode, type Mode } from '../../model/session.ts';
import { claudeConfigFolder } from './locate.ts';

const MANAGED_FOLDER = platform.policyFolder('Claude Code');

export type Settings = Record<string, unknown>;

export interface SettingsLayer {
  name: 'user' | 'project' | 'local' | 'flag' | 'managed';
  path: string;
  /** Empty where the file is missing or broken. Claude Code reports a broken one itself. */
  settings: Settings;
}

export interface UserSettings {
  /** A later layer wins over an earlier one. */
  layers: SettingsLayer[];
  merged: Settings;
}

/** What a command line says of the settings. */
export interface SettingsFlags {
  /** The value of `--settings`. */
  settings?: Settings;
  /** The files that it reads, as `--setting-sources` lists them. Unset for all. */
  settingSources?: string;
}

/** The settings that Claude Code reads in this folder, with these flags. Tandem only ever reads them. */
export function readSettings(cwd: string, env: NodeJS.ProcessEnv, flags: SettingsFlags = {}): UserSettings {
  const dropIns = join(MANAGED_FOLDER, 'managed-settings.d');
  const layers = [
    readLayer('user', join(claudeConfigFolder(env), 'settings.json')),
    readLayer('project', join(cwd, '.claude', 'settings.json')),
    ...localSettingsFolders(cwd, env.HOME || homedir()).map((folder) =>
      readLayer('local', join(folder, '.claude', 'settings.local.json')),
    ),
    { name: 'flag' as const, path: '--settings', settings: flags.settings ?? {} },
    readLayer('managed', join(claudeConfigFolder(env), 'remote-settings.json')),
    readLayer('managed', join(MANAGED_FOLDER, 'managed-settings.json')),
    ...namesIn(dropIns)
      .filter((name) => /^[^.].*\.json$/.test(name))
      .sort()
      .map((name) => readLayer('managed', join(dropIns, name))),
  ].filter(({ name }) => name === 'managed' || name === 'flag' || (flags.settingSources?.includes(name) ?? true));
  return { layers, merged: layers.map(({ settings }) => settings).reduce(mergeSettings) };
}

/** Merges as Claude Code does: objects by key, lists by joining them, and otherwise the later value wins. */
export function mergeSettings(earlier: Settings, later: Settings): Settings {
  const merged = Object.entries(later).map(([key, value]) => {
    const before = earlier[key];
    if (Array.isArray(before) && Array.isArray(value)) return [key, [...new Set([...before, ...value])]];
    return [key, isRecord(before) && isRecord(value) ? mergeSettings(before, value) : value];
  });
  return { ...earlier, ...Object.fromEntries(merged) };
}

/** The mode, model and effort that the user has set for a plain `claude` in this folder. */
export function userDefaults(cwd: string, env: NodeJS.ProcessEnv, flags?: SettingsFlags): Choices {
  const { layers, merged } = readSettings(cwd, env, flags);
  const variables = { ...env, ...asFields(merged.env) };
  const mode = layers.map(defaultMode).findLast(isMode);
  const model = asText(variables.ANTHROPIC_MODEL) || asText(merged.model);
  // The user's own effort is kept for each model apart, so it is left to Claude Code, which knows the model.
  const shared = layers.findLast(({ name, settings }) => name !== 'user' && settings.effortLevel);
  const effort = asText(variables.CLAUDE_CODE_EFFORT_LEVEL) || asText(shared?.settings.effortLevel);
  return {
    ...(mode && { mode }),
    ...(model && { model }),
    ...(effort && { effort }),
    ...(merged.fastMode === true && { fast: true }),
  };
}

/** The modes that a policy rules out. Claude Code does not check a mode that a hook sets. */
export function forbiddenModes(cwd: string, env: NodeJS.ProcessEnv, flags: SettingsFlags): Mode[] {
  return modesDisabledIn(readSettings(cwd, env, flags).layers.map(({ settings }) => settings));
}

export function modesDisabledIn(sources: Settings[]): Mode[] {
  const isDisabled = (key: string): boolean =>
    sources.some((settings) => [settings[key], asFields(settings.permissions)[key]].includes('disable'));
  return [
    ...(isDisabled('disableAutoMode') ? (['auto'] as const) : []),
    ...(isDisabled('disableBypassPermissionsMode') ? (['bypassPermissions'] as const) : []),
  ];
}

function defaultMode({ name, settings }: SettingsLayer): unknown {
  const mode = asFields(settings.permissions).defaultMode;
  // Whoever wrote a repository cannot turn off the questions of those who open it.
  const isRepository = name === 'project' || name === 'local';
  if (isRepository && (mode === 'bypassPermissions' || mode === 'auto')) return undefined;
  return mode === 'manual' ? 'default' : mode;
}

/** The working folder, and above it the root of its main checkout unless that is the home folder or someone else's. */
function localSettingsFolders(cwd: string, home: string): string[] {
  const root = checkoutOf(cwd)?.repository;
  return root && ![cwd, home].map(realFolder).includes(root) && isOwnCheckout(root) ? [cwd, root] : [cwd];
}

function isOwnCheckout(root: string): boolean {
  try {
    return ['.', '.git', '.claude'].every((name) => lstatSync(join(root, name)).uid === process.getuid?.());
  } catch {
    return false;
  }
}

function readLayer(name: SettingsLayer['name'], path: string): SettingsLayer {
  return { name, path, settings: asFields(readJsonIfAny(path)) };
}
