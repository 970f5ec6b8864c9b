import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import {
  hold,
  KEYS,
  loseConnection,
  type ModelRequest,
  pong,
  replies,
  type Scene,
  type Session,
  scene,
  streamError,
  type Terminal,
  text,
  toolUse,
  until,
} from '../support/index.ts';
import { mutant } from '../support/mutant.ts';
import { ok } from '../support/shell.ts';
import { PIXEL } from '../support/stories.ts';
import {
  attach,
  BOTH_WAYS,
  box,
  boxHolds,
  delegate,
  follow,
  heard,
  isSubagent,
  key,
  loggedMessages,
  pick,
  steer,
  submit,
  THOROUGH_WAYS,
  UNDELIVERED,
  USUAL_WAY,
  write,
} from '../support/together.ts';

const CTRL = { o: '\x0f', r: '\x12', s: '\x13' };

const arrival = (world: Scene, words: string) => until(() => heard(world, words)[0], `the model to get "${words}"`);

/** The one message that has these words. A request can also bring an earlier one that got no reply. */
async function messageWith(world: Scene, words: string) {
  return (await arrival(world, words)).texts.find((text) => text.includes(words));
}

describe("what the terminal has left open neither redirects nor blocks another viewer's message", () => {
  async function viewingSubagent(mods: boolean) {
    const counting = hold();
    const parent = replies([delegate()]);
    const world = await scene((request) => (isSubagent(request) ? [counting, text('Seven.')] : parent(request)), {
      mods,
    });
    const session = await world.session();
    const turn = session.prompt('Delegate it');
    await until(() => session.text().includes('Done.'));
    const terminal = await attach(world, session.id, '◯ general-purpose');
    await key(terminal, KEYS.down, '❯ ● main');
    await key(terminal, KEYS.down, '❯ ◯ general-purpose');
    await key(terminal, KEYS.enter, 'Message @general-purpose');
    // Esc moves from the list of agents into the subagent's box.
    await key(terminal, KEYS.escape, 'esc to stop');
    return { world, session, turn, counting };
  }

  test.each(BOTH_WAYS)('a subagent at work, which goes on, $way', async ({ mods }) => {
    const { world, session, turn, counting } = await viewingSubagent(mods);
    await steer(session, 'For the main agent');
    counting.release();
    await turn;
    await arrival(world, 'For the main agent');
    expect(heard(world, 'For the main agent').map(isSubagent)).toEqual([false]);
    expect(world.model.requests.filter(isSubagent).map(({ hungUp }) => hungUp)).toEqual([false]);
  });

  test.for(THOROUGH_WAYS)('a subagent that has finished, $way', async ({ mods }) => {
    const { world, session, turn, counting } = await viewingSubagent(mods);
    counting.release();
    await turn;
    session.prompt('For the main agent');
    expect(isSubagent(await arrival(world, 'For the main agent'))).toBe(false);
  });

  const LEFT_OPEN: Record<string, (terminal: Terminal) => Promise<unknown>> = {
    'a selected task': (terminal) => key(terminal, KEYS.down, /enter to view/i),
    'the transcript': (terminal) => key(terminal, CTRL.o, 'detailed transcript'),
    'the search of earlier prompts': (terminal) => key(terminal, CTRL.r, /Filter history|search prompts:/),
    'the help': async (terminal) => {
      await write(terminal, '/help');
      await key(terminal, KEYS.enter, /esc to (cancel|close)/i);
    },
    'shell mode': (terminal) => key(terminal, '!', 'for shell mode'),
  };

  test.each(USUAL_WAY)('a selected task, the transcript, a search, a panel, shell mode, $way', async ({ mods }) => {
    const server = toolUse('Bash', { command: 'sleep 600', run_in_background: true });
    const world = await scene(replies([server]), { mods, settings: { permissions: { allow: ['Bash'] } } });
    const session = await world.session();
    await session.prompt('Start the server');
    const terminal = await attach(world, session.id, '1 shell');
    for (const [name, open] of Object.entries(LEFT_OPEN)) {
      await open(terminal);
      const turn = session.prompt(`Sent past ${name}`);
      expect((await arrival(world, `Sent past ${name}`)).prompt.split('\n').at(-1)).toBe(`Sent past ${name}`);
      expect(await turn).toEqual({ stopReason: 'end_turn' });
    }
  });
});

