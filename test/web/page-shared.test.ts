import { expect } from 'vitest';
import {
  browserTest,
  conversation,
  eventually,
  messageBox,
  openPage,
  press,
  reachesState,
  review,
  say,
  shows,
} from '../support/browser.ts';
import { echo, hold, scene, text, toolUse, until } from '../support/index.ts';
import { ok } from '../support/shell.ts';
import { serveWeb } from '../support/web.ts';

browserTest('the page, an editor and log tell the same story, live and after a stop', async () => {
  const counting = hold();
  const launch = toolUse('Agent', { description: 'Count', prompt: 'Count herons', subagent_type: 'general-purpose' });
  const world = await scene(({ firstPrompt, prompt, results }) => {
    if (firstPrompt.includes('Count herons'))
      return results.length > 0
        ? [text('Seven herons.')]
        : [text(['Off ', 'to the ', counting, 'pond.']), toolUse('Bash', { command: 'touch counted' })];
    if (prompt === 'Write') return [text(['Half ', 'a sentence', hold()])];
    return prompt === 'Delegate' ? [launch] : [text('Noted.')];
  });
  const session = await world.session();
  const page = await openPage(`${(await serveWeb(world)).url}#${session.id}`);
  const delegated = session.prompt('Delegate');
  await press(conversation(page).getByText('Count', { exact: true }));
  await conversation(page).locator('.tool-entry').getByText('Off to the').waitFor();
  await until(() => JSON.stringify(session.toolCalls()[0]?.content).includes('Off to the'));
  counting.release();
  await session.nextCard();
  await ok(world, 'permit', 'allow');
  await delegated;
  await conversation(page).locator('.tool-entry').getByText('Seven herons.').waitFor();
  await ok(world, 'wait');
  expect(session.text()).not.toMatch(/pond/);

  session.prompt('Write');
  await shows(page, 'Half a sentence');
  await ok(world, 'send', session.id, 'Then this');
  await eventually(() => conversation(page).locator('.unsent .bubble').allInnerTexts()).toEqual(['Then this']);
  await review(page, 'subagent-and-queue');
  const live = await ok(world, 'log');
  await ok(world, 'stop', session.id);
  await reachesState(page, 'Ended');
  await until(() => session.text().includes('It read: Then this'));
  await page.reload();
  await shows(page, 'It read: Then this');
  await review(page, 'after-a-stop');

  const log = await ok(world, 'log', session.id);
  const loaded = await (await world.editor()).loadSession(session.id);
  const inEditor = JSON.stringify([loaded.text(), loaded.toolCalls().map(({ content }) => content)]);
  const count = (view: string, words: string) => `${words} ×${view.split(words).length - 1}`;
  const once = (view: string, ...all: string[]) =>
    expect(all.map((words) => count(view, words))).toEqual(all.map((words) => `${words} ×1`));
  for (const view of [log, inEditor, await conversation(page).innerText()])
    once(view, 'Chose', 'Half a sentence', 'Then this');
  for (const view of [live, log, inEditor]) once(view, 'Off to the pond.');
  for (const view of [log, loaded.text(), await conversation(page).innerText()])
    expect(view).toMatch(/Half a sentence.*The session was stopped/s);
  expect(await messageBox(page).inputValue()).toBe('');
});

browserTest('after a rewind the page has lost the forgotten turn, and an editor is told to load again', async () => {
  const world = await scene(echo);
  const session = await world.session({ profile: 'zed' });
  for (const prompt of ['Keep', 'Forget']) await session.prompt(prompt);
  const page = await openPage(`${(await serveWeb(world)).url}#${session.id}`);
  await shows(page, 'Heard: Forget');
  const terminal = world.terminal(['attach', session.id]);
  await terminal.shows('Heard: Forget');
  await say(page, '/rewind');
  await terminal.shows(/\(current\)/);
  terminal.type('\x1b[A');
  await terminal.shows(/❯ Forget\n.*\n*\s+\(current\)/);
  terminal.type('\r');
  await terminal.shows('Restore conversation');
  terminal.type('\r');
  await shows(page, 'The conversation was rewound.');
  await eventually(() => conversation(page).locator('.text-entry').allInnerTexts()).toEqual(['Heard: Keep']);
  await until(() => session.text().includes('Load the session again'));
});
