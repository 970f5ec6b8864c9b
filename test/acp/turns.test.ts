import { describe, expect, test } from 'vitest';
import { allow, PROFILES, shownText, userText } from '../support/clients.ts';
import { apiError, hold, message, replies, type Session, scene, text, toolUse, until } from '../support/index.ts';

const MAY_RUN_COMMANDS = { settings: { permissions: { allow: ['Bash'] } } };

/** A command that ends when the test writes the file `name`. */
const waitFor = (name: string) => `until [ -e ${name} ]; do sleep 0.05; done`;
const steer = (session: Session, words: string) =>
  session.request('_session/steering', { prompt: [{ type: 'text', text: words }] });

function terminalOutput(session: Session) {
  const pieces = session.updates('tool_call_update').map(({ _meta }) => _meta?.terminal_output as { data: string });
  return pieces.map((piece) => piece?.data ?? '').join('');
}

describe.each(PROFILES)('in a %s client', (profile) => {
  test("a subagent's calls, card and report stand under its parent, and the prompt waits for it", async () => {
    const parent = toolUse('Agent', { description: 'Survey', prompt: 'Look around', subagent_type: 'general-purpose' });
    const child = toolUse('Bash', { command: 'touch surveyed' });
    const world = await scene(({ firstPrompt, texts, results }) => {
      if (firstPrompt.includes('Look around')) return results.length > 0 ? [text('Found a heron.')] : [child];
      if (texts.join().includes('task-notification')) return [text('The survey is in.')];
      return results.length > 0 ? [text('Started it.')] : [parent];
    });
    const session = await world.session({ profile });
    const turn = session.prompt('Delegate');

    const card = await session.nextCard();
    expect(card.id).toBe(child.id);
    expect(shownText(card.toolCall)).toMatch(/Asked by the subagent/);
    await until(() => session.text().includes('Started it.'));
    allow(card);
    expect(await turn).toEqual({ stopReason: 'end_turn' });

    expect(session.text()).toMatch(/^Started it\.\s*(Agent "Survey" finished\.\s*)?The survey is in\.$/);
    expect(userText(session)).toBe('');
    expect(world.read('surveyed')).toBe('');
    expect(session.toolCalls()).toMatchObject([
      { toolCallId: parent.id, status: 'completed' },
      { toolCallId: child.id, status: 'completed', _meta: { claudeCode: { parentToolUseId: parent.id } } },
    ]);
    expect(shownText(session.toolCalls()[0])).toContain('Found a heron.');
  });

  test('steering joins the turn, a second prompt waits for it, and cancel drops both', async () => {
    const world = await scene(({ prompt, results }) => {
      if (results.length > 0 && !prompt.includes('Still there?')) return [text('Finished.')];
      const [, gate] = /^Wait for (\w+)$/.exec(prompt) ?? [];
      return gate ? [toolUse('Bash', { command: `touch at-${gate}; ${waitFor(gate)}; echo through` })] : [text('Yes.')];
    }, MAY_RUN_COMMANDS);
    const session = await world.session({ profile });

    const first = session.prompt('Wait for go');
    await until(() => world.read('at-go') === '');
    const second = session.prompt('Are you done?');
    expect(await steer(session, 'Also the docs')).toEqual({ outcome: 'injected' });
    world.write('go', '');
    expect(await Promise.all([first, second])).toEqual(Array(2).fill({ stopReason: 'end_turn' }));
    const [, steered, queued] = world.model.requests;
    expect(JSON.stringify(steered?.blocks)).toMatch(/through.*Also the docs/);
    expect(JSON.stringify(steered?.blocks)).not.toContain('Are you done?');
    expect(queued?.prompt).toBe('Are you done?');
    expect(userText(session)).toBe('');

    const doomed = [session.prompt('Wait for never')];
    await until(() => world.read('at-never') === '');
    doomed.push(session.prompt('Dropped prompt'));
    await steer(session, 'Dropped steering');
    session.cancel();
    expect(await Promise.all(doomed)).toEqual(Array(2).fill({ stopReason: 'cancelled' }));
    expect(session.toolCalls().map(({ status }) => status)).toEqual(['completed', 'failed']);

    const mark = session.mark();
    expect(await steer(session, 'Still there?')).toEqual({ outcome: 'startedNewTurn' });
    await until(() => session.text({ after: mark }).includes('Yes.'));
    expect(JSON.stringify(world.model.requests.at(-1)?.body.messages)).not.toContain('Dropped');
  });

  test("a command's output, the usage, the title and a compaction show as far as the client can take them", async () => {
    const command = `echo early; touch begun; ${waitFor('go')}\necho late; exit 3`;
    const usage = { input_tokens: 50_000, output_tokens: 100 };
    const world = await scene(
      replies([toolUse('Bash', { command })], message([text('It failed.')], { usage })),
      MAY_RUN_COMMANDS,
    );
    const session = await world.session({ profile });
    const turn = session.prompt('Run it');
    await until(() => (profile === 'zed' ? terminalOutput(session).includes('early') : world.read('begun') === ''));
    await until(() => session.toolCalls()[0]?.status === 'in_progress');
    world.write('go', '');
    await turn;

    const [call] = session.toolCalls();
    if (profile === 'zed') {
      expect(terminalOutput(session).trim()).toBe('early\nlate');
      expect(call).toMatchObject({
        title: command,
        content: [{ type: 'terminal', terminalId: call?.toolCallId }],
        _meta: { terminal_info: { terminal_id: call?.toolCallId }, terminal_exit: { exit_code: 3 } },
      });
    } else {
      expect(shownText(call)).toContain(command);
      expect(shownText(call)).toContain('early\nlate');
      expect(JSON.stringify(session.updates())).not.toContain('terminal_');
    }
    expect(call).toMatchObject({ status: 'failed', rawOutput: { exitCode: 3 } });
    const used = await until(() =>
      session.updates('usage_update').find(({ used, cost }) => used >= 50_000 && cost?.amount),
    );
    expect(used.size).toBeGreaterThan(used.used);
    expect(used.cost?.currency).toBe('USD');

    await session.prompt('/rename Heron watch');
    await until(() => session.updates('session_info_update').at(-1)?.title === 'Heron watch');

    const after = session.mark();
    await session.prompt('/compact');
    const phases = session.updates('compaction_update').map(({ status }) => status);
    expect(phases).toEqual(profile === 'zed' ? ['in_progress', 'completed'] : []);
    expect(session.updates('compaction_summary_chunk')).toHaveLength(profile === 'zed' ? 1 : 0);
    if (profile !== 'zed') expect(session.text({ after })).toMatch(/Compacting.*was compacted/s);
  });
});