describe('when the terminal has queued a message and an editor sends another', () => {
  async function bothQueued(mods: boolean) {
    const working = hold();
    const world = await scene(replies([text(['Working on it.\n', working])]), { mods });
    const session = await world.session();
    const turn = session.prompt('Begin');
    const terminal = await attach(world, session.id, 'Working on it.');
    const events = await follow(world, session.id);
    await submit(terminal, 'Alpha from the terminal');
    await steer(session, 'Beta from the editor');
    return { world, session, turn, terminal, events, working };
  }

  test.each(BOTH_WAYS)('each is shown once, and only when Claude has taken it, $way', async ({ mods }) => {
    const { world, session, events, working } = await bothQueued(mods);
    expect.soft(await loggedMessages(world, session.id)).toEqual(['Begin']);
    working.release();
    await arrival(world, 'Alpha from the terminal');
    await arrival(world, 'Beta from the editor');
    await session.prompt('Finish');
    await until(() => events('user').some(({ text }) => text === 'Finish'));

    const all = ['Begin', 'Alpha from the terminal', 'Beta from the editor', 'Finish'];
    expect.soft(events('user').map(({ text }) => text)).toEqual(all);
    expect.soft(await loggedMessages(world, session.id)).toEqual(all);
    expect.soft(JSON.stringify(session.updates('user_message_chunk')).match(/Alpha/g)).toEqual(['Alpha']);
    const conversation = JSON.stringify(world.model.requests.at(-1)?.body.messages);
    expect(conversation.match(/Alpha from|Beta from/g)).toEqual(['Alpha from', 'Beta from']);
  });

  test.each(BOTH_WAYS)("a cancel gives the terminal's back, and says that the other is not sent, $way", async (way) => {
    const { world, session, turn, terminal } = await bothQueued(way.mods);
    session.cancel();
    expect(await turn).toEqual({ stopReason: 'cancelled' });
    await boxHolds(terminal, 'Alpha from the terminal');
    expect(box(terminal)).toBe('Alpha from the terminal');

    const log = await ok(world, 'log', session.id);
    expect(log).toContain('Beta from the editor');
    expect(log).toMatch(UNDELIVERED);
    expect(await loggedMessages(world, session.id)).toEqual(['Begin']);
    expect(world.model.requests).toHaveLength(1);
  });
});

describe("the terminal's words stay its own", () => {
  const stalling = (request: ModelRequest) => (request.prompt.includes('Delete everything') ? [hold()] : pong());

  async function cancelEarly(world: Scene, session: Session, queued?: string) {
    const turn = session.prompt('Delete everything');
    const request = await arrival(world, 'Delete everything');
    if (queued) await steer(session, queued);
    session.cancel();
    expect(await turn).toEqual({ stopReason: 'cancelled' });
    return request;
  }

  async function attached(mods: boolean) {
    const world = await scene(stalling, { mods });
    const session = await world.session();
    await session.prompt('Hello');
    return { world, session, terminal: await attach(world, session.id, 'pong') };
  }

  test.each(BOTH_WAYS)('after a prompt that was cancelled before any output, $way', async ({ mods }) => {
    const { world, session, terminal } = await attached(mods);
    await cancelEarly(world, session);
    await submit(terminal, 'List the files');
    expect(await messageWith(world, 'List the files')).toBe('List the files');
  });

  const script = "export const meta = { name: 'count', description: 'Count' };\nawait agent('Count the herons');";

  test.each([
    { what: 'a subagent', call: delegate(), mods: true },
    { what: 'a subagent without the mod', call: delegate(), mods: false },
    { what: 'a workflow', call: toolUse('Workflow', { script }), mods: true },
    { what: 'a subagent, with the cursor where a placeholder has it', call: delegate(), mods: true, isAtStart: true },
  ])('in a draft, when a cancel stops $what', async ({ call, mods, isAtStart }) => {
    const counting = hold();
    const parent = replies([call]);
    const world = await scene((request) => (isSubagent(request) ? [counting] : parent(request)), { mods });
    const session = await world.session({ onCard: (card) => card.choose('allow_once') });
    const turn = session.prompt('Delegate it');
    await counting.reached;
    const terminal = await attach(world, session.id, 'Done.');
    const claudes = world.claudes();
    await write(terminal, 'Half a thought');
    if (isAtStart) terminal.type(KEYS.home);
    await until(() => !isAtStart || terminal.cursor().x === 2, 'the cursor to move');
    session.cancel();
    expect(await turn).toEqual({ stopReason: 'cancelled' });
    await until(() => world.model.requests.find(isSubagent)?.hungUp, 'the agent to stop');
    expect(world.claudes()).toEqual(claudes);
    await boxHolds(terminal, 'Half a thought');
    if (isAtStart) terminal.type(KEYS.end);
    await submit(terminal, ', and the rest');
    expect(await messageWith(world, 'and the rest')).toBe('Half a thought, and the rest');
  });

  test("viewers hear that Claude has forgotten the terminal's prompt, also if it is not back in the box", async () => {
    const world = await scene(stalling);
    // Stands in for another viewer's message, which takes the prompt out of the box at once.
    const command = await mutant(world, [
      'claude/keyboard/prompt-input.ts',
      'this.#keyboard.strokes > 0 && !!(',
      '!1 && $&',
    ]);
    const session = await world.session({ command });
    await session.prompt('Hello');
    const terminal = await attach(world, session.id, 'pong');
    await submit(terminal, 'Delete everything');
    await until(() => session.updates('user_message_chunk').length > 0);
    session.cancel();
    await until(() => UNDELIVERED.test(session.text()), 'the notice');
  });

  test('after a prompt that was cancelled before the mod had told of it', async () => {
    const world = await scene(stalling);
    // As on a loaded machine, the reports come after the screen has been idle for a while.
    const command = await mutant(world, [
      'claude/mod/link.ts',
      'const body = await text(request);',
      '$& if (/"busy"/.test(body)) await new Promise((resolve) => setTimeout(resolve, 2000));',
    ]);
    const session = await world.session({ command });
    await session.prompt('Hello');
    await cancelEarly(world, session);
    await session.prompt('List the files');
    expect(session.updates('user_message_chunk')).toEqual([]);
  });

  test.each([
    { fault: loseConnection(), how: 'a lost connection' },
    { fault: streamError(), how: 'an error' },
  ])('after a prompt that was cancelled when $how had undone its only output', async ({ fault }) => {
    const [shown, retried] = [hold(), hold()];
    const world = await scene(replies([text('pong')], [text(['Half', shown, fault])], [retried]));
    const session = await world.session();
    await session.prompt('Hello');
    const terminal = await attach(world, session.id, 'pong');
    const turn = session.prompt('Delete everything');
    await until(() => session.text().includes('Half'));
    shown.release();
    await retried.reached;
    session.cancel();
    await turn;
    expect(session.text()).toMatch(/Half.*discarded/s);
    await submit(terminal, 'List the files');
    expect(await messageWith(world, 'List the files')).toBe('List the files');
    expect(await loggedMessages(world, session.id)).not.toContain('Delete everything');
  });

  test.each(USUAL_WAY)("in a draft with a paste and an image, through others' messages, $way", async ({ mods }) => {
    const { world, session, terminal } = await attached(mods);
    const pasted = Array.from({ length: 8 }, (_, index) => `pasted line ${index + 1}`).join('\n');
    const images = ({ blocks }: ModelRequest) => blocks.filter(({ type }) => type === 'image');
    writeFileSync(world.path('pixel.png'), Buffer.from(PIXEL, 'base64'));
    await write(terminal, 'My draft');
    terminal.paste(pasted);
    await boxHolds(terminal, '[Pasted text');
    terminal.paste(world.path('pixel.png'));
    await boxHolds(terminal, '[Image');

    await session.prompt([
      { type: 'text', text: 'From the editor' },
      { type: 'image', mimeType: 'image/png', data: PIXEL },
    ]);
    const others = [await arrival(world, 'From the editor'), await cancelEarly(world, session, 'And the backups')];
    expect.soft(others.map(({ prompt }) => prompt).join()).not.toMatch(/My draft|pasted line/);
    expect.soft(others.map((request) => images(request).length)).toEqual([1, 0]);

    await boxHolds(terminal, 'My draft');
    terminal.type(KEYS.enter);
    const draft = await messageWith(world, 'My draft');
    expect.soft(draft).toContain(pasted);
    expect.soft(draft).not.toMatch(/From the editor|Delete everything|And the backups/);
    expect.soft(images(await arrival(world, 'My draft'))).toHaveLength(1);
  });

  test.each(USUAL_WAY)('in a draft that is stashed behind another, $way', async ({ mods }) => {
    const { world, session, terminal } = await attached(mods);
    await write(terminal, 'Stashed draft');
    await key(terminal, CTRL.s, /stashed$/m);
    await write(terminal, 'Open draft');
    await session.prompt('From the editor');
    expect(heard(world, 'From the editor').map(({ prompt }) => prompt)).toEqual(['From the editor']);

    for (const draft of ['Open draft', 'Stashed draft']) {
      await boxHolds(terminal, draft);
      terminal.type(KEYS.enter);
      expect((await arrival(world, draft)).prompt).toBe(draft);
    }
  });
});

