import type { AgentContext, InitializeRequest, SessionUpdate } from '@agentclientprotocol/sdk';

/** What the client declared. We choose by these, never by its name. */
export interface Abilities {
  forms: boolean;
  notices: boolean;
  compaction: boolean;
  terminalOutput: boolean;
}

/** The editor at the other end of the connection. */
export interface Client {
  name: string;
  can: Abilities;
  rpc: Pick<AgentContext, 'request' | 'notify'>;
}

export function clientFrom({ clientCapabilities, clientInfo }: InitializeRequest, rpc: Client['rpc']): Client {
  return {
    name: clientInfo?.title || clientInfo?.name || 'an editor',
    can: {
      forms: Boolean(clientCapabilities?.elicitation?.form),
      notices: Boolean(clientCapabilities?.session?.notices),
      compaction: Boolean(clientCapabilities?.session?.compaction),
      terminalOutput: clientCapabilities?._meta?.terminal_output === true,
    },
    rpc,
  };
}

/** Queues the updates at once, ahead of any later frame. Resolves when they are written, or the client has gone. */
export async function sendUpdates({ rpc }: Client, sessionId: string, updates: SessionUpdate[]): Promise<void> {
  await Promise.allSettled(updates.map((update) => rpc.notify('session/update', { sessionId, update })));
}
