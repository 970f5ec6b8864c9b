import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { isExecutable } from '../../src/claude/install/locate.ts';
import { shellQuote } from '../../src/lib/text.ts';
import type { Frame } from '../support/acp-schema.ts';
import { PROJECT_ROOT, type Scene, TANDEM, until } from '../support/index.ts';

/** What a person does in a client. The story checks what came of it at the model and on the disk. */
export interface Driver {
  send(prompt: string): Promise<void>;
  /** Waits until the client shows this. */
  sees(shown: string): Promise<unknown>;
  /** Answers the open question. Unset where the snippet has Claude ask in text. */
  pick?(label: string): Promise<void>;
  allow(): Promise<void>;
  refuse(): Promise<void>;
  /** What the client offers on an open card to end the turn. */
  cancelCard(): Promise<void>;
  /** Stops a turn that has no card. */
  stop(): Promise<void>;
  /** Ends the agent, and has a new one load the session. */
  reload(): Promise<void>;
  /** Checks what is peculiar to this client, once the story is over. */
  inspect?(): Promise<void>;
}

export interface RealClient {
  name: string;
  /** What is not installed. */
  missing: string[];
  /** It cannot tell a dialog's options apart. */
  hasOneButtonPerKind?: boolean;
  start(stage: Stage): Promise<Driver>;
}

/** Finds programs and plugins, and notes those that are not there. */
export class Search {
  readonly missing: string[] = [];

  program(name: string) {
    const paths = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name));
    return this.#found(paths.find(isExecutable), `${name} on PATH`);
  }

  /** A folder in `TANDEM_CLIENT_PLUGINS`, which lists the folders that plugins are installed in. */
  plugin(holding: string) {
    const homes = (process.env.TANDEM_CLIENT_PLUGINS ?? '').split(delimiter).filter((home) => existsSync(home));
    const plugins = homes.flatMap((home) => readdirSync(home).map((name) => join(home, name)));
    const plugin = plugins.findLast((folder) => existsSync(join(folder, holding)));
    return this.#found(plugin, `a plugin with ${holding} in TANDEM_CLIENT_PLUGINS`);
  }

  #found(path: string | undefined, what: string) {
    if (!path) this.missing.push(what);
    return path ?? '';
  }
}

/** The first code block under a heading of the guide, as a user would copy it. */
export function snippet(heading: string) {
  const guide = readFileSync(join(PROJECT_ROOT, 'docs/guide/editors.md'), 'utf8');
  const section = guide.split(/^## /m).find((text) => text.startsWith(heading));
  const code = /^```\w+\n([\s\S]*?)^```/m.exec(section ?? '')?.[1];
  if (!code) throw new Error(`The guide has no snippet under "${heading}"`);
  return code;
}

/** A scene with `tandem` on its `PATH`, which keeps a copy of all that it tells the client. */
export class Stage {
  readonly env: Record<string, string>;
  readonly #wire: string;

  constructor(readonly world: Scene) {
    const bin = join(world.home.root, 'bin');
    this.#wire = join(world.home.root, 'wire.jsonl');
    this.env = { ...world.home.env, PATH: `${bin}${delimiter}${world.home.env.PATH}` };
    const [node, tandem, wire] = [process.execPath, TANDEM, this.#wire].map(shellQuote);
    mkdirSync(bin);
    writeFileSync(this.#wire, '');
    writeFileSync(join(bin, 'tandem'), `#!/bin/bash\nexec ${node} ${tandem} "$@" > >(tee -a ${wire})\n`, {
      mode: 0o755,
    });
  }

  /** Writes a file in the scratch home, and gives its path. */
  write(name: string, content: string) {
    const path = join(this.world.home.home, name);
    this.world.write(path, content);
    return path;
  }

  frames(): Frame[] {
    const lines = readFileSync(this.#wire, 'utf8').split('\n');
    // Paseo also runs `tandem --version`.
    return lines.slice(0, -1).flatMap((line) => (line.startsWith('{') ? JSON.parse(line) : []));
  }

  cards() {
    return this.frames().filter(({ method }) => method === 'session/request_permission');
  }

  /** How each prompt has ended. */
  stopReasons() {
    return this.frames().flatMap(({ result }) => (result as { stopReason?: string } | undefined)?.stopReason ?? []);
  }

  /** The session that Claude last wrote in. */
  sessionId() {
    const chunk = this.frames().findLast((frame) => JSON.stringify(frame).includes('agent_message_chunk'));
    return String(chunk?.params?.sessionId);
  }

  /** Does something, and waits until the agent has opened a session for it. */
  async opening(action: () => unknown) {
    const opened = () => this.frames().filter(({ result }) => (result as { modes?: object } | undefined)?.modes).length;
    const before = opened();
    await action();
    await until(() => opened() > before, 'the client to open a session');
  }
}
