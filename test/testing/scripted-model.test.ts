import { existsSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import {
  apiError,
  bareClaude,
  CLAUDES,
  hold,
  KEYS,
  loseConnection,
  mcpConfig,
  message,
  pause,
  replies,
  scene,
  streamError,
  text,
  thinking,
  toolUse,
  until,
  usageHeaders,
  usageLimit,
} from '../support/index.ts';

const MANUAL = ['--permission-mode', 'manual'];
const AUTO = ['--permission-mode', 'auto'];

describe.each(CLAUDES)('the scripted model, under Claude Code $version', ({ path, version }) => {
  test('plays a turn with thinking, a tool call and its result', async () => {
    const read = toolUse('Read', { file_path: 'notes.txt' });
    const world = await scene(
      replies(
        [thinking('Look first.'), text('Reading.'), read],
        message([text('All read.')], { usage: { input_tokens: 4321 } }),
      ),
      { claude: path, files: { 'notes.txt': 'buy oat milk' } },
    );
    const claude = await bareClaude(world, { args: ['--model', 'haiku'] });
    await claude.say('What do my notes say?');

    expect(await claude.hook('Stop')).toMatchObject({ last_assistant_message: 'All read.' });
    expect(world.model.requests.map(({ prompt }) => prompt)).toEqual(['What do my notes say?', '']);
    expect(world.model.requests[1]).toMatchObject({ firstPrompt: 'What do my notes say?', hungUp: false });
    expect(world.model.requests[1]?.model).toContain('haiku');
    expect(world.lastResult()).toEqual({
      toolUseId: read.id,
      text: expect.stringContaining('oat milk'),
      isError: false,
    });
    await until(() => JSON.stringify(claude.transcript()).includes('"input_tokens":4321'));
    expect(JSON.stringify(claude.transcript())).toContain('Look first.');
    expect(claude.transcript()).toContainEqual(expect.objectContaining({ version }));
  });

  test('gives verdicts in Auto mode, where a flagged call does not run', async () => {
    const world = await scene(
      replies(
        [toolUse('Bash', { command: 'touch ../passed' }), pause(50)],
        [toolUse('Bash', { command: 'touch ../flagged' }, { flagged: true })],
      ),
      { claude: path },
    );
    const claude = await bareClaude(world, { args: AUTO });
    await claude.say('Touch both');
    await claude.hook('Stop');

    expect(world.read('../passed')).toBe('');
    expect(world.read('../flagged')).toBeUndefined();
    expect(claude.hooks('PermissionDenied')).toHaveLength(1);
  });
});

describe('the scripted model', () => {
  test('holds the stream in mid-text until the test lets it go', async () => {
    const halfway = hold();
    const world = await scene(replies([text(['First line\n', halfway, 'Second line'])]));
    const claude = await bareClaude(world);
    await claude.say('Two lines, please');

    expect(await claude.hook('MessageDisplay')).toMatchObject({ delta: 'First line\n', final: false });
    expect(world.model.requests[0]?.sent).toHaveLength(1);
    expect(world.model.requests[0]?.endedAt).toBeUndefined();

    halfway.release();
    expect(await claude.hook('Stop')).toMatchObject({ last_assistant_message: 'First line\nSecond line' });
    expect(world.model.requests[0]?.endedAt).toBeDefined();
  });

  test('notices that Claude hung up', async () => {
    const world = await scene(replies([text('Working on it\n'), hold()]));
    const claude = await bareClaude(world);
    await claude.say('Take your time');
    await claude.shows('Working on it');
    expect(world.model.requests[0]?.hungUp).toBe(false);

    claude.type(KEYS.ctrlC);
    await until(() => world.model.requests[0]?.hungUp);
  });

  test('fails with an API error, which Claude retries only if the headers allow it', async () => {
    const world = await scene(
      replies(apiError(529, 'Busy'), apiError(500, 'Out of order', { headers: { 'x-should-retry': 'false' } })),
    );
    const claude = await bareClaude(world);
    await claude.say('Hello');

    expect((await claude.hook('StopFailure')).last_assistant_message).toContain('Out of order');
    expect(world.model.requests).toHaveLength(2);
  });

  test.each([
    ['loses its connection', loseConnection(), true],
    ['is overloaded', streamError(), false],
  ])('%s in mid-text, and Claude asks again', async (_, fault, streamsAgain) => {
    const halfway = hold();
    const world = await scene(replies([text(['First try\n', halfway, fault, 'Never sent'])], [text('Second try')]));
    const claude = await bareClaude(world);
    await claude.say('Hello');
    expect(await claude.hook('MessageDisplay')).toMatchObject({ delta: 'First try\n' });

    halfway.release();
    expect(await claude.hook('Stop')).toMatchObject({ last_assistant_message: 'Second try' });
    expect(world.model.requests).toMatchObject([
      { prompt: 'Hello', sent: [{ text: 'First try\n' }] },
      { prompt: 'Hello' },
    ]);
    expect(!!world.model.requests[1]?.body.stream).toBe(streamsAgain);
  });

  test("tells a subscription its windows' use, and then refuses it at the limit", async () => {
    const headers = usageHeaders({ fiveHour: 42, weekly: 7 });
    const world = await scene(replies(message([text('Within it')], { headers }), usageLimit(3600)), {
      subscription: true,
    });
    const statusLine = { type: 'command', command: 'cat > input.tmp && mv input.tmp input.json' };
    const claude = await bareClaude(world, { settings: { statusLine } });
    await claude.shows('Claude Max');
    expect(world.home.env).not.toHaveProperty('ANTHROPIC_API_KEY');

    await claude.say('Hello');
    const limits = await until(() => JSON.parse(world.read('input.json') ?? '{}').rate_limits);
    expect(limits).toMatchObject({
      five_hour: { used_percentage: expect.closeTo(42) },
      seven_day: { used_percentage: expect.closeTo(7) },
    });

    await claude.hook('Stop');
    await claude.say('More');
    expect(await claude.hook('StopFailure')).toMatchObject({ error: 'rate_limit' });
    await claude.shows(/hit your .*limit/);
  });

  test('stops at the token limit, and Claude asks it to go on', async () => {
    const world = await scene(replies(message([text('The first half')], { stopReason: 'max_tokens' })));
    const claude = await bareClaude(world);
    await claude.say('Write a lot');
    await claude.hook('Stop');

    expect(world.model.requests[1]?.texts.join()).toMatch(/token limit/i);
  });

  test("keeps Claude's request for a title away from the script", async () => {
    const world = await scene(replies([text('For the user')]), {
      sideScript: () => [text('{"title":"Scripted title"}')],
      env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: undefined },
    });
    const claude = await bareClaude(world);
    await claude.say('Please explain how the parser works');
    await claude.shows('For the user');
    await until(() => claude.output().includes('Scripted title'));

    expect(world.model.sideRequests).not.toEqual([]);
    expect(world.model.refused).toContainEqual(expect.stringMatching(/^CONNECT /));
  });

  test('answers without a stream, and counts tokens', async () => {
    const { model } = await scene(replies(), {
      sideScript: () => [text(['a', pause(1), 'b']), toolUse('T', { n: 1 })],
    });
    const body = JSON.stringify({ model: 'some-model', messages: [{ role: 'user', content: 'hi' }] });
    const post = async (path: string) => (await fetch(model.url + path, { method: 'POST', body })).json();

    expect(await post('/v1/messages')).toMatchObject({
      model: 'some-model',
      stop_reason: 'tool_use',
      content: [{ text: 'ab' }, { name: 'T', input: { n: 1 } }],
    });
    expect(await post('/v1/messages/count_tokens?beta=true')).toEqual({ input_tokens: 1000 });
  });
});

