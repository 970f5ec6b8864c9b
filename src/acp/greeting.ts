import type { AuthMethod, InitializeRequest, InitializeResponse } from '@agentclientprotocol/sdk/unstable';
import manifest from '../../package.json' with { type: 'json' };
import { ACCOUNTS, type Account } from '../claude/process/account.ts';

const PROTOCOL_VERSION = 1;

/** JetBrains AIR offers to edit a message only to an agent that says so in its own terms. */
const AIR_CAPABILITIES = { jetbrains: { air: { version: 1, capabilities: ['sessionRewind'] } } };

const LOGINS: Record<Account, { id: string; name: string; description: string }> = {
  claudeai: { id: 'claude-ai-login', name: 'Claude subscription', description: 'Sign in with your Claude account' },
  console: { id: 'console-login', name: 'Anthropic Console', description: 'Sign in for API usage billing' },
};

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
