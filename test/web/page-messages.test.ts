import { existsSync, rmSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import {
  browserTest,
  button,
  conversation,
  eventually,
  messageBox,
  openPage,
  press,
  reachesState,
  review,
  say,
  shows,
  sizes,
} from '../support/browser.ts';
import { ask, hold, message, scene, text, toolUse, until, usageHeaders, WHICH_DATABASE } from '../support/index.ts';
import { serveWeb } from '../support/web.ts';

const waiting = (page: Page) => conversation(page).locator('.unsent .bubble').allInnerTexts();
const sent = (page: Page) => conversation(page).locator('.user-entry').allInnerTexts();
const boxHolds = (page: Page, words: string) =>
  until(async () => (await messageBox(page).inputValue()) === words, `${words} to be in the box`);

browserTest.each(sizes())(
  'a message waits until Claude has it, and comes back if it never will ($size)',
  async ({ device }) => {
    const blocker = { hooks: [{ type: 'command', command: 'if grep -q Forbidden; then echo No >&2; exit 2; fi' }] };
    const world = await scene(
      ({ prompt, results }) => {
        if (prompt.endsWith('Work')) return [text(['Working on it\n', hold()])];
        if (prompt.endsWith('Think')) return [hold()];
        return prompt.endsWith('Ask') && results.length === 0 ? [ask(WHICH_DATABASE)] : [text('Heard.')];
      },
      { settings: { hooks: { UserPromptSubmit: [blocker] }, spinnerVerbs: { mode: 'replace', verbs: ['Pondering'] } } },
    );
    const session = await world.session();
    const page = await openPage(`${(await serveWeb(world)).url}#${session.id}`, device);
    await reachesState(page, 'Idle');

    await say(page, 'Work');
    await shows(page, 'Working on it');
    await say(page, 'Also this');
    await say(page, '/context');
    await page.reload();
    await shows(page, 'Working on it');
    await eventually(async () => [await sent(page), await waiting(page)]).toEqual([
      ['Work'],
      ['Also this', '/context'],
    ]);
    await review(page, 'waiting-messages');
    await press(button(page, 'Stop'));
    await boxHolds(page, 'Also this\n\n/context');
    await eventually(async () => [await sent(page), await waiting(page)]).toEqual([['Work'], []]);
    await review(page, 'returned-messages');

    // Stopped before any reply, Claude Code takes a prompt out of its conversation again.
    await reachesState(page, 'Idle');
    await say(page, 'Think');
    expect(await page.getByRole('alert').count()).toBe(0);
    await until(async () => (await sent(page)).includes('Think'));
    await shows(page, /Pondering/);
    await press(button(page, 'Stop'));
    await boxHolds(page, 'Think');

    await reachesState(page, 'Idle');
    for (const refused of ['Forbidden', '/login']) {
      await messageBox(page).fill(refused);
      await press(button(page, 'Send'));
      await page
        .getByRole('alert')
        .getByText(/back in the box/)
        .waitFor();
      await boxHolds(page, refused);
    }

    await press(button(page, 'Options'));
    await press(page.getByRole('switch', { name: /plain text/ }));
    await review(page, 'menu');
    await page.keyboard.press('Escape');
    await say(page, 'Ask');
    await shows(page, 'Heard.');
    await reachesState(page, 'Waiting');
    await press(button(page, 'Stop'));
    await reachesState(page, 'Idle');
    await eventually(() => sent(page)).toEqual(['Work', 'Ask']);
    expect(JSON.stringify(world.model.requests.at(-1)?.body.messages)).not.toMatch(/Also this|"Think|Forbidden/);

    // A message also comes back where it was stopped while the page was away.
    await say(page, 'Away, Think');
    await until(async () => (await sent(page)).includes('Away, Think'));
    const here = `${page.url()}#${session.id}`;
    await page.goto('about:blank');
    await world.tandem(['cancel', session.id]);
    await page.goto(here);
    await boxHolds(page, 'Away, Think');
    await page.reload();
    await reachesState(page, 'Idle');
    await boxHolds(page, 'Away, Think');
  },
);

browserTest.each(sizes())(
  'background work outlasts a reload and can be stopped, and a dead host is told of ($size)',
  async ({ device }) => {
    const world = await scene(
      ({ prompt, firstPrompt }) => {
        if (firstPrompt === 'Dig' || prompt.endsWith('Hang')) return [hold()];
        if (prompt === 'Serve') return [toolUse('Bash', { command: 'sleep 4242', run_in_background: true })];
        if (prompt === 'Delegate')
          return [toolUse('Agent', { description: 'Dig deep', prompt: 'Dig', subagent_type: 'general-purpose' })];
        return [text(prompt === 'Back?' ? 'Still here.' : 'Under way.')];
      },
      { settings: { permissions: { allow: ['Bash'] } } },
    );
    const isServing = () => world.processes().some(({ command }) => command === 'sleep 4242');
    const session = await world.session();
    await session.prompt('Serve');
    const page = await openPage(`${(await serveWeb(world)).url}#${session.id}`, device);
    await reachesState(page, 'Idle');
    await session.editor.close();
    await page.reload();
    await reachesState(page, 'Idle');
    await until(isServing);

    await say(page, 'Delegate');
    await press(page.getByText('2 in the background'));
    await review(page, 'background');
    await press(button(page, /^Stop .*Dig deep/));
    await page.getByText('1 in the background').waitFor();
    expect(isServing()).toBe(true);
    await press(button(page, /^Stop .*sleep 4242/));
    await until(() => !isServing());
    await reachesState(page, 'Idle');

    const [{ pid }] = JSON.parse((await world.tandem(['ls', '--json'])).stdout);
    process.kill(pid, 'SIGKILL');
    const died = page.getByRole('alert').filter({ hasText: /cut off/ });
    await died.waitFor();
    await page.reload();
    await died.waitFor();
    await review(page, 'host-died');
    await press(button(died, 'Go on'));
    await died.waitFor({ state: 'detached' });
    await say(page, 'Back?');
    await shows(page, 'Still here.');

    await say(page, 'Hang');
    await until(() => world.model.requests.at(-1)?.prompt.endsWith('Hang'));
    await world.tandem(['stop', session.id]);
    await reachesState(page, 'Ended');
    await page.reload();
    await shows(page, /The session was stopped/);
    rmSync(world.home.cwd, { recursive: true });
    await messageBox(page).fill('Anyone?');
    await press(button(page, 'Send'));
    await page
      .getByRole('alert')
      .getByText(/folder.*no longer exists/)
      .waitFor();
    await boxHolds(page, 'Anyone?');
    expect([await died.count(), existsSync(world.home.cwd)]).toEqual([0, false]);
  },
);

/** A PNG as a browser makes one. */
async function picture(page: Page, width: number, height: number) {
  const address = await page.evaluate(
    (size) => {
      const canvas = Object.assign(document.createElement('canvas'), size);
      canvas.getContext('2d')?.fillRect(0, 0, size.width / 2, size.height / 2);
      return canvas.toDataURL();
    },
    { width, height },
  );
  return { name: 'picture.png', mimeType: 'image/png', buffer: Buffer.from(address.split(',')[1] ?? '', 'base64') };
}

browserTest.each(sizes())(
  'the message box takes images, commands, files, a model and an effort ($size)',
  async ({ device }) => {
    const headers = usageHeaders({ fiveHour: 42, weekly: 7 });
    const files = {
      'src/price list.txt': 'Tea costs 3',
      'src/other.ts': '',
      '.claude/commands/ship-it.md': 'Ship the thing',
    };
    const script = () => message([text('Seen.')], { headers });
    // Claude Code forgets the limits at any reply that lacks them, such as a title.
    const world = await scene(script, { files, subscription: true, sideScript: script });
    const session = await world.session();
    const page = await openPage(`${(await serveWeb(world)).url}#${session.id}`, device);
    const box = messageBox(page);
    const thumbnails = button(page, /^Remove image/);
    const nextRequest = async (act: () => Promise<unknown>) => {
      await reachesState(page, 'Idle');
      const count = world.model.requests.length;
      await act();
      return until(() => world.model.requests[count]);
    };
    await reachesState(page, 'Idle');

    await box.pressSequentially('Compare @pricl');
    const option = page.getByRole('option', { name: /price list/ });
    await option.waitFor();
    await review(page, 'file-completion');
    await press(option);
    await page.keyboard.type('with these');

    await page
      .getByLabel('Attach images or files')
      .setInputFiles([
        await picture(page, 4000, 1000),
        { name: 'notes.png', mimeType: 'image/png', buffer: Buffer.from('%PDF-1.7') },
      ]);
    await page
      .getByRole('alert')
      .getByText(/notes.png is not an image/)
      .waitFor();
    await page.getByLabel('Take a photo').setInputFiles(await picture(page, 30, 20));
    await thumbnails.nth(1).waitFor();
    await box.evaluate(
      (element, bytes) => {
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File([new Uint8Array(bytes)], 'pasted.png', { type: 'image/png' }));
        clipboardData.items.add(new File([new Uint8Array(31 * 1024 * 1024)], 'poster.png', { type: 'image/png' }));
        element.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
      },
      [...(await picture(page, 40, 50)).buffer],
    );
    await page
      .getByRole('alert')
      .getByText(/poster.png is too large/)
      .waitFor();
    await review(page, 'images');
    await page.reload();
    await press(thumbnails.nth(1));
    expect(await box.inputValue()).toBe('Compare @"src/price list.txt" with these');
    expect(
      await thumbnails
        .first()
        .locator('img')
        .evaluate((image: HTMLImageElement) => image.naturalWidth),
    ).toBe(2000);

    const first = await nextRequest(() => press(button(page, 'Send')));
    const pixels = first.blocks.flatMap(({ type, source }) => {
      const png = type === 'image' && Buffer.from((source as { data: string }).data, 'base64');
      return png ? `${png.readUInt32BE(16)}×${png.readUInt32BE(20)}` : [];
    });
    expect(pixels).toEqual(['2000×500', '40×50']);
    expect(JSON.stringify(first.body.messages)).toContain('Tea costs 3');

    await page.getByRole('combobox', { name: 'Model' }).selectOption('sonnet');
    await page.getByRole('combobox', { name: 'Effort' }).selectOption('low');
    await box.pressSequentially('/shi');
    await page.getByRole('option', { name: /ship-it/ }).waitFor();
    await review(page, 'command-completion');
    await page.keyboard.press('Enter');
    expect(await box.inputValue()).toBe('/ship-it ');
    const second = await nextRequest(() => press(button(page, 'Send')));
    expect(second.prompt).toContain('Ship the thing');
    expect(second.body).toMatchObject({ model: expect.stringContaining('sonnet'), output_config: { effort: 'low' } });
    await page.getByText('42% of 5 hours').waitFor();
    await page.getByText('7% of the week').waitFor();
    await review(page, 'limits');
  },
);
