import { describe, expect, test } from 'vitest';
import {
  ask,
  BOTH_CLAUDES,
  CLAUDE,
  hold,
  IS_THOROUGH,
  pause,
  replies,
  type Scene,
  type Session,
  scene,
  text,
  thinking,
  toolUse,
  until,
  WHICH_DATABASE,
} from '../support/index.ts';
import { type Mutation, mutant, WITHOUT_STREAMING } from '../support/mutant.ts';

const EXPLANATION = 'Three would do.\n\nPostgres is the heaviest.\nSQLite needs no server, and this line has no end';
const NO_MODS = { mods: false };
const MODES = ['bypassPermissions', 'default', 'acceptEdits', 'plan', 'auto'];

const explainAndAsk = (lateMs: number) => (request: { results: readonly unknown[] }) =>
  request.results.length > 0
    ? [text('Noted.')]
    : [thinking('Weighing it up'), text(EXPLANATION), ask(WHICH_DATABASE), pause(lateMs)];

/** Runs one question, and gives what the user had read when its card came. */
async function readBeforeCard(world: Scene, session: Session) {
  const after = session.mark();
  const turn = session.prompt('Pick a database');
  const card = await session.nextCard();
  card.submit({ question_0: 'SQLite' });
  expect(await turn).toMatchObject({ stopReason: 'end_turn' });
  expect(world.lastResult()?.text).toContain('"Which database?"="SQLite"');
  return {
    text: session.text({ after, before: card }).trim(),
    thoughts: session.thoughts({ after, before: card }).trim(),
    whole: session.text({ after }),
  };
}

describe.each(BOTH_CLAUDES)('on Claude Code $version', ({ path }) => {
  const models = IS_THOROUGH || path === CLAUDE ? ['opus', 'sonnet'] : ['opus'];
  test.each(models)('with %s, the explanation comes before the card in every mode', async (model) => {
    const modeLog = { type: 'command', command: 'cat >> hooks.jsonl' };
    const settings = { skipDangerousModePermissionPrompt: true, hooks: { UserPromptSubmit: [{ hooks: [modeLog] }] } };
    const world = await scene(explainAndAsk(400), { claude: path, env: { IS_SANDBOX: '1' }, settings });
    const session = await world.session({ profile: 'zed', args: ['--', '--model', model] });
    for (const mode of MODES) {
      await session.setMode(mode);
      const read = await readBeforeCard(world, session);
      expect(read, mode).toMatchObject({ text: EXPLANATION });
      expect(read.whole.split('Postgres is the heaviest'), mode).toHaveLength(2);
    }
    expect(
      [...(world.read('hooks.jsonl') ?? '').matchAll(/"permission_mode":"(\w+)"/g)].map(([, mode]) => mode),
    ).toEqual(MODES);
    expect(world.model.requests.every((request) => request.model.includes(model))).toBe(true);
    expect(session.cards()).toHaveLength(MODES.length);
  });
});

describe('without the mod and the display hook', () => {
  /** The stream stays open until the card has come, or for a second if none does. */
  async function explanationBeforeCard(...mutations: Mutation[]) {
    const end = hold();
    const world = await scene(
      replies([thinking('Weighing it up'), text(EXPLANATION), ask(WHICH_DATABASE), end]),
      NO_MODS,
    );
    const command = [...(await mutant(world, WITHOUT_STREAMING, ...mutations)), 'acp'];
    const session = await world.session({ profile: 'zed', command, mode: 'auto' });
    // The faulty hosts raise their card with the stream open. A sound one cannot, so its stream has to end by itself.
    if (mutations.length > 0) void until(() => session.cards().length).then(end.release);
    else void end.reached.then(() => setTimeout(end.release, 1000));
    return readBeforeCard(world, session);
  }

  test('the transcript alone gives the explanation first, and the thinking', async () => {
    expect(await explanationBeforeCard()).toMatchObject({ text: EXPLANATION, thoughts: 'Weighing it up' });
  });

  test('a drain that only reads to the end of the file loses it', async () => {
    expect(
      await explanationBeforeCard(['claude/inferred/displayed-text.ts', 'if (isRecorded)', 'if (true)']),
    ).toMatchObject({ text: '' });
  });

  test('a card raised from PreToolUse loses it, as the record waits for that hook', async () => {
    const end = hold();
    const world = await scene(replies([text(EXPLANATION), ask(WHICH_DATABASE), end]), NO_MODS);
    const raiseHere = `this.#deps.emit({ type: 'notice', level: 'info', text: 'held' });
      const asked = await this.#deps.waits.hold({ type: 'call-asks', attempt, suggestions: [] }, new AbortController().signal);
      const { updatedInput } = asked.hookSpecificOutput.decision;
      return { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow', updatedInput } };`;
    const command = await mutant(
      world,
      WITHOUT_STREAMING,
      ['claude/run/hook-router.ts', "calls.advance(id, 'released');", raiseHere],
      ['claude/waits/held-calls.ts', 'return !this.asked.attempt.agentId ||', 'return'],
      ['claude/timing.ts', 'EXPLAINED_CARD_LIMIT_MS = 60_000', 'EXPLAINED_CARD_LIMIT_MS = 2000'],
    );
    const session = await world.session({ profile: 'zed', command: [...command, 'acp'], mode: 'auto' });
    void until(() => JSON.stringify(session.updates()).includes('held')).then(end.release);
    expect((await readBeforeCard(world, session)).text).toBe('');
    expect(session.cards()[0]?.title).toContain('may be missing');
  });
});

describe.each([
  { source: 'the mod', mods: true },
  { source: 'hooks and the transcript', mods: false },
])('from $source', ({ mods }) => {
  test('text comes once and in order with the calls, and repeated lines stay repeated', async () => {
    const again = 'same\nsame\nsame\n';
    const world = await scene(
      replies(
        [text(again), toolUse('Bash', { command: 'echo one' })],
        [text(again), toolUse('NoSuchTool', {})],
        [text('Keep <cc-memory>this</cc-memory> 日本語 🍺\n'), toolUse('Bash', { command: 'echo two' })],
        [text(again)],
        [text(again)],
      ),
      { mods },
    );
    const session = await world.session();
    await session.prompt('Go');
    await session.prompt('Once more');
    const story = session.updates().map((update) => {
      if (update.sessionUpdate === 'tool_call' && !update.toolCallId.startsWith('notice-')) return '|call|';
      return update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text'
        ? update.content.text
        : '';
    });
    expect(
      story
        .join('')
        .replace(/\s+/g, ' ')
        .replace(/ ?\| ?/g, '|')
        .trim(),
    ).toBe('same same same|call|same same same|call|Keep this 日本語 🍺|call|same same same same same same');
  });
});

test('a reply of 4 MB arrives once and whole', async () => {
  const lines = Array.from({ length: 4096 }, (_, number) => `${'word '.repeat(204)}${number}\n`);
  const session = await (await scene(replies([text(lines)]))).session();
  await session.prompt('Write');
  // Line numbers keep a failure's diff short.
  expect(session.text().replaceAll('word '.repeat(204), '')).toBe(lines.map((_, number) => `${number}\n`).join(''));
});
