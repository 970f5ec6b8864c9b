import { describe, expect, test } from 'vitest';
import { allow, picker, shownText } from '../support/clients.ts';
import { type ModelRequest, mcpServer, replies, scene, text, toolUse, until } from '../support/index.ts';

describe('a permission card', () => {
  test('shows what will run, and allows once, always or not at all', async () => {
    const command = 'mkdir -p out &&\n  touch "out/a b" # ``` is no fence';
    const world = await scene(({ prompt, results }) => {
      if (results.length > 0) return [text('Done.')];
      return [prompt.includes('run') ? toolUse('Bash', { command }) : write(prompt)];
    });
    const write = (name: string) => toolUse('Write', { file_path: world.path(name), content: 'hello\n' });
    const session = await world.session();
    const answer = async (prompt: string, button: string) => {
      const turn = session.prompt(prompt);
      const card = await session.nextCard();
      card.choose(button);
      expect(await turn).toEqual({ stopReason: 'end_turn' });
      return card;
    };

    const shell = await answer('run it', 'reject_once');
    expect(shownText(shell.toolCall)).toContain(command);
    expect(shell.toolCall).toMatchObject({ kind: 'execute', title: command, rawInput: { command } });
    expect(world.read('out/a b')).toBeUndefined();
    expect(world.lastResult()?.isError).toBe(true);

    const once = await answer('one.txt', 'allow_once');
    const diff = { type: 'diff', path: world.path('one.txt'), oldText: null, newText: 'hello\n' };
    expect(once.toolCall).toMatchObject({ kind: 'edit', locations: [{ path: diff.path }] });
    expect(once.toolCall?.content?.[0]).toEqual(diff);
    expect(once.options.map(({ kind }) => kind)).toEqual(['allow_once', 'allow_always', 'reject_once']);
    expect(once.options[1]?.name).toMatch(/edits.*session/i);

    await answer('two.txt', 'allow_always');
    await session.prompt('three.txt');
    expect(['one.txt', 'two.txt', 'three.txt'].map((name) => world.read(name))).toEqual(Array(3).fill('hello\n'));
    expect(session.cards()).toHaveLength(3);
    expect(session.updates('current_mode_update').at(-1)?.currentModeId).toBe('acceptEdits');
    expect(session.toolCalls().map(({ status }) => status)).toEqual(['failed', 'completed', 'completed', 'completed']);
    expect(session.toolCalls()[1]?.content).toContainEqual(diff);
  });

  test('shows its command once, and ends the turn where the client means it to', async () => {
    const world = await scene(({ prompt }) =>
      !/One|Two/.test(prompt)
        ? [text('Went on.')]
        : [toolUse('Bash', { command: 'touch made', description: 'Make it' })],
    );
    const session = await world.session();
    const dismissed = session.prompt('One');
    const card = await session.nextCard();
    expect([card.title, shownText(card.toolCall)]).toEqual(['touch made', 'Make it']);
    // CodeCompanion's Cancel.
    card.cancel();
    expect(await dismissed).toEqual({ stopReason: 'cancelled' });

    // agent-shell's Reject.
    const refused = session.prompt('Two');
    (await session.nextCard()).choose('reject_once');
    session.cancel();
    expect(await refused).toEqual({ stopReason: 'cancelled' });
    expect([world.model.requests.length, world.read('made')]).toEqual([2, undefined]);
    expect(session.text()).not.toMatch(/Went on|already answered/);
  });

  test('that the client fails on is no denial: the conversation says how to answer it', async () => {
    const world = await scene(replies([toolUse('Bash', { command: 'touch made' })]));
    const session = await world.session({ profile: 'zed', onCard: (card) => card.fail() });
    const turn = session.prompt('Make it');

    const [, line = ''] = await until(() => /tandem (permit allow[\w -]*\w)/.exec(session.text()), 'the permit line');
    expect(world.model.requests).toHaveLength(1);
    expect(await world.tandem(line.split(' '))).toMatchObject({ code: 0 });
    await turn;
    expect(world.read('made')).toBe('');
  });
});

