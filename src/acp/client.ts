import type { AgentContext, InitializeRequest, SessionNotification } from '@agentclientprotocol/sdk/unstable';
import { AccountStatus } from './account.ts';

/** What the client declared. We choose by these, never by its name. */
export interface Abilities {
  forms: boolean;
  links: boolean;
  notices: boolean;
  compaction: boolean;
  plans: boolean;
  subagents: boolean;
  /** The client tells a subagent's message chunks from the others by their `parentToolUseId`. */
  subagentChunks: boolean;
  toggles: boolean;
  terminalOutput: boolean;
  cursors: boolean;
  /** Not declared: Paseo takes a model's id `default` for no model. */
  defaultModelId: boolean;
  /** Not declared: Paseo shows an error response as "[object Object]". */
  errors: boolean;
}

/** The editor at the other end of the connection. */
export interface Client {
  name: string;
  can: Abilities;
  rpc: Pick<AgentContext, 'request' | 'notify'>;
  account: AccountStatus;
}

export function clientFrom(
  { clientCapabilities, clientInfo }: InitializeRequest,
  rpc: Client['rpc'],
  isPaseo: boolean,
  claudePath: string | undefined,
): Client {
  return {
    name: clientInfo?.title || clientInfo?.name || 'an editor',
    can: {
      forms: Boolean(clientCapabilities?.elicitation?.form),
      links: Boolean(clientCapabilities?.elicitation?.url),
      notices: Boolean(clientCapabilities?.session?.notices),
      compaction: Boolean(clientCapabilities?.session?.compaction),
      plans: Boolean(clientCapabilities?.plan),
      subagents: Boolean(clientCapabilities?.subagents),
      subagentChunks: clientCapabilities?._meta?.['subagent-transcript'] === true,
      toggles: Boolean(clientCapabilities?.session?.configOptions?.boolean),
      terminalOutput: clientCapabilities?._meta?.terminal_output === true,
      cursors: Boolean(clientCapabilities?.session?.cursors),
      defaultModelId: !isPaseo,
      errors: !isPaseo,
    },
    rpc,
    account: new AccountStatus(rpc, claudePath),
  };
}

/** An update with the session that it belongs to, which may be a subagent's. */
export type Addressed = Pick<SessionNotification, 'sessionId' | 'update'>;

/** Queues the updates at once, ahead of any later frame. Resolves when they are written, or the client has gone. */
export async function sendUpdates({ rpc }: Client, updates: Addressed[]): Promise<void> {
  await Promise.allSettled(updates.map((update) => rpc.notify('session/update', update)));
}
