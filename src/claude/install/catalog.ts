import { spawn } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import * as z from 'zod/mini';
import { messageOf, TandemError } from '../../lib/errors.ts';
import { asFields, asFieldsList, asText, asTexts, type Fields } from '../../lib/fields.ts';
import {
  makePrivateFolder,
  parseJsonIfAny,
  readJsonIfAny,
  realFolder,
  statePath,
  writePrivateFile,
} from '../../lib/files.ts';
import { log } from '../../lib/log.ts';
import { loginEnvironment } from '../../lib/processes.ts';
import { pending } from '../../lib/waiting.ts';
import { QUERY_TIMEOUT_MS } from '../timing.ts';
import { claudeConfigFolder, locateClaude } from './locate.ts';
import { isOffered, TERMINAL_COMMANDS } from './slash-commands.ts';
import { isTrusted } from './trust.ts';

const CACHE_FORMAT = 1;

const catalogSchema = z.object({
  /** `empty` lacks the project's own commands: load it again once the folder is trusted. */
  askedIn: z.enum(['project', 'empty']),
  commands: z.array(z.object({ name: z.string(), description: z.string(), argumentHint: z.string() })),
  models: z.array(
    z.object({
      /** What `--model` takes. The first model is `default`. */
      value: z.string(),
      /** The API's name for it, which Claude's status line reports. */
      resolvedModel: z.string(),
      name: z.string(),
      description: z.string(),
      effortLevels: z.array(z.string()),
      canBeFast: z.optional(z.boolean()),
    }),
  ),
});

/** What the installed Claude Code offers in a folder. */
export type Catalog = z.infer<typeof catalogSchema>;
export type CatalogCommand = Catalog['commands'][number];
export type CatalogModel = Catalog['models'][number];

/** Which Claude Code to ask. */
export interface Installation {
  /** As given with `--claude`. */
  claudePath?: string;
  env?: NodeJS.ProcessEnv;
}

export interface CatalogOptions extends Installation {
  cwd: string;
  /** The user has trusted the folder, whether or not Claude Code has noted it yet. */
  trusted?: boolean;
}

/** Listed, but there for Anthropic's own programs to call, or only of use to someone who sees the terminal. */
const UNOFFERED_COMMANDS = /^(workflow-launch-exec|auto-mode-setup|focus)$/;

/** Questions that Claude Code has yet to answer, by their cache file. */
const underWay = new Map<string, Promise<Catalog>>();

/** A run that calls no model, starts no MCP server unasked, runs no hook and leaves no conversation. */
const QUERY_ARGUMENTS = [
  ...['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'],
  ...['--no-session-persistence', '--strict-mcp-config', '--settings', '{"disableAllHooks":true}'],
];

export interface Query {
  claudePath: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  args: string[];
}

/** The last catalog for this folder, or else the one from an empty folder. Show it, and refresh with `loadCatalog`. */
export function cachedCatalog(options: CatalogOptions): Catalog | undefined {
  return readCache(cachePath(options, trustedProject(options))) ?? readCache(cachePath(options, undefined));
}

/** Asks the installed Claude Code, and caches the answer. */
export function loadCatalog(options: CatalogOptions): Promise<Catalog> {
  // This kind of run skips the trust dialog, and a project's settings can name commands to run.
  return askOnce(options, trustedProject(options));
}

/** The catalog of an empty folder, from the cache if it is there. It can be asked for before any folder is known. */
export async function generalCatalog(options: Installation): Promise<Catalog> {
  return readCache(cachePath(options, undefined)) ?? askOnce(options, undefined);
}

function askOnce(options: Installation, project: string | undefined): Promise<Catalog> {
  const key = cachePath(options, project);
  const answer = underWay.get(key) ?? ask(options, project).finally(() => underWay.delete(key));
  underWay.set(key, answer);
  return answer;
}

