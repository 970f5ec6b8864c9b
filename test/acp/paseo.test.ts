import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { localAddress, paseoLaunch } from '../../src/acp/paseo/launch.ts';
import {
  apiError,
  ask,
  type Card,
  type ModelRequest,
  question,
  replies,
  type Scene,
  scene,
  toolUse,
  until,
  WHICH_DATABASE,
} from '../support/index.ts';
import { paseoDaemon } from '../support/paseo.ts';

const EXTRAS = question('Which extras?', ['Auth', 'Logs, rotated', 'Cache'], { multiSelect: true });
const touch = (name: string) => [toolUse('Bash', { command: `touch ${name}` })];
const filesIn = (world: Scene) => readdirSync(world.home.cwd).sort();

test('--input answers all of a card, bad input raises it again, and other events change nothing', async () => {
  const world = await scene(replies([ask(WHICH_DATABASE, EXTRAS)]));
  const paseo = await paseoDaemon(world, { password: 'made-up' });
  const session = await world.session(paseo.launch);
  const turn = session.prompt('go');

  const first = await session.nextCard();
  paseo.allow(first, { answers: { database: 'DuckDB' } });
  const second = await session.nextCard();
  expect(second.id).not.toBe(first.id);
  expect(session.text({ after: first, before: second })).toMatch(/no answer to "Which extras\?"[\s\S]*--input '\{/);
  expect(world.lastResult()).toBeUndefined();

  const resolution = { behavior: 'allow', updatedInput: { answers: ['Postgres', 'Auth'] } };
  const announce = (agentId: object, id: string, toolCallId: unknown) =>
    paseo.broadcast('agent_permission_request', { ...agentId, request: { id, metadata: { toolCallId } } });
  announce({ agentId: 'another' }, 'theirs', second.id);
  announce({}, 'unrelated', 'another-call');
  for (const requestId of ['theirs', 'unrelated', paseo.requestIdOf(first)])
    paseo.broadcast('agent_permission_resolved', { requestId, resolution });
  paseo.broadcast('agent_permission_resolved', {
    agentId: 'another',
    requestId: paseo.requestIdOf(second),
    resolution,
  });
  paseo.broadcast('agent_permission_resolved', { requestId: 7 });

  paseo.allow(second, { answers: { Database: 'my own fork', Extras: 'cache, logs, rotated' } });
  await turn;
  expect(world.lastResult()?.text).toMatch(/="my own fork".*="Cache, Logs, rotated"/);
  expect(session.text({ after: second })).toContain('free text');
  expect(JSON.stringify(session.toolCalls().find(({ toolCallId }) => toolCallId === second.id))).toMatch(/→.*fork/);
  expect(paseo.received.map(({ type }) => type)).toEqual(['hello']);
});

test("a bare allow answers no question, and the app's buttons do", async () => {
  const world = await scene(replies([ask(WHICH_DATABASE)], [ask(WHICH_DATABASE)], [ask(WHICH_DATABASE)]));
  const paseo = await paseoDaemon(world);
  const session = await world.session(paseo.launch);
  const turn = session.prompt('go');

  paseo.allow(await session.nextCard());
  paseo.press(await session.nextCard(), 'SQLite');
  paseo.deny(await session.nextCard(), 'Ask me tomorrow');
  await turn;
  expect(world.model.requests.slice(1).map(({ results }) => results[0]?.text)).toEqual([
    expect.stringMatching(/plain text[\s\S]*neither answered nor refused/),
    expect.stringContaining('"Which database?"="SQLite"'),
    expect.stringContaining('Ask me tomorrow'),
  ]);
});

test('the conversation shows a command that answers a dialog or a question, and the password may be any text', async () => {
  const world = await scene(
    ({ results }) => (results.length > 0 ? apiError(400, 'Out of herons') : [ask(WHICH_DATABASE)]),
    { trusted: false },
  );
  const paseo = await paseoDaemon(world, { password: 'made up @ höme', passwordInHello: true });
  const session = await world.session(paseo.launch);
  const inputAfter = (label: string) =>
    JSON.parse(new RegExp(`${label}.*\\s+paseo permit allow f00d000 --input '(.*)'`).exec(session.text())?.[1] ?? '');

  const stopped = session.prompt('go');
  paseo.allow(await session.nextCard());
  paseo.allow(await session.nextCard());
  await expect(stopped).rejects.toThrow('trust');
  expect(session.text()).toMatch(/bare "allow" picks none[\s\S]*Tandem never assumes so/);
  expect(world.model.requests).toEqual([]);

  const turn = session.prompt('go');
  paseo.allow(await session.nextCard(), inputAfter('Yes, I trust this folder:'));
  const question = await session.nextCard();
  expect(session.text({ before: question })).toMatch(/- Postgres: About Postgres\n- SQLite/);
  paseo.allow(question, inputAfter('To answer'));
  await expect(turn).rejects.toThrow('Out of herons');
  expect(world.lastResult()?.text).toContain('"Which database?"="Postgres"');
  expect(session.text({ after: question })).toContain('Out of herons');
  expect(session.toolCalls().at(-1)?.title).toBe('Which database? → Postgres');
  expect(session.text()).not.toContain('Which database?');
});

test("a refused choice's cause is in the conversation, as Paseo's log shows no error's", async () => {
  const world = await scene(replies(), { settings: { permissions: { disableAutoMode: 'disable' } } });
  const session = await world.session((await paseoDaemon(world)).launch);
  await expect(session.setMode('auto')).rejects.toThrow();
  expect(session.text()).toContain('turn off the mode "Auto"');
});

test('a daemon on a Unix socket that wants a subscription passes on edits and messages', async () => {
  const world = await scene(replies(touch('original'), touch('plain'), touch('denied'), touch('stopped')));
  const paseo = await paseoDaemon(world, { unixSocket: true, subscriptions: true });
  const session = await world.session(paseo.launch);
  const turn = session.prompt('go');

  paseo.allow(await session.nextCard(), { cmd: 'touch misspelt' });
  const again = await session.nextCard();
  expect(session.text()).toContain('Your --input was not used');
  paseo.allow(again, { command: 'touch edited' });
  paseo.allow(await session.nextCard());
  paseo.deny(await session.nextCard(), 'Not on Fridays');
  const last = await session.nextCard();
  expect(world.lastResult()?.text).toContain('Not on Fridays');

  // `deny --interrupt`
  session.cancel();
  paseo.deny(last);
  expect(await turn).toEqual({ stopReason: 'cancelled' });
  expect(filesIn(world)).toEqual(['edited', 'plain']);
  expect(session.text()).not.toContain('already answered');
  expect(paseo.received.map(({ type, message }) => message?.type ?? type)).toEqual([
    'hello',
    'session.events.set_subscription.request',
  ]);
});

test('while the link is down an unseen edit runs nothing, and the link comes back by itself', async () => {
  const world = await scene(replies(touch('first'), touch('second'), touch('third')));
  const paseo = await paseoDaemon(world);
  const session = await world.session(paseo.launch);
  const turn = session.prompt('go');

  const shownWhileUp = await session.nextCard();
  paseo.goAway();
  paseo.allow(shownWhileUp, { command: 'touch edited' });
  const guarded = await session.nextCard();
  expect(guarded.options.slice(0, 2)).toEqual([
    { optionId: 'not-yet', name: 'Not yet', kind: 'allow_once' },
    shownWhileUp.options[0],
  ]);
  paseo.allow(guarded, { command: 'touch edited' });
  const stillOpen = await session.nextCard();
  expect(filesIn(world)).toEqual([]);
  stillOpen.choose(stillOpen.options[1]?.optionId ?? '');

  const shownWhileDown = await session.nextCard();
  expect(shownWhileDown.options[0]?.name).toBe('Not yet');
  paseo.comeBack();
  await paseo.linked();
  shownWhileDown.choose(shownWhileDown.options[1]?.optionId ?? '');
  paseo.allow(await session.nextCard(), { command: 'touch edited' });
  await turn;
  expect(filesIn(world)).toEqual(['edited', 'first', 'second']);
  expect(session.text().match(/no link to the Paseo daemon/g)).toHaveLength(1);
});

test('an approval whose broadcast never comes is asked for again, unless Paseo itself accepted the card', async () => {
  const world = await scene(replies(touch('automatic'), touch('unseen')));
  const paseo = await paseoDaemon(world);
  let autoAccept = true;
  const session = await world.session({
    ...paseo.launch,
    onCard: (card) => (autoAccept ? card.choose('allow_once') : paseo.announce(card)),
  });
  session.prompt('go');
  await session.nextCard();
  autoAccept = false;

  (await session.nextCard()).choose('allow_once');
  expect((await session.nextCard()).options[0]?.name).toBe('Not yet');
  expect(session.text()).toContain('nothing was approved');
  expect(filesIn(world)).toEqual(['automatic']);
});

test('with a wrong password, a client that presses every first button approves nothing and is left alone', async () => {
  const world = await scene(replies(touch('never')));
  const paseo = await paseoDaemon(world, { password: 'made-up' });
  const env = { ...paseo.launch.env, PASEO_PASSWORD: 'another' };
  const session = await world.session({ env, onCard: (card) => card.choose('allow_once') });
  const turn = session.prompt('go');

  await until(() => session.cards().length === 8 && session.cards().every(({ answered }) => answered));
  await world.tandem(['permit', 'deny']);
  await turn;
  expect(session.text()).toMatch(/no link to the Paseo daemon \(.*401\)/);
  expect([session.cards().length, filesIn(world)]).toEqual([8, []]);
});

test("a Tandem that a Claude started does not link, although it has Paseo's variables", async () => {
  const world = await scene(replies([toolUse('Bash', { command: 'echo "$CLAUDECODE" > inherited' })]));
  const paseo = await paseoDaemon(world);
  const session = await world.session({ env: { ...paseo.launch.env, CLAUDECODE: '1' } });
  const turn = session.prompt('go');
  (await session.nextCard()).choose('allow_once');
  await turn;
  expect(paseo.received).toEqual([]);
  expect(world.read('inherited')).toBe('1\n');
  expect(paseoLaunch({ PASEO_HOME: '/paseo' })).toBeUndefined();
});

test.each([
  ['127.0.0.1:6767', { host: '127.0.0.1', port: 6767 }],
  ['0.0.0.0:6767', { host: '127.0.0.1', port: 6767 }],
  ['6767', { host: '127.0.0.1', port: 6767 }],
  ['[::]:6767', { host: '::1', port: 6767 }],
  ['localhost:6767', { host: 'localhost', port: 6767 }],
  ['/run/paseo.sock', { path: '/run/paseo.sock' }],
  ['192.0.2.1:6767', undefined],
  ['127.0.0.1.example:6767', undefined],
  ['127.0.0.999:6767', undefined],
  ['', undefined],
])('the setting %j is read as %j', (listen, address) => {
  expect(localAddress(listen)).toEqual(address);
});

test('in Paseo a plan can be read, a question is plain, and the default model has an id', async () => {
  const writePlan = ({ body }: ModelRequest) => {
    const file_path = /\/[\w./-]*plans\/[\w-]*\.md/.exec(JSON.stringify(body))?.[0];
    return [toolUse('Write', { file_path, content: 'Paint the shed' })];
  };
  const outside = () => [toolUse('Bash', { command: `touch ${world.path('../outside')}` })];
  const world = await scene(replies([ask(WHICH_DATABASE)], writePlan, [toolUse('ExitPlanMode', {})], outside));
  const paseo = await paseoDaemon(world);
  const session = await world.session({ ...paseo.launch, mode: 'plan' });
  expect(session.info.models?.currentModelId).toBe('recommended');
  for (const modelId of ['default', 'recommended']) await session.request('session/set_model', { modelId });
  session.prompt('go');
  const namesOn = ({ params }: Card) => (params.options as { name: string }[]).map(({ name }) => name);

  const question = await session.nextCard();
  const labels = WHICH_DATABASE.options.map(({ label }) => label);
  expect(namesOn(question)).toEqual(['Answer in chat instead', ...labels, 'Skip this question']);
  expect(question.toolCall.content).toMatchObject([{ content: { text: 'Pick an answer.' } }]);
  paseo.allow(question, { answers: ['SQLite'] });
  const plan = await session.nextCard();
  expect(session.text({ after: question, before: plan })).toContain('Paint the shed');
  paseo.allow(plan);
  const kinds = ((await session.nextCard()).params.options as { kind: string }[]).map(({ kind }) => kind);
  expect(kinds).toEqual(['allow_once', 'allow_always', 'reject_once']);
});

test('in Paseo an error at creation comes with the first prompt, in words', async () => {
  const world = await scene();
  const { launch } = await paseoDaemon(world);
  const session = await world.session({ ...launch, args: ['--', '--settings', 'missing.json'], mode: null });
  await expect(session.prompt('go')).rejects.toThrow();
  expect(session.text()).toMatch(/missing\.json does not exist/);
});