describe('a scene', () => {
  test("passes nothing of the test's own environment to Claude's commands", async () => {
    vi.stubEnv('AMBIENT_SECRET', 'must not leak');
    const world = await scene(replies([toolUse('Bash', { command: 'env > seen.txt' })]));
    const claude = await bareClaude(world, { args: [...MANUAL, '--allowedTools', 'Bash'] });
    vi.unstubAllEnvs();
    await claude.say('Show the environment');
    await claude.hook('Stop');

    expect(world.read('seen.txt')).toContain(`HOME=${world.home.home}\n`);
    expect(world.read('seen.txt')).not.toContain('AMBIENT_SECRET');
  });

  test("ends its own processes and leaves another scene's alone", async () => {
    const [ending, staying] = [await scene(), await scene()];
    const [doomed, spared] = [await bareClaude(ending), await bareClaude(staying)];
    await Promise.all([doomed.ready(), spared.ready()]);

    await ending.end(false);
    await doomed.exited;
    expect(existsSync(ending.home.root)).toBe(false);
    expect(staying.processes()).toContainEqual(expect.objectContaining({ pid: spared.pid, isClaude: true }));
  });

  test('has an MCP server that echoes, reads its environment and shows a form', async () => {
    const world = await scene(
      replies(
        [toolUse('mcp__test__echo', { text: 'ping' })],
        [toolUse('mcp__test__env', { name: 'FLAVOUR' })],
        [toolUse('mcp__test__elicit', {})],
      ),
    );
    const claude = await bareClaude(world, {
      args: [...MANUAL, '--allowedTools', 'mcp__test', '--mcp-config', mcpConfig({ FLAVOUR: 'mint' })],
      onHook: ({ hook_event_name: hookEventName }) =>
        hookEventName === 'Elicitation'
          ? { hookSpecificOutput: { hookEventName, action: 'accept', content: { region: 'eu' } } }
          : {},
    });
    await claude.say('Use the tools');
    await claude.hook('Stop');

    expect(world.model.requests.flatMap(({ results }) => results.map((result) => result.text))).toEqual([
      expect.stringContaining('ping'),
      expect.stringContaining('mint'),
      expect.stringContaining('"region":"eu"'),
    ]);
  });
});
