import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import {
  apiError,
  hold,
  type ModelRequest,
  pause,
  replies,
  type Script,
  text,
  toolUse,
} from '../../src/testing/index.ts';
import { IS_THOROUGH, type Scene, type Session, scene, until } from '../support/index.ts';

/** A line for each call: its parent's title, its own, its status and its last words. */
function callsOf(session: Session) {
  const calls = session.toolCalls();
  return calls.map(({ title, status, content, _meta }) => {
    const { parentToolUseId } = (_meta?.claudeCode ?? {}) as { parentToolUseId?: string };
    const parent = calls.find(({ toolCallId }) => toolCallId === parentToolUseId);
    const words = JSON.stringify(content)
      .match(/(first|second) report/g)
      ?.at(-1);
    return [parent && `${parent.title} >`, title, status, words].filter(Boolean).join(' ');
  });
}

/** The text without the fences that a notice of several lines comes in. */
const wordsOf = (session: Session) => session.text().replaceAll('```', '');

/** The last prompt ends only once all before it is in the transcript, and shows that the session is not stuck. */
async function reloaded(world: Scene, session: Session) {
  expect(await session.prompt('Bye')).toEqual({ stopReason: 'end_turn' });
  await session.editor.close();
  await until(() => world.claudes().length === 0);
  return (await world.editor()).loadSession(session.id);
}

const isSubagent = ({ body }: ModelRequest) => JSON.stringify(body.messages[0]).includes('sub-job');
const cast =
  (main: Script, subagent: Script): Script =>
  (request) =>
    (isSubagent(request) ? subagent : main)(request);
const makeFile = (name: string) => [text(`I need ${name}.`), toolUse('Bash', { command: `touch ${name}` })];

test("a workflow's agents ask in their own words, and their calls are shown under it", async () => {
  const script = `export const meta = { name: 'pair', description: 'Two agents', phases: [] };
await agent('sub-job one', { label: 'Maker' }); return await agent('sub-job two');`;
  const world = await scene(
    cast(
      replies([toolUse('Workflow', { script })], [text('Started.')], [text('Both made.')]),
      replies(makeFile('a'), [text('first report')], makeFile('b'), [text('second report')]),
    ),
  );
  const session = await world.session({ onCard: (card) => card.choose('allow_once') });
  expect(await session.prompt('Go')).toEqual({ stopReason: 'end_turn' });

  const cards = session.cards().map(({ toolCall }) => JSON.stringify(toolCall));
  expect(cards.slice(1)).toEqual([expect.stringMatching(/Maker.*I need a\./), expect.stringContaining('I need b.')]);
  expect(cards.join()).not.toMatch(/may be missing|still/);
  for (const view of [session, await reloaded(world, session)]) {
    expect(callsOf(view)).toEqual([
      'Run workflow pair completed second report',
      'Run workflow pair > touch a completed',
      'Run workflow pair > touch b completed',
    ]);
    expect(wordsOf(view)).toMatch(/Started\.\s*Dynamic workflow "Two agents" completed\.\s*Both made\./);
  }
});

