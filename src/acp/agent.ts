import {
  type AgentApp,
  type AuthMethod,
  agent,
  type InitializeRequest,
  type InitializeResponse,
} from '@agentclientprotocol/sdk/unstable';
import * as z from 'zod/mini';
import { ACCOUNTS, type Account, logOut } from '../claude/process/account.ts';
import { invalidInput } from '../lib/errors.ts';
import type { SessionOptions } from '../model/session.ts';
import type { ShowMenu } from './cards/buttons.ts';
import { type Client, clientFrom } from './client.ts';
import { isWithdrawal, parseParams, respond } from './errors.ts';
import { paseoLaunch } from './paseo/launch.ts';
import { promptFrom, SteeringRequest } from './sessions/prompt.ts';
import { Sessions } from './sessions/sessions.ts';
import { listSessions } from './sessions/stored.ts';

export interface Agent {
  app: AgentApp;
  /** Says goodbye to every session's host. */
  leave(): Promise<void>;
}

/** `session/set_model` has left the protocol since 0.4.5, whose library sends it under the name `session/set_mode`. */
const SetModeOrModel = z.object({
  sessionId: z.string(),
  modeId: z.optional(z.string()),
  modelId: z.optional(z.string()),
});

const OfSession = z.object({ sessionId: z.string() });
const Rename = z.extend(OfSession, { title: z.string() });
const Rewind = z.extend(OfSession, { cursorId: z.string() });
const StopTask = z.extend(OfSession, { asyncTaskId: z.string() });

import manifest from '../../package.json' with { type: 'json' };

const PROTOCOL_VERSION = 1;

/** JetBrains AIR offers to edit a message only to an agent that says so in its own terms. */
const AIR_CAPABILITIES = { jetbrains: { air: { version: 1, capabilities: ['sessionRewind'] } } };

const LOGINS: Record<Account, { id: string; name: string; description: string }> = {
  claudeai: { id: 'claude-ai-login', name: 'Claude subscription', description: 'Sign in with your Claude account' },
  console: { id: 'console-login', name: 'Anthropic Console', description: 'Sign in for API usage billing' },
};

/** Routes each ACP method to the session that it is for. */
export function createAgent(options: SessionOptions, showMenu: ShowMenu): Agent {
  // The SDK lets no other request through before `initialize`.
  let sessions!: Sessions;
  let editor!: Client;
  const unchecked = (params: unknown): unknown => params;

  async function setModeOrModel(params: unknown): Promise<object> {
    const { sessionId, modeId, modelId } = parseParams(SetModeOrModel, params);
    const value = modeId ?? modelId;
    if (value === undefined) throw invalidInput('Give a modeId or a modelId.');
    await sessions.get(sessionId).choose(modeId === undefined ? 'model' : 'mode', value);
    return {};
  }

  const app = agent({ name: manifest.name })
    .onRequest('initialize', ({ params, client }) => {
      editor ??= clientFrom(params, client, paseoLaunch(process.env) !== undefined, options.claudePath);
      sessions ??= new Sessions(editor, options, showMenu);
      return greeting(params);
    })
    .onRequest('authenticate', () => respond(authenticate))
    .onRequest('logout', () => respond(() => logOut(options.claudePath).then(() => editor.account.noteSignIn(false))))
    .onRequest('auth/status', () => respond(() => editor.account.auth()))
    .onRequest('quota/status', () => editor.account.quota())
    .onRequest('session/list', ({ params }) => respond(() => listSessions(params)))
    .onRequest('session/new', ({ params }) => respond(() => sessions.create(params)))
    .onRequest('session/load', ({ params }) => respond(() => sessions.reopen(params, { replay: true })))
    .onRequest('session/resume', ({ params }) => respond(() => sessions.reopen(params, { replay: false })))
    .onRequest('session/fork', ({ params }) => respond(() => sessions.fork(params)))
    .onRequest('session/close', ({ params }) => respond(() => sessions.close(params.sessionId)))
    .onRequest('session/delete', ({ params }) => respond(() => sessions.delete(params.sessionId)))
    .onRequest('session/set_title', ({ params }) => respond(() => sessions.rename(params.sessionId, params.title)))
    .onRequest('session/archive', ({ params }) => respond(() => sessions.archive(params.sessionId, true)))
    .onRequest('session/unarchive', ({ params }) => respond(() => sessions.archive(params.sessionId, false)))
    // These three methods again, under the names that the official adapter gives them.
    .onRequest(
      '_session/rename',
      unchecked,
      extension(Rename, ({ sessionId, title }) => sessions.rename(sessionId, title)),
    )
    .onRequest(
      '_session/archive',
      unchecked,
      extension(OfSession, ({ sessionId }) => sessions.archive(sessionId, true)),
    )
    .onRequest(
      '_session/unarchive',
      unchecked,
      extension(OfSession, ({ sessionId }) => sessions.archive(sessionId, false)),
    )
    .onRequest(
      '_session/rewind',
      unchecked,
      extension(Rewind, ({ sessionId, cursorId }) => sessions.get(sessionId).rewind(cursorId)),
    )
    .onRequest(
      '_session/async_task/stop',
      unchecked,
      extension(StopTask, async ({ sessionId, asyncTaskId }) => ({
        stopped: await sessions.get(sessionId).stopTask(asyncTaskId),
      })),
    )
    .onRequest('session/prompt', ({ params, signal }) =>
      respond(async () => {
        const session = sessions.get(params.sessionId);
        signal.addEventListener('abort', () => isWithdrawal(signal.reason) && session.cancel());
        return session.prompt(params.prompt);
      }),
    )
    .onRequest(
      '_session/steering',
      unchecked,
      extension(SteeringRequest, async ({ sessionId, prompt }) => ({
        outcome: await sessions.get(sessionId).steer(promptFrom(prompt)),
      })),
    )
    .onRequest('session/set_mode', unchecked, ({ params }) => respond(() => setModeOrModel(params)))
    .onRequest('session/set_model', unchecked, ({ params }) => respond(() => setModeOrModel(params)))
    .onRequest('session/set_config_option', ({ params }) =>
      respond(async () => {
        const { configOptions } = await sessions.get(params.sessionId).choose(params.configId, String(params.value));
        return { configOptions };
      }),
    )
    .onNotification('session/cancel', ({ params }) => sessions?.cancel(params.sessionId));

  return { app, leave: async () => sessions?.leaveAll() };
}

