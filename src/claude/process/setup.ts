// What a session was given, in the form that is stored, and the way back from that to a start of Claude.

import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { asFields } from '../../lib/fields.ts';
import { parseJsonIfAny } from '../../lib/files.ts';
import type { SessionSpec } from '../../model/session.ts';
import { RESUME_FLAGS } from './arguments.ts';
import { type Flag, parseInvocation, withoutStrayPrompts } from './invocation.ts';

/** Something that was given and is not stored, as it may hold a secret. */
export interface LeftOut {
  /** The flag or the field of the spec by which it can be given again. */
  from: string;
  what: string;
  /** Without it Claude could do more than it was allowed. */
  isGuard?: boolean;
}

export interface Setup
  extends Pick<
    SessionSpec,
    'claudeArgs' | 'additionalDirectories' | 'grantedFolders' | 'systemPrompt' | 'allowedTools' | 'disallowedTools'
  > {
  leftOut: LeftOut[];
}

/** Flags that hold for one start, or are stored as choices. */
const NOT_KEPT = [
  ...RESUME_FLAGS,
  ...['--session-id', '--name', '--worktree', '--file', '--allow-account-switch'],
  ...['--permission-mode', '--dangerously-skip-permissions', '--model', '--effort'],
];
const TAKES_PATHS = /^--(add-dir|plugin-dir|mcp-config|settings|[\w-]+-file)$/;
const RULE_FLAGS = ['--allowedTools', '--disallowedTools', '--tools'];
/** Another value of these could lift a limit. */
const LIMITING_FLAGS = ['--settings', '--tools', '--setting-sources', '--agent', '--max-budget-usd', '--max-turns'];
const RULE_SETTINGS = ['permissions', 'sandbox'];
const SECRET =
  /"(env|headers)":\{"|(token|key|secret|password)[\w-]*\\?["']?(\s*[=:]\s*|",")\S{6}|bearer\s|:\/\/[^/\s"]*@|:\/\/[^\s"]*\?|\b(sk|gh\w|xox\w)[-_][\w-]{10}/i;

/** A session is resumed from other folders, in which a relative path would mean another file. */
export function withAbsolutePaths(args: string[], cwd: string): string[] {
  const { flags, operands } = parseInvocation(args);
  const absolute = (value: string): string => (value === '' || isInline(value) ? value : resolve(cwd, value));
  const hasPaths = ({ name, values }: Flag): boolean => TAKES_PATHS.test(name) && values.length > 0;
  const words = flags.flatMap((flag) => (hasPaths(flag) ? wordsOf(flag.name, flag.values.map(absolute)) : flag.words));
  return operands.length > 0 ? [...words, '--', ...operands] : words;
}

/** All of a spec that later starts need, less any secret and any variable's value. */
export function setupOf(spec: SessionSpec): Setup {
  const {
    additionalDirectories,
    grantedFolders,
    systemPrompt,
    allowedTools,
    disallowedTools,
    mcpServers = {},
    env = {},
  } = spec;
  const flags = parseInvocation(withoutStrayPrompts(spec.claudeArgs)).flags.filter(
    ({ name }) => !NOT_KEPT.includes(name),
  );
  const kept = flags.map(storable);
  const leftOut = [
    ...kept.flatMap((flag) => flag.leftOut),
    ...Object.keys(mcpServers).map((name) => ({ from: 'mcpServers', what: `the editor's MCP server "${name}"` })),
    ...Object.keys(env).map((name) => ({ from: 'env', what: `the editor's variable ${name}` })),
  ];
  const claudeArgs = kept.flatMap(({ words }) => words);
  return { claudeArgs, additionalDirectories, grantedFolders, systemPrompt, allowedTools, disallowedTools, leftOut };
}

/** The spec of a session that goes on: what it had holds, unless `given` has another in its place. */
export function goOnWith(had: Setup, given: SessionSpec): { spec: SessionSpec; leftOut: LeftOut[] } {
  const { flags, operands } = parseInvocation(given.claudeArgs);
  const old = parseInvocation(had.claudeArgs).flags;
  const isSame = (flag: Flag): boolean => old.some(({ words }) => isDeepStrictEqual(words, storable(flag).words));
  const liftsLimit = (flag: Flag): boolean =>
    LIMITING_FLAGS.includes(flag.name) && old.some(({ name }) => name === flag.name) && !isSame(flag);
  const taken = flags.filter((flag) => !(given.hasStandingArgs && liftsLimit(flag)));
  const isReplaced = ({ name, words }: Flag): boolean =>
    taken.some((flag) =>
      given.hasStandingArgs && name === '--disallowedTools' ? isDeepStrictEqual(flag.words, words) : flag.name === name,
    );
  const words = [...old.filter((flag) => !isReplaced(flag)), ...taken].flatMap((flag) => flag.words);
  const spec: SessionSpec = {
    ...given,
    claudeArgs: operands.length > 0 ? [...words, '--', ...operands] : words,
    additionalDirectories: given.additionalDirectories?.length
      ? given.additionalDirectories
      : had.additionalDirectories,
    grantedFolders: had.grantedFolders,
    systemPrompt: given.systemPrompt ?? had.systemPrompt,
    allowedTools: given.allowedTools ?? had.allowedTools,
    disallowedTools: given.disallowedTools ?? had.disallowedTools,
  };
  const givenAgain = [...taken.map(({ name }) => name), given.mcpServers && 'mcpServers', given.env && 'env'];
  return { spec, leftOut: had.leftOut.filter(({ from }) => !givenAgain.includes(from)) };
}

function storable({ name, values, words }: Flag): { words: string[]; leftOut: LeftOut[] } {
  const leftOut: LeftOut[] = [];
  const without = (fields: unknown, kind: string, isKept: (key: string) => boolean = () => false): object =>
    Object.fromEntries(
      Object.entries(asFields(fields)).filter(([key, value]) => {
        if (isKept(key) || !SECRET.test(JSON.stringify({ [key]: value }))) return true;
        const what = key === 'env' ? Object.keys(asFields(value)).join(', ') : `${kind}"${key}"`;
        leftOut.push({ from: name, what: `${what} of ${name}`, isGuard: name === '--settings' && key === 'hooks' });
        return false;
      }),
    );
  const stored = (value: string): string => {
    const json = isInline(value) && asFields(parseJsonIfAny(value));
    if (!json) return value;
    if (name === '--settings') return JSON.stringify(without(json, '', (key) => RULE_SETTINGS.includes(key)));
    return JSON.stringify({ mcpServers: without(json.mcpServers, 'the server ') });
  };
  if (name === '--settings' || name === '--mcp-config') return { words: wordsOf(name, values.map(stored)), leftOut };
  if (RULE_FLAGS.includes(name) || !SECRET.test(values.join(' '))) return { words, leftOut };
  return { words: [], leftOut: [{ from: name, what: name, isGuard: name === '--agents' }] };
}

function wordsOf(name: string, values: string[]): string[] {
  return values.map((value) => `${name}=${value}`);
}

function isInline(value: string): boolean {
  return value.trimStart().startsWith('{');
}
