import { type AgentApp, agent, type InitializeResponse, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';
import manifest from '../../package.json' with { type: 'json' };
import { TandemError } from '../lib/errors.ts';
import type { SessionOptions } from '../model/session.ts';
import type { ShowMenu } from './cards/buttons.ts';
import { clientFrom } from './client.ts';
import { toRequestError } from './errors.ts';
import { modeChoice } from './pickers.ts';
import { promptFrom } from './prompt.ts';
import { Sessions } from './sessions.ts';

export interface Agent {
  app: AgentApp;
  /** Says goodbye to every session's host. */
  leave(): Promise<void>;
}

const GREETING: InitializeResponse = {
  protocolVersion: PROTOCOL_VERSION,
  agentInfo: { name: manifest.name, title: 'Tandem', version: manifest.version },
  agentCapabilities: {
    promptCapabilities: { image: true, embeddedContext: true },
    mcpCapabilities: { http: true, sse: true },
    sessionCapabilities: { close: {}, additionalDirectories: {}, systemPrompt: { mode: { override: {} } } },
  },
};

/** Routes each ACP method to the session that it is for. */
export function createAgent(options: SessionOptions, showMenu: ShowMenu): Agent {
  let sessions: Sessions | undefined;

  function handle<Params, Result>(
    work: (sessions: Sessions, params: Params) => Promise<Result>,
  ): (context: { params: Params }) => Promise<Result> {
    return async ({ params }) => {
      try {
        if (!sessions) throw new TandemError('invalid-input', 'Send "initialize" first.');
        return await work(sessions, params);
      } catch (error) {
        throw toRequestError(error);
      }
    };
  }

  const app = agent({ name: manifest.name })
    .onRequest('initialize', ({ params, client }) => {
      sessions ??= new Sessions(clientFrom(params, client), options, showMenu);
      return GREETING;
    })
    .onRequest(
      'session/new',
      handle((all, params) => all.create(params)),
    )
    .onRequest(
      'session/close',
      handle((all, { sessionId }) => all.close(sessionId)),
    )
    .onRequest(
      'session/prompt',
      handle(async (all, { sessionId, prompt }) => ({
        stopReason: await all.get(sessionId).prompt(promptFrom(prompt)),
      })),
    )
    .onRequest(
      'session/set_mode',
      handle(async (all, { sessionId, modeId }) => {
        await all.get(sessionId).choose(modeChoice(modeId));
      }),
    )
    .onNotification('session/cancel', ({ params }) => sessions?.find(params.sessionId)?.cancel());

  return { app, leave: async () => sessions?.leaveAll() };
}