/** The handler of a method that the SDK has no schema for. */
function extension<Params>(
  schema: z.ZodMiniType<Params>,
  work: (params: Params) => Promise<unknown>,
): (request: { params: unknown }) => Promise<unknown> {
  return ({ params }) => respond(async () => (await work(parseParams(schema, params))) ?? {});
}

/** Every method that we advertise runs in a terminal, and the protocol sends none of those here. */
function authenticate(): never {
  throw invalidInput('Signing in is Claude Code\'s own flow. Run "claude auth login" in a terminal.');
}

/** The response to `initialize`: all that we can do for this client. */
export function greeting({ clientCapabilities }: InitializeRequest): InitializeResponse {
  const hasTerminal = clientCapabilities?.auth?.terminal || clientCapabilities?._meta?.['terminal-auth'] === true;
  return {
    protocolVersion: PROTOCOL_VERSION,
    agentInfo: { name: manifest.name, title: 'Tandem', version: manifest.version },
    agentCapabilities: {
      loadSession: true,
      promptCapabilities: { image: true, embeddedContext: true },
      mcpCapabilities: { http: true, sse: true },
      sessionCapabilities: {
        list: {},
        resume: {},
        fork: {},
        close: {},
        delete: {},
        archive: {},
        title: {},
        additionalDirectories: {},
        systemPrompt: { mode: { override: {} } },
      },
      auth: { logout: {}, status: {} },
      quota: {},
      _meta: { claudeCode: { promptQueueing: true } },
    },
    authMethods: hasTerminal ? ACCOUNTS.map(terminalLogin) : [],
    _meta: { steering: { supported: true }, ...(clientCapabilities?._meta?.jetbrains ? AIR_CAPABILITIES : {}) },
  };
}

function terminalLogin(account: Account): AuthMethod {
  const login = LOGINS[account];
  const args = [`--login=${account}`];
  // Clients from before terminal login was in the protocol want the whole command.
  const whole = { command: process.execPath, args: [...process.argv.slice(1), ...args], label: login.name };
  return { type: 'terminal', ...login, args, _meta: { 'terminal-auth': whole } };
}