describe('a plan card', () => {
  const writePlan = ({ body }: ModelRequest) => {
    const [file_path] = /\/[^ "\\`]*plans\/[^ "\\`]*\.md/.exec(JSON.stringify(body)) ?? [];
    return [toolUse('Write', { file_path, content: '# Plan\n1. Paint the shed\n' })];
  };
  const propose = () => [text('Here is why.'), toolUse('ExitPlanMode', {})];

  test('follows its explanation, ends the turn on "keep planning", and picks the next mode', async () => {
    const edit = () => [toolUse('Write', { file_path: world.path('shed.txt'), content: 'red' })];
    const world = await scene(replies(writePlan, propose, propose, edit));
    const session = await world.session({ profile: 'zed', mode: 'plan' });

    const planning = session.prompt('Plan it');
    const first = await session.nextCard();
    expect(session.text({ before: first })).toContain('Here is why.');
    expect(shownText(first.toolCall)).toContain('1. Paint the shed');
    expect(first.options).toMatchObject([
      { kind: 'allow_once', name: expect.stringMatching(/approve each edit/i) },
      { kind: 'allow_always', name: expect.stringMatching(/accept edits/i) },
      { kind: 'allow_always', name: expect.stringMatching(/clear the context/i) },
      { kind: 'allow_always', name: expect.stringMatching(/auto/i) },
      { kind: 'reject_once', name: expect.stringMatching(/keep planning/i) },
    ]);
    first.choose('reject_once');
    expect(await planning).toEqual({ stopReason: 'end_turn' });
    expect(world.model.requests).toHaveLength(2);
    expect(picker(session, 'mode')?.currentValue).toBe('plan');

    const working = session.prompt('Make it red');
    (await session.nextCard()).choose(/accept edits/i);
    await working;
    expect(world.read('shed.txt')).toBe('red');
    expect(session.cards()).toHaveLength(2);
    expect(session.updates('current_mode_update').at(-1)?.currentModeId).toBe('acceptEdits');
    expect(picker(session, 'mode')?.currentValue).toBe('acceptEdits');
  });

  test('can be carried out in an empty context, within the same prompt', async () => {
    const edit = () => [toolUse('Write', { file_path: world.path('shed.txt'), content: 'red' })];
    const world = await scene(replies(writePlan, propose, edit));
    const session = await world.session({ mode: 'plan', capabilities: { plan: {} } });
    const turn = session.prompt('Plan the herons');
    (await session.nextCard()).choose(/clear the context/);
    expect(await turn).toMatchObject({ stopReason: 'end_turn' });

    const [, , fresh] = world.model.requests;
    expect(JSON.stringify(fresh?.body.messages)).toContain('Paint the shed');
    expect(JSON.stringify(fresh?.body.messages)).not.toMatch(/Plan the herons|Here is why/);
    expect(fresh?.prompt).not.toContain('Paint the shed');
    expect([world.read('shed.txt'), session.cards().length]).toEqual(['red', 1]);
    expect(session.toolCalls().map(({ status }) => status)).toEqual(['completed', 'completed', 'completed']);
    expect(session.updates('plan_update')).toMatchObject([{ plan: { content: expect.stringContaining('the shed') } }]);
  });

  test('gives a client that approves everything the most cautious mode', async () => {
    const world = await scene(replies(writePlan, propose));
    const session = await world.session({ capabilities: { plan: {} }, mode: 'plan', onCard: allow });
    await session.prompt('Plan it');
    expect(session.updates('plan_update')).toMatchObject([{ plan: { content: expect.stringContaining('the shed') } }]);
    expect(world.lastResult()?.text).toMatch(/approved/i);
    expect(session.updates('current_mode_update').at(-1)?.currentModeId).toBe('default');
  });
});

describe("an MCP server's form", () => {
  const LINK = { mode: 'url', message: 'Sign in', url: 'https://example.com/sign-in', elicitationId: 'e1' };

  /** The model has the server show the form that the prompt holds as JSON. */
  async function eliciting(profile: 'zed' | 'bare') {
    const world = await scene(
      ({ prompt, results }) =>
        results.length > 0 ? [text('Done.')] : [toolUse('mcp__test__elicit', JSON.parse(prompt))],
      { settings: { permissions: { allow: ['mcp__test'] } }, env: { ENABLE_TOOL_SEARCH: 'false' } },
    );
    const session = await world.session({
      profile,
      capabilities: profile === 'zed' ? { elicitation: { form: {}, url: {} } } : {},
      mcpServers: [mcpServer()],
    });
    const elicit = async (form: object = {}) => {
      const turn = session.prompt(JSON.stringify(form));
      return { card: await session.nextCard(), serverGot: turn.then(() => JSON.parse(world.lastResult()?.text ?? '')) };
    };
    return { world, session, elicit };
  }

  test('is a form, whose content, refusal and dismissal each reach the server', async () => {
    const { session, elicit } = await eliciting('zed');
    const filled = await elicit();
    expect(filled.card.title).toBe('test asks: Where should this be deployed?');
    expect(filled.card.fields).toMatchObject({ region: { enum: ['eu', 'us'] } });
    filled.card.submit({ region: 'us' });
    expect(await filled.serverGot).toEqual({ action: 'accept', content: { region: 'us' } });

    const region = { type: 'string', enum: ['eu', 'us'], enumNames: ['Europe', 'America'] };
    const named = await elicit({ requestedSchema: { type: 'object', properties: { region } } });
    const oneOf = [
      { const: 'eu', title: 'Europe' },
      { const: 'us', title: 'America' },
    ];
    expect(named.card.fields).toEqual({ region: { type: 'string', oneOf } });
    named.card.submit({ region: 'eu' });
    expect(await named.serverGot).toEqual({ action: 'accept', content: { region: 'eu' } });

    const link = await elicit(LINK);
    expect(link.card.params).toMatchObject({ mode: 'url', url: LINK.url, message: 'test asks: Sign in' });
    link.card.respond({ result: { action: 'accept' } });
    expect(await link.serverGot).toMatchObject({ action: 'accept' });

    for (const action of ['decline', 'cancel'] as const) {
      const { card, serverGot } = await elicit();
      card[action]();
      expect(await serverGot).toMatchObject({ action });
    }

    for (const content of [{}, { region: '' }]) {
      const { card, serverGot } = await elicit();
      const after = session.mark();
      card.submit(content);
      const buttons = await Promise.race([session.nextCard(), serverGot]);
      expect(session.text({ after })).toContain('"region" is required');
      buttons.choose('eu');
      expect(await serverGot).toEqual({ action: 'accept', content: { region: 'eu' } });
    }
  });

  test('is buttons that approving does not fill in, and a longer one is left to a terminal', async () => {
    const { world, session, elicit } = await eliciting('bare');
    const picked = await elicit();
    picked.card.choose('us');
    expect(await picked.serverGot).toEqual({ action: 'accept', content: { region: 'us' } });

    const link = await elicit(LINK);
    expect(shownText(link.card.toolCall)).toContain(LINK.url);
    link.card.choose('open the link');
    expect(await link.serverGot).toMatchObject({ action: 'accept' });

    const approved = await elicit();
    allow(approved.card);
    expect(await approved.serverGot).toMatchObject({ action: 'cancel' });

    const properties = { name: { type: 'string', title: 'Name' }, copies: { type: 'integer' } };
    const long = await elicit({ requestedSchema: { type: 'object', properties } });
    expect(shownText(long.card.toolCall)).toMatch(/- Name\n- copies/);
    long.card.choose('Fill it in from a terminal');
    await until(() => session.text().includes('tandem permit allow'));
    await world.tandem(['permit', 'allow', '--input', '{"name": "Ada", "copies": 2}']);
    expect(await long.serverGot).toEqual({ action: 'accept', content: { name: 'Ada', copies: 2 } });
  });
});