describe('a message that is queued at a plan runs in the new conversation, once the context is cleared', () => {
  async function queuedAtPlan(mods: boolean) {
    const writePlan = ({ body }: ModelRequest) => {
      const file_path = /\/[\w./-]*plans\/[\w-]*\.md/.exec(JSON.stringify(body))?.[0];
      return [toolUse('Write', { file_path, content: 'Paint the shed' })];
    };
    const settings = { showClearContextOnPlanAccept: true };
    const world = await scene(replies(writePlan, [toolUse('ExitPlanMode', {})]), { mods, settings });
    const session = await world.session({ mode: 'plan' });
    session.prompt('Think it over');
    const card = await session.nextCard();
    await ok(world, 'send', session.id, 'And the fence');
    return { world, session, card };
  }

  async function expectInNewConversation(world: Scene) {
    const conversation = JSON.stringify((await arrival(world, 'And the fence')).body.messages);
    const has = (words: string) => conversation.includes(words);
    expect({ old: has('Think it over'), plan: has('Paint the shed') }).toEqual({ old: false, plan: true });
  }

  test.each(USUAL_WAY)("by an editor's button, $way", async ({ mods }) => {
    const { world, card } = await queuedAtPlan(mods);
    card.choose(/clear the context/);
    await expectInNewConversation(world);
  });

  test.for(THOROUGH_WAYS)("in Claude's own dialog, $way", async ({ mods }) => {
    const { world, session } = await queuedAtPlan(mods);
    await pick(world.terminal(['attach', session.id]), /Paint the shed/, 'Yes, clear context');
    await expectInNewConversation(world);
  });
});
