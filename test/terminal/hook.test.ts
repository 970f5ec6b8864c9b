import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { shellQuote } from '../../src/lib/text.ts';
import { FORBIDDEN_REPLY } from '../support/forbidden-decision.ts';
import {
  ask,
  bareClaude,
  CLAUDE,
  mcpConfig,
  question,
  replies,
  type Scene,
  scene,
  TANDEM,
  text,
  toolUse,
  WHICH_DATABASE,
} from '../support/index.ts';

const TANDEM_HOOK = [process.execPath, TANDEM, 'hook'].map(shellQuote).join(' ');
const WHICH_CACHE = question('Which cache?', ['Redis', 'None']);

function hookSettings(command: string) {
  const matcher = 'AskUserQuestion|mcp__.*__AskUserQuestion';
  return { hooks: { PreToolUse: [{ matcher, hooks: [{ type: 'command', command }] }] } };
}

/** One `claude -p` run, whose permission tool picks the first option of each question. */
async function headless(world: Scene, { hook = TANDEM_HOOK, env = {} } = {}) {
  const args = ['-p', 'go', '--output-format', 'json', '--permission-mode', 'manual', '--mcp-config', mcpConfig()];
  args.push('--permission-prompt-tool', 'mcp__test__permit', '--settings', JSON.stringify(hookSettings(hook)));
  return JSON.parse((await world.tandem(args, { command: [CLAUDE], env })).stdout);
}

describe('in the real claude -p', () => {
  test('a question runs, where the forbidden decision would have cancelled it', async () => {
    const world = await scene(({ results }) => (results.length > 0 ? [text('Done.')] : [ask(WHICH_DATABASE)]));

    const control = await headless(world, { hook: `echo ${shellQuote(JSON.stringify(FORBIDDEN_REPLY))}` });
    expect(control.stop_reason).toBe('tool_deferred');
    expect(world.lastResult()).toBeUndefined();

    expect(await headless(world)).toMatchObject({ stop_reason: 'end_turn', result: 'Done.' });
    expect(world.lastResult()).toMatchObject({ isError: false, text: expect.stringContaining('="Postgres"') });

    await headless(world, { env: { TANDEM_QUESTIONS: 'text' } });
    expect(world.lastResult()?.text).toMatch(/plain text.*numbered options/);
    expect(world.lastResult()?.text).not.toContain('="Postgres"');
  });

  test('a stored answer is given, also after a cd and for an MCP tool, and a partial one is only context', async () => {
    const world = await scene(
      replies(
        [toolUse('Bash', { command: 'mkdir inner && cd inner' })],
        [ask(WHICH_DATABASE)],
        [toolUse('mcp__test__AskUserQuestion', { questions: [WHICH_DATABASE] })],
        [ask(WHICH_DATABASE, WHICH_CACHE)],
      ),
    );
    await world.tandem(['prefs', 'set', 'which database', 'duckdb']);
    await headless(world);

    const [, , own, mcp, partial] = world.model.requests;
    for (const request of [own, mcp])
      expect(request?.results[0]?.text).toMatch(/stored preferences[\s\S]*"Which database\?" = "DuckDB"/);
    expect(partial?.results[0]).toMatchObject({ isError: false, text: expect.stringContaining('="Redis"') });
    expect(JSON.stringify(partial?.blocks)).toMatch(/stored preferences for some.*DuckDB/);
  });
});

test('in an interactive claude a stored answer skips the picker and says so, and another question shows it', async () => {
  const world = await scene(replies([ask(WHICH_DATABASE)], [ask(WHICH_CACHE)]), {
    settings: hookSettings(TANDEM_HOOK),
  });
  await world.tandem(['prefs', 'set', 'Which database?', 'DuckDB', '--global']);
  const claude = await bareClaude(world);
  await claude.say('go');

  await claude.shows(/1\. Redis/);
  expect(world.lastResult()?.text).toContain('"Which database?" = "DuckDB"');
  expect(claude.screen()).toMatch(/To\s+forget\s+it:\s+tandem\s+prefs\s+rm/);
});

describe('on its own', () => {
  const call = (fields: object = {}) =>
    JSON.stringify({
      hook_event_name: 'PreToolUse',
      tool_name: 'AskUserQuestion',
      tool_input: { questions: [WHICH_DATABASE] },
      ...fields,
    });
  const PASSES = { code: 0, stdout: '{}\n', stderr: '' };

  test('what is not a question that it can read passes through', async () => {
    const world = await scene();
    const inputs = [
      ...['', 'not json', 'null', '[]', call().slice(0, -5)],
      call({ hook_event_name: 'PostToolUse' }),
      call({ tool_name: 'NotAskUserQuestion' }),
      call({ tool_input: { questions: [] } }),
      call({ tool_input: { questions: [{ question: 'Why?', options: 'none' }] } }),
    ];
    const env = { TANDEM_QUESTIONS: 'text' };
    for (const input of inputs) expect(await world.tandem(['hook'], { input, env }), input).toEqual(PASSES);
    expect((await world.tandem(['hook'], { input: call(), env })).stdout).toContain('"permissionDecision":"deny"');
  });

  test('only "text" asks for prose, and not in a Tandem session, whose host decides that', async () => {
    const world = await scene();
    for (const env of [{ TANDEM_QUESTIONS: 'nonsense' }, { TANDEM_QUESTIONS: 'text', TANDEM_SESSION: 'id' }])
      expect(await world.tandem(['hook'], { input: call(), env })).toEqual(PASSES);
  });

  test('a partly covered question has no decision key', async () => {
    const world = await scene();
    await world.tandem(['prefs', 'set', 'Which cache?', 'None']);
    const input = call({ tool_input: { questions: [WHICH_DATABASE, WHICH_CACHE] } });
    expect(JSON.parse((await world.tandem(['hook'], { input })).stdout)).toEqual({
      hookSpecificOutput: { hookEventName: 'PreToolUse', additionalContext: expect.stringContaining('= "None"') },
    });
  });

  test('a damaged file is reported and left, and the question is asked', async () => {
    const world = await scene();
    const file = join(world.home.home, '.tandem/preferences.json');
    mkdirSync(join(file, '..'));
    writeFileSync(file, '{"version":1,');
    const { code, stdout } = await world.tandem(['hook'], { input: call() });
    expect([code, JSON.parse(stdout)]).toEqual([0, { systemMessage: expect.stringContaining('is damaged') }]);
    expect(readFileSync(file, 'utf8')).toBe('{"version":1,');
  });
});
