import { expect } from 'vitest';
import {
  browserTest,
  button,
  card,
  conversation,
  eventually,
  inSight,
  messageBox,
  onScreen,
  openPage,
  press,
  review,
  SMALL_PHONES,
  shows,
} from '../support/browser.ts';
import {
  ask,
  BOTH_CLAUDES,
  hold,
  pong,
  question,
  replies,
  scene,
  text,
  toolUse,
  WHICH_DATABASE,
} from '../support/index.ts';
import { awaitFile } from '../support/together.ts';
import { startOnPage } from '../support/web.ts';

// The page on small screens, with touch.

const LONG = 'src/components/a-very-long-name-of-a-file-that-differs-only-at-its-end';

browserTest.each(SMALL_PHONES)(
  'a draft of several lines does not stop the chat following the reply ($size)',
  async ({ device }) => {
    const typing = hold();
    const lines = (from: number) => Array.from({ length: 30 }, (_, index) => `Line ${from + index}\n\n`);
    const world = await scene(replies([text([...lines(0), typing, ...lines(30)])]));
    const page = await openPage(await startOnPage(world, 'Go'), device);
    await shows(page, 'Line 29');
    await messageBox(page).pressSequentially('one\ntwo\nthree');
    typing.release();
    await eventually(() => inSight(page, conversation(page).getByText('Line 59'))).toBe(true);
  },
);

browserTest.each(SMALL_PHONES)(
  'cards open with what they ask in view, and lists leave the box on screen ($size)',
  async ({ device }) => {
    const questions = ['database', 'licence', 'name', 'colour'].map((what) =>
      question(`Which ${what}?`, ['This', 'That']),
    );
    const commands = ['first', 'second', 'third'].map((name) => `${awaitFile(`a/long/path/that/is/the/same/${name}`)}`);
    const table = `| ${['Name', 'Description', 'Maintainer', 'Downloads', 'Licence', 'Hidden'].join(' | ')} |\n${'|---'.repeat(6)}|\n${'| some words '.repeat(6)}|`;
    const world = await scene(
      replies(
        [text('Some words first.\n\n'.repeat(12)), ask(...questions)],
        commands.map((command) => toolUse('Bash', { command, run_in_background: true })),
        [text(table)],
      ),
      { trusted: false, files: { [`${LONG}-one.ts`]: '', [`${LONG}-two.ts`]: '' } },
    );
    const page = await openPage(await startOnPage(world, 'Go'), device);
    const trust = button(page, 'Yes, I trust this folder');
    await trust.waitFor();
    await review(page, 'trust');
    if (device.viewport.height > 400) expect(await inSight(page, trust)).toBe(true);
    await press(trust);

    const asked = card(page, 'Question').getByText('Which database?', { exact: true });
    await asked.waitFor();
    await review(page, 'four-questions');
    const isUncovered = (element: Element) => {
      const { x, y, height } = element.getBoundingClientRect();
      return document.elementFromPoint(x + 2, y + height / 2) === element;
    };
    expect(await asked.evaluate(isUncovered)).toBe(true);
    await press(button(page, 'Decline'));

    await shows(page, 'Maintainer');
    await press(page.getByText('3 in the background'));
    await review(page, 'background');
    await messageBox(page).pressSequentially('a\nb\nc\nd\ne\n@long');
    await page.getByRole('option').nth(1).waitFor();
    await review(page, 'lists');
    for (const control of [messageBox(page), button(page, 'Send')]) expect(await onScreen(control)).toBe(true);
    const isCut = (all: Element[]) => all.map((element) => element.scrollWidth > element.clientWidth);
    expect(await page.locator('.background-task > span, .suggestions .path-name').evaluateAll(isCut)).toEqual(
      Array(5).fill(false),
    );
  },
);

browserTest('where the keyboard covers the page, as on iOS, the page fits what is left', async () => {
  const page = await openPage(await startOnPage(await scene(pong), 'Go'));
  await shows(page, 'pong');
  await page.evaluate(() => {
    Object.defineProperties(visualViewport, { height: { value: 400 }, offsetTop: { value: 100 } });
    visualViewport?.dispatchEvent(new Event('resize'));
  });
  const [header, box] = [
    await page.getByRole('heading', { level: 1 }).boundingBox(),
    await messageBox(page).boundingBox(),
  ];
  expect(header?.y).toBeGreaterThanOrEqual(100);
  expect((box?.y ?? 0) + (box?.height ?? 0)).toBeLessThanOrEqual(500);
});

browserTest("each option's preview stands under it, and is not wrapped", async () => {
  const preview = `┌${'─'.repeat(60)}┐\n└${'─'.repeat(60)}┘`;
  const options = ['Wide', 'Narrow'].map((label) => ({ label, description: label, preview: `${label}\n${preview}` }));
  const world = await scene(replies([ask({ ...WHICH_DATABASE, options })]), { claude: BOTH_CLAUDES[1]?.path });
  const page = await openPage(await startOnPage(world, 'Go'));
  const first = card(page, 'Question').locator('pre').first();
  await eventually(() => inSight(page, first)).toBe(true);
  expect(
    await first.evaluate((element) => [element.textContent?.split('\n')[0], element.scrollWidth > element.clientWidth]),
  ).toEqual(['Wide', true]);
  await review(page, 'previews');
});

browserTest.each([{ tui: 'fullscreen' }, { tui: 'default' }])(
  'a swipe scrolls the Terminal tab ($tui)',
  async (settings) => {
    const reply = Array.from({ length: 120 }, (_, index) => `Line ${index}.`).join('\n');
    const page = await openPage(await startOnPage(await scene(replies([text(reply)]), { settings }), 'Go'));
    await shows(page, 'Line 119.');
    await press(page.getByRole('tab', { name: 'Terminal' }));
    const screen = page.locator('.xterm-rows');
    await screen.getByText('119.').waitFor();
    const devtools = await page.context().newCDPSession(page);
    const touch = (type: 'touchStart' | 'touchMove' | 'touchEnd', y?: number) =>
      devtools.send('Input.dispatchTouchEvent', { type, touchPoints: y ? [{ x: 200, y }] : [] });
    await touch('touchStart', 150);
    for (let y = 200; y <= 700; y += 50) await touch('touchMove', y);
    await touch('touchEnd');
    await screen.getByText('119.').waitFor({ state: 'detached' });
    expect(await screen.innerText()).toMatch(/Line \d\d\./);
  },
);