async function ask(options: Installation, project: string | undefined): Promise<Catalog> {
  const { env = process.env } = options;
  const cwd = project ?? statePath('catalog', 'empty');
  if (!project) makePrivateFolder(cwd);
  const args = project ? [] : ['--setting-sources', 'user'];
  const answer = await queryClaude({ claudePath: locateClaude(options.claudePath, env), cwd, env, args });
  const catalog: Catalog = {
    askedIn: project ? 'project' : 'empty',
    commands: commandsIn(answer),
    models: modelsIn(answer),
  };
  try {
    writePrivateFile(cachePath(options, project), JSON.stringify({ version: CACHE_FORMAT, ...catalog }));
  } catch (error) {
    log.error('could not cache the catalog', error);
  }
  return catalog;
}

function commandsIn({ commands }: Fields): CatalogCommand[] {
  const listed = asFieldsList(commands)
    .filter(({ name, builtin }) => asText(name) && !(builtin && isWithheld(asText(name))))
    .map(({ name, description, argumentHint }) => ({
      name: asText(name),
      description: asText(description),
      argumentHint: asText(argumentHint),
    }))
    .filter(({ description }) => !description.startsWith('(removed)'));
  const unlisted = TERMINAL_COMMANDS.filter(({ name }) => !listed.some((command) => command.name === name));
  return [...listed, ...unlisted.map((command) => ({ ...command, argumentHint: '' }))];
}

function isWithheld(builtIn: string): boolean {
  return !isOffered(builtIn) || UNOFFERED_COMMANDS.test(builtIn);
}

function modelsIn({ models }: Fields): CatalogModel[] {
  return asFieldsList(models)
    .filter(({ value }) => asText(value))
    .map(({ value, resolvedModel, displayName, description, supportedEffortLevels, supportsFastMode }) => ({
      value: asText(value),
      resolvedModel: asText(resolvedModel) || asText(value),
      name: asText(displayName) || asText(value),
      description: asText(description),
      effortLevels: asTexts(supportedEffortLevels),
      canBeFast: supportsFastMode === true,
    }));
}

function trustedProject({ cwd, trusted, env }: CatalogOptions): string | undefined {
  return trusted || isTrusted(cwd, env) ? realFolder(cwd) : undefined;
}

function readCache(path: string): Catalog | undefined {
  const content = asFields(readJsonIfAny(path));
  return content.version === CACHE_FORMAT ? catalogSchema.safeParse(content).data : undefined;
}

function cachePath({ claudePath, env }: Installation, project: string | undefined): string {
  const key = JSON.stringify([claudePath, claudeConfigFolder(env), project]);
  return statePath('catalog', `${createHash('sha256').update(key).digest('hex').slice(0, 32)}.json`);
}

/** What Claude Code says of itself when a program connects. */
async function queryClaude({ claudePath, cwd, env, args }: Query): Promise<Fields> {
  // This Claude exits at the end of its input, and so also if this process is killed.
  const child = spawn(claudePath, [...QUERY_ARGUMENTS, ...args], {
    cwd,
    env: loginEnvironment(env),
    timeout: QUERY_TIMEOUT_MS,
    killSignal: 'SIGKILL',
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  child.stdin.on('error', () => undefined);
  const ended = new Promise<string>((resolve) =>
    child.on('error', (error) => resolve(messageOf(error))).on('close', () => resolve('it gave no answer')),
  );
  const answer = pending<Fields>();
  createInterface({ input: child.stdout }).on('line', (line) => {
    const { type, response } = asFields(parseJsonIfAny(line));
    if (type !== 'control_response') return;
    if (asFields(response).subtype === 'success') answer.resolve(asFields(asFields(response).response));
    else child.stdin.end();
  });
  const request = { type: 'control_request', request_id: randomUUID(), request: { subtype: 'initialize' } };
  child.stdin.write(`${JSON.stringify(request)}\n`);
  const outcome = await Promise.race([answer.promise, ended]);
  child.stdin.end();
  if (typeof outcome !== 'string') return outcome;
  throw new TandemError(
    'claude-failed',
    `Cannot list Claude Code's models and commands: ${outcome}. Run "tandem doctor".`,
  );
}
