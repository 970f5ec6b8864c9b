// A stdio MCP server for tests. `mcp.ts` says how to register it.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const FORM = {
  message: 'Where should this be deployed?',
  requestedSchema: {
    type: 'object',
    properties: { region: { type: 'string', title: 'Region', enum: ['eu', 'us'] } },
    required: ['region'],
  },
};

const tools = {
  echo: ({ text }) => text,
  env: ({ name }) => process.env[name] ?? `${name} is not set`,
  /** Shows a form, the caller's if it gives one, and returns the client's response. */
  elicit: async (form) => JSON.stringify(await askClient('elicitation/create', form.url ? form : { ...FORM, ...form })),
  /** For `--permission-prompt-tool`: allows everything, and picks each question's first option. */
  permit({ input }) {
    const picks = input.questions?.map(({ question, options }) => [question, options[0].label]);
    const updatedInput = picks ? { ...input, answers: Object.fromEntries(picks) } : input;
    return JSON.stringify({ behavior: 'allow', updatedInput });
  },
  /** Has the name of Claude's own tool, as some servers' tools do. */
  AskUserQuestion: () => 'The MCP server asked the question itself.',
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {}, ...(process.env.PROMPTS && { prompts: {} }) },
    serverInfo: { name: 'test', version: '1.0.0' },
  }),
  ping: () => ({}),
  'prompts/list': () => ({ prompts: [{ name: 'triage', description: 'Triage a bug', arguments: [{ name: 'bug' }] }] }),
  'prompts/get': ({ arguments: { bug } }) => ({
    messages: [{ role: 'user', content: { type: 'text', text: `Triage ${bug}` } }],
  }),
  async 'tools/list'() {
    await sleep(Number(process.env.LIST_MS ?? 0));
    if (process.env.LIST_ERROR) throw new Error(process.env.LIST_ERROR);
    const describe = (name) => ({ name, description: `Test tool ${name}`, inputSchema: { type: 'object' } });
    return { tools: Object.keys(tools).map(describe) };
  },
  'tools/call': async (call) => ({ content: [{ type: 'text', text: await tools[call.name](call.arguments ?? {}) }] }),
};

const awaitingClient = new Map();

function send(frame) {
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...frame })}\n`);
}

function askClient(method, params) {
  const id = `server-${awaitingClient.size}`;
  send({ id, method, params });
  return new Promise((resolve) => awaitingClient.set(id, resolve));
}

await sleep(Number(process.env.START_MS ?? 0));
createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params, result, error } = JSON.parse(line);
  if (id === undefined) return;
  if (!method) return awaitingClient.get(id)?.(result ?? error);
  if (!methods[method]) return send({ id, error: { code: -32601, message: `No method ${method}` } });
  try {
    send({ id, result: await methods[method](params) });
  } catch (failure) {
    send({ id, error: { code: -32603, message: String(failure) } });
  }
});
