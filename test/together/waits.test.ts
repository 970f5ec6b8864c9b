import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  ask,
  hold,
  KEYS,
  replies,
  type Scene,
  type Script,
  scene,
  toolUse,
  until,
  WHICH_DATABASE,
} from '../support/index.ts';
import { listed, ok } from '../support/shell.ts';
import {
  attach,
  awaitFile,
  BOTH_WAYS,
  delegate,
  dialogReady,
  follow,
  isSubagent,
  pick,
  submit,
  THOROUGH_WAYS,
  USUAL_WAY,
  usersHook,
} from '../support/together.ts';

const touch = (name: string) => [toolUse('Bash', { command: `touch ${name}` })];
const made = (world: Scene, name: string) => until(() => world.read(name) !== undefined, `the file ${name}`);

describe("a subagent's permission request", () => {
  function delegating(subagent: Script): Script {
    const parent = replies([delegate()]);
    return (request) => (isSubagent(request) ? subagent : parent)(request);
  }

  test.each(BOTH_WAYS)('can be answered in the terminal of `run`, and as a card, $way', async ({ mods }) => {
    const world = await scene(delegating(replies(touch('one'), touch('two'))), { mods });
    const terminal = world.terminal(['run', '--permission-mode', 'manual']);
    await terminal.shows('manual mode');
    await submit(terminal, 'Delegate it');

    await pick(terminal, /touch one/, 'Yes');
    await made(world, 'one');

    await terminal.shows(/touch two[\s\S]*1\. Yes/);
    const [{ id = '' } = {}] = await listed(world);
    await until(async () => (await world.tandem(['wait', id])).stdout.includes('touch two'), 'the second card');
    await ok(world, 'permit', 'allow', id);
    await made(world, 'two');
    await until(() => !terminal.screen().includes('1. Yes'), 'the dialog to close');
  });

  test("can be answered as a card while its dialog is taller than a screen reader's terminal", async () => {
    const world = await scene(delegating(replies(touch('one'))), { settings: { axScreenReader: true } });
    const session = await world.session();
    session.prompt('Delegate it');
    await session.nextCard();
    const terminal = world.terminal(['attach', session.id], { cols: 30, rows: 10 });
    await terminal.shows(/esc to cancel/);
    expect(terminal.screen()).not.toContain('1. Yes');
    await ok(world, 'permit', 'allow', session.id);
    await made(world, 'one');
  });

  test("can be answered as a card in the instant that a screen reader's terminal shows it", async () => {
    const world = await scene(delegating(replies(touch('one'))), { settings: { axScreenReader: true } });
    const session = await world.session();
    session.prompt('Delegate it');
    const card = await session.nextCard();
    await attach(world, session.id, '1. Yes');
    card.choose('Allow once');
    await made(world, 'one');
  });

  test.for(THOROUGH_WAYS)('shows in a terminal that attaches after its card, $way', async ({ mods }) => {
    const world = await scene(delegating(replies(touch('one'))), { mods });
    const session = await world.session();
    session.prompt('Delegate it');
    const card = await session.nextCard();
    await pick(world.terminal(['attach', session.id]), /touch one/, 'Yes');
    await made(world, 'one');
    await until(() => card.withdrawn, 'the card to go');
  });
});

test("a question from the user's own mod gets a card, and the mod gets the answer", async () => {
  const world = await scene(replies([toolUse('Bash', { command: 'echo unasked' })]));
  const plugin = join(world.home.configDir, 'skills/gatekeeper');
  world.write(join(plugin, '.claude-plugin/plugin.json'), JSON.stringify({ name: 'gatekeeper', version: '1.0.0' }));
  world.write(join(plugin, 'hooks/hooks.json'), JSON.stringify({ modules: ['./gate.js'] }));
  world.write(
    join(plugin, 'hooks/gate.js'),
    `export function register(on) {
      on('tool.call', { tool: 'Bash' }, async ($, call, next) => {
        const bird = await $.ui.ask('Which bird?', ['Heron', 'Egret']);
        return next({ ...call, command: 'echo picked ' + bird });
      });
    }`,
  );
  const session = await world.session();
  const turn = session.prompt('Run it');
  const card = await session.nextCard();
  expect(JSON.stringify(card.params)).toContain('Which bird?');
  expect.soft(JSON.stringify(card.params)).not.toMatch(/still be writing/);
  card.choose('Egret');
  await turn;
  expect(world.lastResult()?.text).toContain('picked Egret');
});

