import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { ClientCapabilities, InitializeResponse, NewSessionResponse } from '@agentclientprotocol/sdk';
import { type Frame, legacyProblemWith, problemWith } from './acp-schema.ts';
import { Card } from './card.ts';
import { Session } from './session.ts';

/** What each kind of editor says it can do. Only `zed` has forms. */
const PROFILES = {
  bare: {},
  zed: {
    elicitation: { form: {} },
    auth: { terminal: true },
    session: { notices: {}, compaction: {}, configOptions: { boolean: {} } },
    _meta: { terminal_output: true },
  },
  '0.4.5': { fs: { readTextFile: false, writeTextFile: false }, terminal: false },
} satisfies Record<string, ClientCapabilities>;

export interface ClientOptions {
  profile?: keyof typeof PROFILES;
  /** Added to the profile's. */
  capabilities?: ClientCapabilities;
  /** Gets each card as it arrives. Without it cards wait for the test. */
  onCard?: (card: Card) => unknown;
}

export interface NewSessionOptions {
  cwd?: string;
  mcpServers?: object[];
  _meta?: object;
  /** The mode to set. `null` leaves the session in the one that it starts in. */
  mode?: string | null;
}

export class RpcError extends Error {
  readonly code: number;
  readonly data: unknown;

  constructor(error: NonNullable<Frame['error']>) {
    super(error.message);
    this.code = error.code;
    this.data = error.data;
  }
}

/** A raw ACP client. It uses no SDK, so it sees the wire as it is, and it holds every frame to the schema. */
export class Editor {
  /** Everything the agent sent, in order, each with its `performance.now()`. */
  readonly frames: (Frame & { at: number })[] = [];
  readonly cards: Card[] = [];
  /** Invalid frames and errors in `onCard`. Any of them fails the test. */
  readonly problems: string[] = [];
  readonly exited: Promise<number | null>;
  /** The response to `initialize`. */
  agent!: InitializeResponse;
  stderr = '';
  lastRequestId = 0;

  private readonly capabilities: ClientCapabilities;
  private readonly pending = new Map<Frame['id'], { method: string; settle(response: Frame): void }>();
  private readonly cardsByRequest = new Map<unknown, Card>();

  constructor(
    readonly child: ChildProcessWithoutNullStreams,
    private readonly cwd: string,
    private readonly options: ClientOptions,
  ) {
    this.capabilities = { ...PROFILES[options.profile ?? 'bare'], ...options.capabilities };
    createInterface({ input: child.stdout }).on('line', (line) => this.receive(line));
    child.stderr.setEncoding('utf8').on('data', (chunk) => {
      this.stderr += chunk;
    });
    child.stdin.on('error', () => {}); // A dead agent is reported by the requests that it leaves unanswered.
    this.exited = new Promise((resolve) => child.on('close', resolve));
  }

  async initialize() {
    this.agent = await this.request('initialize', {
      protocolVersion: 1,
      clientCapabilities: this.capabilities,
      ...(this.options.profile === '0.4.5' ? {} : { clientInfo: { name: 'test-editor', version: '1.0.0' } }),
    });
  }

  async newSession({ cwd = this.cwd, mcpServers = [], _meta, mode = 'default' }: NewSessionOptions = {}) {
    const created = await this.request<NewSessionResponse>('session/new', { cwd, mcpServers, _meta });
    const session = new Session(this, created.sessionId, created);
    if (mode) await session.setMode(mode);
    return session;
  }

  async loadSession(sessionId: string, { cwd = this.cwd, mcpServers = [] }: NewSessionOptions = {}) {
    return new Session(this, sessionId, await this.request('session/load', { sessionId, cwd, mcpServers }));
  }

  /** Rejects with an `RpcError` if the agent responds with an error. */
  request<Result = Record<string, unknown>>(method: string, params: Frame['params'] = {}) {
    const id = ++this.lastRequestId;
    const response = new Promise<Result>((resolve, reject) => {
      const settle = ({ result, error }: Frame) => (error ? reject(new RpcError(error)) : resolve(result as Result));
      this.pending.set(id, { method, settle });
      this.exited.then((code) => reject(new Error(`The agent exited (${code}) during ${method}: ${this.stderr}`)));
    });
    response.catch(() => {}); // A test may end with a prompt still open.
    this.send({ id, method, params });
    return response;
  }

  notify(method: string, params: Frame['params']) {
    this.send({ method, params });
  }

  /** Closes the agent's stdin, as an editor does when it quits, and gives the exit code. */
  close() {
    this.child.stdin.end();
    return this.exited;
  }

  private send(frame: Frame) {
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...frame })}\n`);
  }

  private receive(line: string) {
    const frame = parseFrame(line);
    if (!frame) {
      this.problems.push(`stdout had a line that is not a JSON object: ${line}`);
      return;
    }
    this.frames.push({ ...frame, at: performance.now() });
    const request = frame.method ? undefined : this.pending.get(frame.id);
    const problem =
      problemWith(frame, request?.method) ??
      (this.options.profile === '0.4.5' ? legacyProblemWith(frame, request?.method) : undefined);
    if (problem) this.problems.push(`${problem}\nin ${line}`);

    if (request) {
      this.pending.delete(frame.id);
      request.settle(frame);
    } else if (frame.method === '$/cancel_request') {
      const card = this.cardsByRequest.get(frame.params?.requestId);
      if (card) card.withdrawn = true;
    } else if (frame.method && 'id' in frame) {
      this.serve(frame);
    }
  }

  private serve(request: Frame) {
    const mode = request.params?.mode === 'url' ? 'url' : 'form';
    const isForm = request.method === 'elicitation/create' && this.capabilities.elicitation?.[mode];
    if (!isForm && request.method !== 'session/request_permission') {
      this.problems.push(`The agent called ${request.method}, which this editor did not offer`);
      this.send({ id: request.id, error: { code: -32601, message: 'Method not found' } });
      return;
    }
    const card = new Card(request, this.frames.length - 1, (response) => this.send({ id: request.id, ...response }));
    this.cards.push(card);
    this.cardsByRequest.set(request.id, card);
    Promise.resolve(card)
      .then(this.options.onCard)
      .catch((error) => {
        this.problems.push(`onCard threw ${error}`);
        if (!card.answered) card.fail();
      });
  }
}

function parseFrame(line: string): Frame | undefined {
  try {
    const value = JSON.parse(line);
    return value && typeof value === 'object' ? value : undefined;
  } catch {
    return undefined;
  }
}
