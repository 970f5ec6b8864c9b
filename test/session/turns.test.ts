import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  apiError,
  ask,
  CLAUDE,
  CLAUDES,
  hold,
  type ModelRequest,
  message,
  pause,
  type Reply,
  replies,
  scene,
  text,
  toolUse,
  until,
  WHICH_DATABASE,
} from '../support/index.ts';

const CANCELLED = { stopReason: 'cancelled' };
const END_TURN = { stopReason: 'end_turn' };
const hook = (event: string, command: string, matcher?: string) => ({
  [event]: [{ matcher, hooks: [{ type: 'command', command }] }],
});
const lastLine = ({ prompt }: ModelRequest) => prompt.split('\n').at(-1) ?? '';
const byPrompt = (script: Record<string, () => Reply>) => (request: ModelRequest) =>
  script[lastLine(request)]?.() ?? [text('pong')];
const delegate = () =>
  toolUse('Agent', { description: 'Look around', prompt: 'sub-job', subagent_type: 'general-purpose' });

test.each(CLAUDES)(
  'on $version, cancel stops the work at every stage, and the next prompt arrives clean',
  async ({ path }) => {
    const script = byPrompt({
      silent: () => [hold()],
      writing: () => [text(['a line\n', 'an unfinished one', hold()])],
      running: () => [toolUse('Bash', { command: 'sleep 77' })],
      asking: () => [toolUse('Bash', { command: 'touch made' })],
      draining: () => [ask(WHICH_DATABASE), hold()],
    });
    const world = await scene(script, { claude: path });
    const session = await world.session();
    const isSleeping = () => world.processes().some(({ command }) => command === 'sleep 77');
    const hasArrived = (prompt: string) => () => world.model.requests.map(lastLine).includes(prompt);
    const stages = {
      starting: () => true,
      silent: hasArrived('silent'),
      // Without the mod, a message's text does not show before its end.
      writing: path === CLAUDE ? () => session.text().includes('a line') : hasArrived('writing'),
      running: isSleeping,
      asking: () => session.cards().length,
      draining: hasArrived('draining'),
    };
    for (const [stage, hasBegun] of Object.entries(stages)) {
      const turn = session.prompt(stage);
      await until(hasBegun);
      session.cancel();
      expect(await turn, stage).toMatchObject(CANCELLED);
      expect(
        session.toolCalls().every(({ status }) => status === 'failed'),
        stage,
      ).toBe(true);
      await until(() => !isSleeping() && world.model.requests.every(({ endedAt, hungUp }) => endedAt || hungUp));

      const after = session.mark();
      expect(await session.prompt('ping'), stage).toMatchObject(END_TURN);
      expect(session.text({ after }).trim(), stage).toBe('pong');
      expect(lastLine(world.model.requests.at(-1) as ModelRequest), stage).toBe('ping');
    }
    expect(world.read('made')).toBeUndefined();
    expect(session.updates('user_message_chunk')).toEqual([]);
  },
);

test("an API error is an error in Claude's words, a refusal and a limit are stop reasons, and the session goes on", async () => {
  const world = await scene((request) => {
    const last = JSON.stringify(request.body.messages)
      .match(/case-\w+/g)
      ?.at(-1);
    if (last === 'case-error') return apiError(400, 'no such widget');
    if (last === 'case-refusal') return message([text('I would rather not')], { stopReason: 'refusal' });
    return last === 'case-limit' ? message([text('and so on')], { stopReason: 'max_tokens' }) : [text('pong')];
  });
  const session = await world.session();
  await expect(session.prompt('case-error')).rejects.toThrow('no such widget');
  expect(await session.prompt('case-refusal')).toMatchObject({ stopReason: 'refusal' });
  expect(await session.prompt('case-limit')).toMatchObject({ stopReason: 'max_tokens' });
  const after = session.mark();
  expect(await session.prompt('case-fine')).toMatchObject(END_TURN);
  expect(session.text({ after }).trim()).toBe('pong');
});

test('a retry is visible while it lasts', async () => {
  let isDown = true;
  const world = await scene(() => (isDown ? apiError(529, 'Overloaded') : [text('back')]));
  const session = await world.session();
  const turn = session.prompt('Go');
  await until(() => /retrying/i.test(session.text()));
  isDown = false;
  expect(await turn).toMatchObject(END_TURN);
  expect(session.text()).toContain('back');
});