describe('a call that is running has no card, and cannot be refused', () => {
  async function expectNoRefusal(world: Scene, ...operands: string[]) {
    const { code, stdout } = await world.tandem(['permit', 'deny', ...operands]);
    expect.soft(stdout).not.toContain('Refused');
    expect.soft(code).toBe(1);
  }

  test.each(BOTH_WAYS)("when a hook of the user's allowed it, $way", async ({ mods }) => {
    const allowed = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };
    const settings = usersHook('PermissionRequest', `echo '${JSON.stringify(allowed)}'`);
    const call = toolUse('Bash', { command: `touch started; ${awaitFile('finish')}; echo ran through` });
    const world = await scene(replies([call]), { mods, settings });
    const session = await world.session();
    const turn = session.prompt('Run it');
    await made(world, 'started');

    // A wait has its card within 2 s, so this gives a false one the time to come.
    await world.tandem(['wait', session.id, '--timeout', '2s']);
    await expectNoRefusal(world, session.id);
    await until(() => session.cards().every(({ withdrawn }) => withdrawn), 'the card to go');
    world.write('finish', '');
    await turn;
    expect(world.lastResult()?.text).toContain('ran through');
  });

  test.each(USUAL_WAY)('when the terminal allowed it while another dialog was queued, $way', async ({ mods }) => {
    // Commands that only read run side by side, and ask if the file is outside the folder. A pipe keeps them running.
    const read = (name: string) => toolUse('Bash', { command: `cat ${join(world.home.root, name)}` }, { id: name });
    const world = await scene(
      replies(() => [read('toolu_one'), read('toolu_two')]),
      { mods },
    );
    execFileSync('mkfifo', ['toolu_one', 'toolu_two'], { cwd: world.home.root });
    const session = await world.session();
    session.prompt('Read both');
    await until(() => session.cards().length === 2, 'both cards');

    await pick(world.terminal(['attach', session.id]), /cat \S+toolu_/, 'Yes');
    const { command } = await until(() => world.processes().find(({ command }) => command.startsWith('cat ')));
    const running = await until(() => session.cards().find(({ id = '' }) => command.endsWith(id)));
    await until(() => running.withdrawn, "the running call's card to go");
    await expectNoRefusal(world, session.id, running.id ?? '');
    expect(session.cards().filter(({ withdrawn }) => !withdrawn)).toHaveLength(1);
  });
});

describe('a card that has closed says truly how', () => {
  /** A session whose log is followed from before its first card. */
  async function followed(mods: boolean, first: ReturnType<typeof toolUse>[], ...later: Parameters<typeof replies>) {
    const joined = hold();
    const world = await scene(replies([joined, ...first], ...later), { mods });
    const session = await world.session();
    const turn = session.prompt('Begin');
    await joined.reached;
    const events = await follow(world, session.id);
    joined.release();
    await session.nextCard();
    const outcome = (index: number) => until(() => events('card-closed')[index]?.outcome, `outcome ${index + 1}`);
    return { world, session, turn, outcome };
  }

  test.each(USUAL_WAY)("with what it was answered in Claude's own dialog, $way", async ({ mods }) => {
    const { world, session, outcome } = await followed(mods, [ask(WHICH_DATABASE)], touch('one'), touch('two'));
    const terminal = world.terminal(['attach', session.id]);
    const answers = [
      [/Which database/, 'SQLite', /SQLite/],
      [/touch one/, 'Yes', /allowed|"Yes"/i],
      [/touch two/, 'No', /refused|"No"/i],
    ] as const;
    for (const [index, [subject, label, told]] of answers.entries()) {
      await until(() => session.cards()[index], `card ${index + 1}`);
      await pick(terminal, subject, label);
      expect.soft(await outcome(index)).toMatch(/dialog|terminal/i);
      expect.soft(await outcome(index)).toMatch(told);
    }
    expect([world.read('one'), world.read('two')]).toEqual(['', undefined]);
  });

  test.each(USUAL_WAY)('not as answered after Esc, nor after `tandem stop`, $way', async ({ mods }) => {
    const { world, session, turn, outcome } = await followed(mods, [ask(WHICH_DATABASE)], touch('one'), touch('two'));
    const terminal = await attach(world, session.id, 'Which database?');
    await dialogReady(terminal, /Which database/);
    terminal.type(KEYS.escape);
    expect.soft(await outcome(0)).not.toMatch(/\banswered/i);
    await turn;

    const second = session.prompt('Make one');
    await session.nextCard();
    await dialogReady(terminal, /touch one/);
    terminal.type(KEYS.escape);
    expect.soft(await outcome(1)).not.toMatch(/\banswered/i);
    await second;

    session.prompt('Make two');
    await session.nextCard();
    await ok(world, 'stop', session.id);
    expect.soft(await outcome(2)).not.toMatch(/\banswered|own dialog/i);
  });
});
