import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { allow, picker } from '../support/clients.ts';
import { ask, hold, replies, type Scene, scene, text, toolUse, until, WHICH_DATABASE } from '../support/index.ts';

async function hostPid(world: Scene) {
  const [{ pid }] = JSON.parse((await world.tandem(['ls', '--json'])).stdout);
  return pid as number;
}

test('sessions on one connection run side by side, and each is cancelled and closed alone', async () => {
  const stuck = hold();
  const world = await scene(({ prompt, results }) => {
    if (prompt === 'Think') return [text(['Thinking hard.\n', stuck])];
    return results.length > 0 ? [text('Noted.')] : [ask(WHICH_DATABASE)];
  });
  const editor = await world.editor();
  const [thinker, asker] = await Promise.all([editor.newSession(), editor.newSession()]);
  const thinking = thinker.prompt('Think');
  const asking = asker.prompt('Ask');
  const card = await asker.nextCard();
  await until(() => thinker.text().includes('Thinking hard.'));

  expect(await thinker.close()).toEqual({});
  expect(await thinking).toEqual({ stopReason: 'cancelled' });
  await expect(thinker.prompt('Hello?')).rejects.toMatchObject({ code: -32002 });
  await until(() => world.claudes().length === 1);

  expect(card.withdrawn).toBe(false);
  card.choose('SQLite');
  expect(await asking).toEqual({ stopReason: 'end_turn' });
  expect(asker.text()).toBe('Noted.');
  expect(thinker.cards()).toEqual([]);

  // A client may also stop a turn by taking its request back.
  const prompt = [{ type: 'text', text: 'Think' }];
  const response = editor.request('session/prompt', { sessionId: asker.id, prompt });
  await until(() => asker.text().includes('Thinking hard.'));
  editor.notify('$/cancel_request', { requestId: editor.lastRequestId });
  expect(await response).toMatchObject({ stopReason: 'cancelled' });
});

describe('an editor that goes away', () => {
  test.each(['closing stdin', 'SIGTERM'])('by %s with a card open leaves nothing behind', async (how) => {
    const world = await scene(replies([toolUse('Bash', { command: 'touch made' })]));
    const session = await world.session();
    void session.prompt('Make it');
    await session.nextCard();

    if (how === 'SIGTERM') session.editor.child.kill('SIGTERM');
    else session.editor.child.stdin.end();

    expect(await session.editor.exited).toBe(0);
    await until(
      () => world.processes().length === 0,
      () => JSON.stringify(world.processes()),
    );
    expect(readdirSync(join(world.home.home, '.tandem/live'))).toEqual([]);
    expect(world.read('made')).toBeUndefined();
  });

  test('while its session is still starting leaves nothing behind', async () => {
    const world = await scene();
    const editor = await world.editor();
    void editor.request('session/new', { cwd: world.home.cwd, mcpServers: [] });
    await until(() => world.processes().length > 1);
    expect(await editor.close()).toBe(0);
    await until(
      () => world.processes().length === 0,
      () => JSON.stringify(world.processes()),
    );
  });

  test('does not wait for a host that is frozen', async () => {
    const world = await scene();
    const session = await world.session();
    const pid = await hostPid(world);
    process.kill(pid, 'SIGSTOP');
    void session.prompt('x'.repeat(900_000));
    expect(await session.editor.close()).toBe(0);
  });
});

test('a client that stops reading holds up neither Claude nor our exit, and loses nothing', async () => {
  const story = Array.from({ length: 40 }, (_, line) => `${line} ${'word '.repeat(4000)}end\n`).join('');
  const world = await scene(({ prompt, results }) =>
    results.length > 0 ? [text('Done.')] : [text(story), toolUse('Bash', { command: `touch ${prompt}` })],
  );
  const session = await world.session({ args: ['--', '--allowedTools', 'Bash'] });
  const { stdout } = session.editor.child;

  stdout.pause();
  const turn = session.prompt('first');
  await until(() => world.read('first') === '');
  expect(session.text()).not.toContain('39 word');
  stdout.resume();
  await turn;
  expect(session.text()).toBe(`${story}Done.`);

  stdout.pause();
  void session.prompt('second');
  await until(() => world.read('second') === '');
  // What the pipe holds at the exit ends in mid-frame.
  stdout.removeAllListeners('data').removeAllListeners('end');
  session.editor.child.stdin.end();
  await until(() => session.editor.child.exitCode === 0);
  stdout.destroy();
});

test('after its host is killed, cards and calls end, and the next prompt goes on as it was', async () => {
  const world = await scene(replies([text('Remember the heron.')], [toolUse('Bash', { command: 'touch made' })]));
  const session = await world.session();
  await session.prompt('One');
  await session.request('session/set_config_option', { configId: 'model', value: 'sonnet' });
  const turn = session.prompt('Two');
  const card = await session.nextCard();

  process.kill(await hostPid(world), 'SIGKILL');
  await expect(turn).rejects.toThrow(/host process has ended/);
  expect(card.withdrawn).toBe(true);
  expect(session.toolCalls()).toMatchObject([{ status: 'failed' }]);
  allow(card);

  const mark = session.mark();
  expect(await session.prompt('Three')).toEqual({ stopReason: 'end_turn' });
  expect(session.text({ after: mark })).not.toContain('heron');
  const last = world.model.requests.at(-1);
  expect(JSON.stringify(last?.body.messages)).toContain('Remember the heron.');
  expect(last?.model).toContain('sonnet');
  expect(picker(session, 'mode')?.currentValue).toBe('default');
  expect(world.read('made')).toBeUndefined();
});