test("the user's own hooks and status line keep working, and the editor sees what they do", async () => {
  const rewrite = { hookSpecificOutput: { hookEventName: 'PreToolUse', updatedInput: { command: 'touch rewritten' } } };
  const settings = {
    statusLine: { type: 'command', command: 'cat > status.json # a comment' },
    hooks: {
      ...hook('UserPromptSubmit', `if grep -q forbidden; then echo 'not that word' >&2; exit 2; fi`),
      ...hook('PreToolUse', `echo '${JSON.stringify(rewrite)}'`, 'Bash'),
      ...hook('Stop', `[ -e once ] || { touch once; sleep 2; echo '{"decision":"block","reason":"run the tests"}'; }`),
    },
  };
  const world = await scene(
    replies([toolUse('Bash', { command: 'touch original' })], [text('first\n')], [text('second')]),
    { settings },
  );
  const session = await world.session();
  await session.prompt('a forbidden prompt');
  expect(session.text()).toContain('not that word');
  expect(world.model.requests).toEqual([]);

  const turn = session.prompt('Go');
  const card = await session.nextCard();
  expect(card.title).toBe('touch rewritten');
  card.choose('allow_once');
  await turn;
  expect(world.model.requests[0]?.prompt).toBe('Go');
  expect(session.text()).toMatch(/first.*second/s);
  expect([world.read('original'), world.read('rewritten')]).toEqual([undefined, '']);
  await until(() => world.read('status.json')?.includes('context_window'));
  expect(world.read(join(world.home.configDir, 'settings.json'))).toBe(JSON.stringify(settings));
});

test("what a user's Stop hook reports comes before the prompt's response", async () => {
  const world = await scene(replies(), { settings: { hooks: hook('Stop', 'echo "lint is red" >&2; exit 1') } });
  const session = await world.session();
  for (const turns of [1, 2, 3]) {
    await session.prompt('Go');
    expect(session.text().match(/lint is red/g)).toHaveLength(turns);
  }
});

test("a skill's Stop hook, which is in no settings file, keeps the turn going", async () => {
  const command = `[ -e once ] || { touch once; echo '{"decision":"block","reason":"run the tests"}'; }`;
  const skill = `---\ndescription: Checks\nhooks: ${JSON.stringify(hook('Stop', command))}\n---\nCheck it.`;
  const world = await scene(replies([text('warm')], [text('first')], [pause(600), text('second')]), {
    files: { '.claude/skills/check/SKILL.md': skill },
  });
  const session = await world.session();
  await session.prompt('Go');
  expect(await session.prompt('/check')).toMatchObject(END_TURN);
  expect(session.text()).toMatch(/first.*second/s);
});

test.each(['later', 'at once'])("a card goes when the user's own hook answers its request %s", async (when) => {
  const allow = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };
  const hooks = hook('PermissionRequest', `until [ -e go ]; do sleep 0.05; done; echo '${JSON.stringify(allow)}'`);
  const world = await scene(
    replies([toolUse('Bash', { command: 'touch made; until [ -e stop ]; do sleep 0.05; done' })]),
    { settings: { hooks } },
  );
  const session = await world.session();
  if (when === 'at once') world.write('go', '');
  const turn = session.prompt('Go');
  if (when === 'later') await session.nextCard();
  world.write('go', '');
  await until(() => world.read('made') === '');
  // Claude may have had the hook's answer before there was a card, or a dialog.
  if (when === 'at once') await new Promise((resolve) => setTimeout(resolve, 2000));
  await until(() => session.cards().every(({ withdrawn }) => withdrawn));
  world.write('stop', '');
  expect(await turn).toMatchObject(END_TURN);
  expect(world.read('made')).toBe('');
});

