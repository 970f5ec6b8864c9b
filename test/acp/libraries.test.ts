import { spawn } from 'node:child_process';
import { Readable, Writable } from 'node:stream';
import * as sdk from '@agentclientprotocol/sdk';
import * as legacy from '@zed-industries/agent-client-protocol';
import { expect, test } from 'vitest';
import { ask, replies, type Scene, scene, TANDEM, text, toolUse, WHICH_DATABASE } from '../support/index.ts';

const prompt = [{ type: 'text' as const, text: 'Set it up' }];

function story() {
  return scene(
    replies([text('Some context.'), ask(WHICH_DATABASE)], [toolUse('Bash', { command: 'touch made; echo made it' })]),
  );
}

function launch(world: Scene) {
  const { stdin, stdout } = spawn(process.execPath, [TANDEM, 'acp'], { env: world.home.env });
  return [Writable.toWeb(stdin), Readable.toWeb(stdout)] as [WritableStream, ReadableStream];
}

function press({ options }: { options: { optionId: string; name: string }[] }) {
  const { optionId = '' } = options.find(({ name }) => name === 'SQLite') ?? options[0] ?? {};
  return { outcome: { outcome: 'selected' as const, optionId } };
}

/** A library drops an update that it cannot parse, so what arrives here has passed its checks. */
function expectTheStory(world: Scene, seen: string[]) {
  expect(seen.join('\n')).toMatch(/Some context\..*\nCARD\n.*\nCARD\n.*"completed".*Done\./s);
  expect(seen.filter((entry) => entry.includes('"completed"')).at(-1)).toContain('made it');
  expect(world.model.requests[1]?.results[0]?.text).toContain('"Which database?"="SQLite"');
  expect(world.read('made')).toBe('');
}

test("the SDK's client reads an explanation, fills in a form and allows a command", async () => {
  const world = await story();
  const seen: string[] = [];
  const client = sdk
    .client()
    .onNotification('session/update', ({ params }) => void seen.push(JSON.stringify(params.update)))
    .onRequest('session/request_permission', ({ params }) => {
      seen.push('CARD');
      return press(params);
    })
    .onRequest('elicitation/create', () => {
      seen.push('CARD');
      return { action: 'accept', content: { question_0: 'SQLite' } };
    });

  const response = await client.connectWith(sdk.ndJsonStream(...launch(world)), async (agent) => {
    await agent.request('initialize', { protocolVersion: 1, clientCapabilities: { elicitation: { form: {} } } });
    const { sessionId } = await agent.request('session/new', { cwd: world.home.cwd, mcpServers: [] });
    await agent.request('session/set_config_option', { sessionId, configId: 'mode', value: 'default' });
    return agent.request('session/prompt', { sessionId, prompt });
  });

  expect(response).toMatchObject({ stopReason: 'end_turn' });
  expectTheStory(world, seen);
});

test('the 0.4.5 library does the same with buttons, on the model that it picked', async () => {
  const world = await story();
  const seen: string[] = [];
  const client: legacy.Client = {
    sessionUpdate: async ({ update }) => void seen.push(JSON.stringify(update)),
    requestPermission: async (params) => {
      seen.push('CARD');
      return press(params);
    },
  };
  const agent = new legacy.ClientSideConnection(() => client, legacy.ndJsonStream(...launch(world)));

  await agent.initialize({ protocolVersion: 1, clientCapabilities: {} });
  const { sessionId } = await agent.newSession({ cwd: world.home.cwd, mcpServers: [] });
  await agent.setSessionMode({ sessionId, modeId: 'default' });
  await agent.setSessionModel({ sessionId, modelId: 'sonnet' });

  expect(await agent.prompt({ sessionId, prompt })).toMatchObject({ stopReason: 'end_turn' });
  expect(world.model.requests[0]?.model).toContain('sonnet');
  expectTheStory(world, seen);
});
