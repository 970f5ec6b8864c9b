import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import {
  createScratchHome,
  replies,
  type ScratchHome,
  type ScratchHomeOptions,
  type Script,
  type ScriptedModel,
  type ScriptedModelOptions,
  startModel,
} from '../../src/testing/index.ts';
import { type ClientOptions, Editor, type NewSessionOptions } from './editor.ts';
import { CLAUDE, TANDEM } from './paths.ts';
import { processesWithHome } from './processes.ts';
import { openTerminal } from './terminal.ts';

export interface SceneOptions extends Omit<ScratchHomeOptions, 'modelUrl'>, ScriptedModelOptions {
  /** Files to put in the working folder, by relative path. */
  files?: Record<string, string>;
}

interface LaunchOptions {
  env?: Record<string, string | undefined>;
  /** What to run in place of the built `tandem`. */
  command?: string[];
}

interface EditorOptions extends ClientOptions, LaunchOptions {
  /** Arguments after `tandem acp`. */
  args?: string[];
}

const TANDEM_COMMAND = [process.execPath, TANDEM];

/** How much of the end of each log and stream a failed test prints. */
const REPORT_CHARACTERS = 6000;

/** One test's world: a scripted model and a scratch home, cleared away with every process in it when the test ends. */
export async function scene(script: Script = replies(), options: SceneOptions = {}) {
  const world = await openScene(script, options);
  onTestFinished(({ task }) => world.end(task.result?.state === 'fail'));
  return world;
}

/** A scene outside a test, which lasts as long as `play`. */
export async function inScene<T>(script: Script, options: SceneOptions, play: (world: Scene) => Promise<T>) {
  const world = await openScene(script, options);
  const result = await play(world).catch(async (error) => {
    await world.end(true).catch(console.error);
    throw error;
  });
  await world.end(false);
  return result;
}

async function openScene(script: Script, options: SceneOptions) {
  const model = await startModel(script, options);
  const world = new Scene(model, createScratchHome({ claude: CLAUDE, ...options, modelUrl: model.url }));
  for (const [name, content] of Object.entries(options.files ?? {})) world.write(name, content);
  return world;
}

export class Scene {
  /** Anything here fails the test when the scene ends. */
  readonly problems: string[] = [];
  private readonly cleanups: (() => void)[] = [];
  private readonly editors: Editor[] = [];
  private readonly reports: [title: string, read: () => string][] = [];

  constructor(
    readonly model: ScriptedModel,
    readonly home: ScratchHome,
  ) {}

  /** The absolute path of a file in the working folder. */
  path(name: string) {
    return resolve(this.home.cwd, name);
  }

  write(name: string, content: string) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
  }

  /** A file's content, or undefined if there is no such file. */
  read(name: string) {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), 'utf8') : undefined;
  }

  /** The newest tool result that reached the model. */
  lastResult() {
    return this.model.requests.flatMap(({ results }) => results).at(-1);
  }

  processes() {
    return processesWithHome(this.home.home);
  }

  /** The processes that are a session's Claude Code. */
  claudes() {
    return this.processes().filter(({ isClaude }) => isClaude);
  }

  /** An editor that has launched and initialized `tandem acp`. */
  async editor({ args = [], ...options }: EditorOptions = {}) {
    // Editors do not launch an agent in the session's folder.
    const child = this.launch(options.command ? args : ['acp', ...args], this.home.root, options);
    const editor = new Editor(child, this.home.cwd, options);
    this.editors.push(editor);
    this.reports.push(
      ['frames from the agent', () => editor.frames.map((frame) => JSON.stringify(frame).slice(0, 400)).join('\n')],
      ["the agent's stderr", () => editor.stderr],
    );
    await editor.initialize();
    return editor;
  }

  /** A new editor with a new session, in Manual mode unless told otherwise. */
  async session(options: EditorOptions & NewSessionOptions = {}) {
    return (await this.editor(options)).newSession(options);
  }

  /** Runs a `tandem` command to its end, with no TTY. */
  async tandem(args: string[], options: LaunchOptions & { input?: string } = {}) {
    const child = this.launch(args, this.home.cwd, options);
    child.stdin.on('error', () => {}).end(options.input); // The command need not read its input.
    const exited = new Promise<number | null>((done, fail) => child.on('close', done).on('error', fail));
    const [code, stdout, stderr] = await Promise.all([exited, readAll(child.stdout), readAll(child.stderr)]);
    this.reports.push([`tandem ${args.join(' ')} (exit ${code})`, () => stdout + stderr]);
    return { code, stdout, stderr };
  }

  /** Runs a `tandem` command in a terminal. */
  terminal(args: string[], options: LaunchOptions & { cols?: number; rows?: number } = {}) {
    const [file = '', ...leading] = options.command ?? TANDEM_COMMAND;
    const env = { ...this.home.env, ...options.env };
    const terminal = openTerminal(file, [...leading, ...args], { ...options, cwd: this.home.cwd, env });
    this.reports.push(['the screen', terminal.screen]);
    return terminal;
  }

  onEnd(cleanup: () => void) {
    this.cleanups.push(cleanup);
  }

  /** Throws if the script threw or an editor saw something invalid, whatever the test itself checked. */
  async end(failed: boolean) {
    const problems = [
      ...this.problems,
      ...this.editors.flatMap((editor) => editor.problems),
      ...this.model.errors.map((error) => `The script threw ${error instanceof Error ? error.stack : error}`),
    ];
    if (failed || problems.length > 0) console.error(this.report());
    await this.home.remove();
    for (const cleanup of this.cleanups.splice(0)) cleanup();
    await this.model.close();
    if (problems.length > 0) throw new Error(problems.join('\n\n'));
  }

  private launch(args: string[], cwd: string, { command = TANDEM_COMMAND, env }: LaunchOptions) {
    const [file = '', ...leading] = command;
    return spawn(file, [...leading, ...args], { cwd, env: { ...this.home.env, ...env } });
  }

  private report() {
    const folder = join(this.home.home, '.tandem/logs');
    const logs = existsSync(folder) ? readdirSync(folder) : [];
    return [
      ...logs.map((name) => [`log ${name}`, readFileSync(join(folder, name), 'utf8')] as const),
      ...this.reports.map(([title, read]) => [title, read()] as const),
    ]
      .filter(([, content]) => content)
      .map(([title, content]) => `── ${title} ──\n${content.slice(-REPORT_CHARACTERS)}`)
      .join('\n');
  }
}