test("a teammate's card stays open while it waits, and its words are not the user's", async () => {
  const leadIsDone = hold();
  const world = await scene(
    cast(
      replies(
        [toolUse('Agent', { description: 'Make a file', name: 'maker', prompt: 'sub-job' })],
        [text('Started.\n'), leadIsDone],
        [text('Thanks.')],
      ),
      replies(makeFile('a'), [toolUse('SendMessage', { to: 'team-lead', summary: 'Done', message: 'It is made' })]),
    ),
    { env: { CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1' } },
  );
  const session = await world.session();
  session.prompt('Go').catch(() => {});
  const card = await session.nextCard();
  expect(JSON.stringify(card.toolCall)).toMatch(/maker.*I need a\./);
  leadIsDone.release();
  await until(() => world.model.requests.filter((request) => !isSubagent(request))[1]?.endedAt);
  // Nothing announces that a card has not been withdrawn, and the screen shows no dialog for this one.
  await sleep(3000);
  expect((await world.tandem(['permit', 'ls'])).stdout).toContain('touch a');
  card.choose('allow_once');
  await until(() => session.text().includes('Thanks.'));

  for (const view of [session, await reloaded(world, session)]) {
    expect(callsOf(view)).toEqual([
      'Make a file completed',
      'Make a file > touch a completed',
      'Make a file > Message to team-lead: Done completed',
    ]);
    expect(wordsOf(view)).toMatch(/Started\.\s*Message from teammate maker:\s*It is made.*Thanks\./s);
    expect(JSON.stringify(view.updates('user_message_chunk'))).not.toContain('It is made');
  }
});

test("a teammate's card stays when the lead's own dialog is answered in a terminal", async () => {
  const leadAsks = hold();
  const world = await scene(
    cast(
      replies(
        [toolUse('Agent', { description: 'Make a file', name: 'maker', prompt: 'sub-job' })],
        [leadAsks, toolUse('Bash', { command: 'touch main' })],
      ),
      replies(makeFile('a')),
    ),
    { env: { CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1' } },
  );
  const session = await world.session();
  session.prompt('Go').catch(() => {});
  const teammates = await session.nextCard();
  const terminal = world.terminal(['attach', session.id]);
  leadAsks.release();
  const leads = await session.nextCard();
  await terminal.shows(/touch main.*Do you want to proceed/s);
  // A dialog ignores keys just after it opens.
  await until(async () => {
    terminal.type('\r');
    await sleep(500);
    return leads.withdrawn;
  });
  await until(() => session.text().includes('Done.'));
  expect([world.read('main'), world.read('a'), teammates.withdrawn]).toEqual(['', undefined, false]);
});

test("an agent's card has its words, although an earlier call of that message has its result", async () => {
  const world = await scene(
    cast(
      replies([toolUse('Agent', { description: 'Make a file', prompt: 'sub-job' })]),
      replies([
        text('I need a.'),
        toolUse('Read', { file_path: 'notes' }),
        pause(900),
        toolUse('Bash', { command: 'touch a' }),
      ]),
    ),
    { files: { notes: 'Some notes.' } },
  );
  const session = await world.session();
  session.prompt('Go').catch(() => {});
  expect(JSON.stringify((await session.nextCard()).toolCall)).toContain('I need a.');
});

test.each(IS_THOROUGH ? ['default', 'auto'] : ['auto'])(
  'a resumed subagent shows each run and each report, in mode %s',
  async (mode) => {
    const report = (words: string) => (request: ModelRequest) =>
      request.toolNames.includes('SubagentHandback')
        ? [toolUse('SubagentHandback', { message: words })]
        : [text(words)];
    const secondRun = hold();
    const main = ({ prompt, body }: ModelRequest) => {
      if (prompt === 'Go') return [toolUse('Agent', { description: 'Look', prompt: 'sub-job' })];
      const to = /agentId: (\w+)/.exec(JSON.stringify(body.messages))?.[1];
      return prompt === 'Again'
        ? [toolUse('SendMessage', { to, summary: 'More', message: 'Look again' })]
        : [text('Ok.')];
    };
    const subagent = (request: ModelRequest) => {
      if (request.texts.join().includes('Look again')) return [secondRun, toolUse('Bash', { command: 'echo two' })];
      if (request.results.length === 0) return [toolUse('Bash', { command: 'echo one' })];
      const printed = request.results[0]?.text ?? '';
      if (/^(one|two)/.test(printed))
        return report(printed.startsWith('one') ? 'first report' : 'second report')(request);
      return [text('Handed back.')];
    };
    const world = await scene(cast(main, subagent));
    const session = await world.session({ onCard: (card) => card.choose('allow_once') });
    await session.setMode(mode);
    await session.prompt('Go');
    const again = session.prompt('Again');
    await until(() => session.toolCalls().find(({ title, status }) => /More/.test(title) && status === 'in_progress'));
    secondRun.release();
    await again;

    for (const view of [session, await reloaded(world, session)]) {
      expect(callsOf(view).map((line) => line.replace(/Message to \w+: /, ''))).toEqual([
        'Look completed first report',
        'Look > echo one completed',
        'More completed second report',
        'More > echo two completed',
      ]);
    }
  },
);

describe('a turn that Claude starts itself shows its cause before its text', () => {
  async function expectShown(world: Scene, session: Session, shown: RegExp) {
    await until(() => session.text().includes('On it.'));
    const loaded = await reloaded(world, session);
    for (const view of [session, loaded]) expect(wordsOf(view)).toMatch(shown);
    expect(loaded.updates('user_message_chunk').map(({ content }) => content)).toMatchObject([
      { text: 'Go' },
      { text: 'Bye' },
    ]);
  }

  test('the end of a background command', async () => {
    const command = 'until [ -e go ]; do sleep 0.1; done';
    const call = toolUse('Bash', { command, description: 'Wait', run_in_background: true });
    const world = await scene(replies([call], [text('Started.')], [text('On it.')]));
    const session = await world.session({ onCard: (card) => card.choose('allow_once') });
    await session.prompt('Go');
    world.write('go', '');
    await expectShown(world, session, /Started\.\s*Background command "Wait" completed.*\s*On it\./);
  });

  test('a schedule, also after a turn that failed', async () => {
    const world = await scene(({ prompt, results }) => {
      if (prompt === 'Go') return [toolUse('CronCreate', { cron: '0 0 1 1 *', prompt: 'Later', durable: true })];
      return results.length > 0 && !prompt ? apiError(400, 'No good') : [text('On it.')];
    });
    const session = await world.session({ onCard: (card) => card.choose('allow_once') });
    await expect(session.prompt('Go')).rejects.toThrow('No good');
    // One that is overdue fires at once, where a new one would wait for the next minute.
    const file = '.claude/scheduled_tasks.json';
    const [task] = JSON.parse(world.read(file) ?? '').tasks;
    const overdue = {
      ...task,
      id: 'abcd1234',
      cron: '* * * * *',
      prompt: 'Check the build',
      createdAt: Date.now() - 600_000,
    };
    world.write(file, JSON.stringify({ tasks: [overdue] }));
    await expectShown(world, session, /No good\s*Running a scheduled prompt:\s*Check the build\s*On it\./);
  });

  test("another session's message", async () => {
    const send = toolUse('SendMessage', { to: 'alpha', summary: 'Hi', message: 'The build is red' });
    const world = await scene(({ prompt, firstPrompt, results }) => {
      if (firstPrompt === 'Tell') return results.length > 0 ? [text('Told.')] : [send];
      return [text(prompt === 'Go' ? 'Ready.' : 'On it.')];
    });
    const session = await world.session({ args: ['--', '--name', 'alpha'] });
    await session.prompt('Go');
    const other = await world.session({ args: ['--', '--name', 'beta'] });
    await other.prompt('Tell');
    await other.editor.close();
    await expectShown(world, session, /Ready\.\s*Message from another session \(beta\):\s*The build is red\s*On it\./);
  });
});