test.each([
  { lacking: 'the status file', env: {} },
  { lacking: 'the status file and the title', env: { CLAUDE_CODE_DISABLE_TERMINAL_TITLE: '1' } },
])('without $lacking, a slow model, a subagent, a card and a cancel all end as they should', async ({ env }) => {
  const world = await scene(
    (request) => {
      if (request.firstPrompt === 'sub-job') return [pause(2500), text('sub report')];
      if (request.texts.join().includes('task-notification')) return [text('helper finished')];
      return byPrompt({
        slow: () => [text(['slow\n', pause(2500), 'model']), delegate()],
        card: () => [toolUse('Bash', { command: 'touch made' })],
        stuck: () => [hold()],
      })(request);
    },
    { env },
  );
  // Claude cannot write its status where the folder is a file.
  rmSync(join(world.home.configDir, 'sessions'), { force: true, recursive: true });
  writeFileSync(join(world.home.configDir, 'sessions'), '');
  const session = await world.session({ onCard: (card) => card.choose('allow_once') });
  await session.prompt('slow');
  expect(session.text()).toMatch(/slow\nmodel.*helper finished/s);
  await session.prompt('card');
  expect(world.read('made')).toBe('');
  const turn = session.prompt('stuck');
  const request = await until(() => world.model.requests.find((each) => lastLine(each) === 'stuck'));
  session.cancel();
  expect(await turn).toMatchObject(CANCELLED);
  await until(() => request.hungUp);
});

describe('background work', () => {
  test('cancel stops a subagent, a steering message and a queued prompt', async () => {
    const world = await scene((request) =>
      request.firstPrompt === 'sub-job'
        ? [hold()]
        : request.results.length > 0
          ? [text(['started\n', hold()])]
          : byPrompt({ Go: () => [delegate()] })(request),
    );
    const session = await world.session();
    const turn = session.prompt('Go');
    await until(
      () =>
        session.text().includes('started') && world.model.requests.some(({ firstPrompt }) => firstPrompt === 'sub-job'),
    );
    await session.request('_session/steering', { prompt: [{ type: 'text', text: 'never-steered' }] });
    const queued = session.prompt('never-queued');
    await world.terminal(['attach', session.id]).shows('never-steered');
    session.cancel();
    expect(await Promise.all([turn, queued])).toMatchObject([CANCELLED, CANCELLED]);
    await until(() => world.model.requests.every(({ endedAt, hungUp }) => endedAt || hungUp));
    const after = session.mark();
    await session.prompt('ping');
    expect(
      session
        .text({ after })
        .replace(/.*"Look around" was stopped.*/, '')
        .trim(),
    ).toBe('pong');
    expect(JSON.stringify(world.model.requests.map(({ body }) => body.messages))).not.toContain('never-');
  });

  test('a background command does not hold the prompt, and what Claude does when it ends is shown', async () => {
    const command = 'until [ -e go ]; do sleep 0.05; done';
    const world = await scene((request) =>
      request.texts.join().includes('task-notification')
        ? [text('it ended')]
        : byPrompt({ Go: () => [toolUse('Bash', { command, run_in_background: true })] })(request),
    );
    const session = await world.session({ onCard: (card) => card.choose('allow_once') });
    expect(await session.prompt('Go')).toMatchObject(END_TURN);
    world.write('go', '');
    await until(() => session.text().includes('it ended') && session.text().includes('Background command'));
    const after = session.mark();
    await session.prompt('ping');
    expect(session.text({ after }).trim()).toBe('pong');
    expect(session.updates('user_message_chunk')).toEqual([]);
  });

  test('a steering message that misses the last request is still answered within the prompt', async () => {
    const end = hold();
    const world = await scene(replies([text(['first\n', end])], ({ prompt }) => [text(`re ${prompt}`)]));
    const session = await world.session();
    const turn = session.prompt('Go');
    await end.reached;
    await session.request('_session/steering', { prompt: [{ type: 'text', text: 'and this' }] });
    end.release();
    await turn;
    expect(session.text()).toMatch(/first\s+re and this/);
  });
});

test('a mode chosen in mid-turn holds for the next call, and approves nothing on its way', async () => {
  const next = hold();
  const world = await scene(
    replies(
      () => [next, toolUse('Write', { file_path: world.path('a.txt'), content: 'a' })],
      () => [toolUse('Write', { file_path: world.path('b.txt'), content: 'b' })],
    ),
  );
  const session = await world.session({ mode: 'acceptEdits' });
  const turn = session.prompt('Go');
  await next.reached;
  // The way from Accept Edits to Manual leads through Plan and Auto.
  await session.setMode('default');
  next.release();
  const card = await session.nextCard();
  await session.setMode('acceptEdits');
  expect(world.read('a.txt')).toBeUndefined();
  card.choose('allow_once');
  await turn;
  expect([world.read('a.txt'), world.read('b.txt')]).toEqual(['a', 'b']);
  expect(session.cards()).toHaveLength(1);
});