test('what Claude does by itself is shown, with its error, and a later prompt gets its own reply', async () => {
  const background = toolUse('Bash', { command: waitFor('go'), run_in_background: true });
  const thought = hold();
  const unprompted = replies(
    [background],
    [text('It runs.')],
    [text('It has ended.\n'), thought, toolUse('Bash', { command: 'echo doomed' })],
  );
  const world = await scene((request) => {
    if (request.prompt.includes('Anything new?')) return [text('Your own reply.')];
    return request.results[0]?.text.includes('doomed') ? apiError(400, 'no such widget') : unprompted(request);
  }, MAY_RUN_COMMANDS);
  const session = await world.session({ profile: 'zed' });
  expect(await session.prompt('Start it')).toEqual({ stopReason: 'end_turn' });

  world.write('go', '');
  await until(() => session.text().includes('It has ended.'));
  const later = session.prompt('Anything new?');
  thought.release();
  expect(await later).toEqual({ stopReason: 'end_turn' });
  expect(session.text()).toMatch(/It has ended\..*no such widget.*Your own reply\.$/s);
  expect(userText(session)).toBe('');
});

test('a task list is a plan', async () => {
  const task = (subject: string) => toolUse('TaskCreate', { subject, description: subject });
  const world = await scene(
    replies([task('Dig')], [task('Plant')], [toolUse('TaskUpdate', { taskId: '1', status: 'in_progress' })]),
    { env: { CLAUDE_CODE_ENABLE_TODO_TOOLS: '1', ENABLE_TOOL_SEARCH: 'false' } },
  );
  const session = await world.session({ profile: '0.4.5' });
  await session.prompt('Make a garden');
  expect(session.updates('plan').at(-1)?.entries).toMatchObject([
    { content: 'Dig', status: 'in_progress' },
    { content: 'Plant', status: 'pending' },
  ]);
});
