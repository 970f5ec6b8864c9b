import { expect, test } from 'vitest';
import { joinSession } from '../../src/host/client/open.ts';
import { hold, type ModelRequest, type Reply, text, toolUse } from '../../src/testing/index.ts';
import { type Scene, until } from '../support/index.ts';
import type { SceneOptions } from '../support/scene.ts';
import { sceneHere } from '../support/scene-here.ts';

const inBackground = (command: string, description?: string) =>
  toolUse('Bash', { command, description, run_in_background: true });
const delegate = (job: string, more = {}) => toolUse('Agent', { description: 'Look', prompt: `${job}-job`, ...more });
const jobOf = ({ body }: ModelRequest) => /(first|second|flow|mate)-job/.exec(JSON.stringify(body.messages[0]))?.[1];
const sleeps = (world: Scene) => world.processes().filter(({ command }) => /^sleep 7\d/.test(command));

/** A session whose model answers these prompts, and whose agents work until they are stopped. */
async function watched(byPrompt: Record<string, Reply>, options: SceneOptions = {}) {
  const world = await sceneHere(
    (request) => (jobOf(request) ? [hold()] : (byPrompt[request.prompt.split('\n').at(-1) ?? ''] ?? [text('Ok.')])),
    options,
  );
  const session = await world.session({ onCard: (card) => card.title === 'touch made' || card.choose('allow_once') });
  const viewer = await joinSession(session.id, { name: 'a page', view: 'terminal' });
  void viewer.follow(() => {});
  const tasks = () => viewer.status.background ?? [];
  const listed = (count: number) =>
    until(
      () => tasks().length === count,
      () => `${count} of ${JSON.stringify(tasks())}`,
    );
  const stop = (call: { id: string }) => viewer.stopTask(tasks().find(({ callId }) => callId === call.id)?.id ?? '');
  return { world, session, viewer, tasks, listed, stop };
}

test.each([
  { where: 'the usual interface', options: {} },
  { where: 'screen reader mode', options: { settings: { axScreenReader: true } } },
])('in $where, a command is stopped and its twins go on, until they end or die with Claude', async ({ options }) => {
  const twin = () => inBackground('echo $$ >>pids; exec sleep 70');
  const [first, second, third] = [twin(), twin(), twin()];
  const waiter = inBackground('until [ -e go ]; do sleep 0.1; done', 'Wait');
  const { world, session, viewer, tasks, listed, stop } = await watched(
    { one: [first], two: [second], three: [third, waiter], four: [toolUse('Bash', { command: 'touch made' })] },
    options,
  );
  for (const [index, prompt] of ['one', 'two', 'three'].entries()) {
    await session.prompt(prompt);
    await until(() => sleeps(world).length === index + 1);
  }
  await listed(4);
  expect(tasks()[0]).toMatchObject({ kind: 'command', title: 'echo $$ >>pids; exec sleep 70', callId: first.id });
  const [oldest, , newest] = (world.read('pids') ?? '').trim().split('\n').map(Number);

  await stop(second);
  await until(() => sleeps(world).length === 2);
  expect(new Set(sleeps(world).map(({ pid }) => pid))).toEqual(new Set([oldest, newest]));
  await listed(3);
  await expect(viewer.stopTask('gone')).rejects.toMatchObject({ code: 'not-found' });
  world.write('go', '');
  await listed(2);
  expect(session.cards().filter(({ title }) => /Background/.test(title ?? ''))).toEqual([]);

  const asking = session.prompt('four');
  const card = await until(() => session.cards().find(({ title }) => title === 'touch made'));
  await stop(first);
  await until(() => sleeps(world).length === 1);
  expect([card.withdrawn, world.read('made')]).toEqual([false, undefined]);
  card.choose('allow_once');
  expect(await asking).toEqual({ stopReason: 'end_turn' });
  process.kill(world.claudes()[0]?.pid ?? Number.NaN, 'SIGKILL');
  await listed(0);
});

test('each kind of task is stopped by itself in mid-turn, and the turn and a draft are left alone', async () => {
  const script = "export const meta = { name: 'pair', description: 'Flow', phases: [] };\nawait agent('flow-job');";
  const calls = {
    first: delegate('first'),
    second: delegate('second', { description: 'Look again' }),
    flow: toolUse('Workflow', { script }),
    mate: delegate('mate', { name: 'mate' }),
    monitor: toolUse('Monitor', { description: 'Watch', command: 'sleep 71', timeout_ms: 90_000 }),
  };
  const writing = hold();
  const world = await sceneHere(
    (request) => {
      if (jobOf(request)) return [hold()];
      if (request.prompt === 'Go') return Object.values(calls);
      return request.results.length > 0 ? [text(['Writing\n', writing, 'on.'])] : [text('Ok.')];
    },
    { env: { CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1' } },
  );
  const session = await world.session({ onCard: (card) => card.choose('allow_once') });
  const viewer = await joinSession(session.id, { name: 'a page', view: 'terminal' });
  void viewer.follow(() => {});
  const tasks = () => viewer.status.background ?? [];
  const working = () => world.model.requests.flatMap((request) => (!request.hungUp && jobOf(request)) || []).sort();
  const turn = session.prompt('Go');
  await until(() => session.text().includes('Writing') && working().length === 4 && tasks().length === 5);
  expect(
    tasks()
      .map(({ kind, title }) => `${kind} ${title}`)
      .sort(),
  ).toEqual(['command Watch', 'subagent @mate: Look', 'subagent Look', 'subagent Look again', 'subagent pair: Flow']);
  const terminal = world.terminal(['attach'], { cols: 50, rows: 14 });
  await until(() => terminal.screen().includes('❯'));
  terminal.type('half a thought');
  await until(() => terminal.screen().includes('half a thought'));

  let left = working();
  for (const name of ['first', 'mate', 'monitor', 'second', 'flow'] as const) {
    await viewer.stopTask(tasks().find(({ callId }) => callId === calls[name].id)?.id ?? '');
    left = left.filter((job) => job !== name);
    await until(() => working().length <= left.length);
    expect(working()).toEqual(left);
  }
  await until(() => tasks().length === 0 && sleeps(world).length === 0);
  writing.release();
  expect(await turn).toEqual({ stopReason: 'end_turn' });
  expect(session.text()).toContain('Writing\non.');
  await until(() => terminal.screen().includes('half a thought'));
});
