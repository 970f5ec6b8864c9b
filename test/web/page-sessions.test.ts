import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import {
  browserTest,
  button,
  card,
  messageBox,
  openPage,
  press,
  reachesState,
  review,
  shows,
  sizes,
} from '../support/browser.ts';
import { commitAll } from '../support/git.ts';
import { echo, scene, until } from '../support/index.ts';
import { serveWeb } from '../support/web.ts';

browserTest.each(sizes())(
  'sessions are started, told apart, searched, renamed and ended ($size)',
  async ({ device }) => {
    const world = await scene(echo, { folder: 'shop/api', files: { 'a.txt': 'a\n' } });
    commitAll(world.home.cwd);
    const untrusted = join(world.home.home, 'blog/api');
    mkdirSync(untrusted, { recursive: true });
    const page = await openPage((await serveWeb(world)).url, device);
    const list = page.getByRole('navigation');
    const prompt = page.getByRole('textbox', { name: 'Prompt' });
    const folder = page.getByRole('combobox', { name: 'Folder' });
    const toList = () => page.evaluate(() => location.assign('#sessions'));
    const live = async () => JSON.parse((await world.tandem(['ls', '--json'])).stdout);

    await press(button(page, 'New session'));
    expect(await folder.inputValue()).toBe(world.home.root);
    await prompt.fill('Add prices');
    await folder.selectOption(world.home.cwd);
    await press(page.getByRole('switch', { name: /worktree/ }));
    await page.getByRole('textbox', { name: 'Name' }).fill('prices');
    await page.getByRole('combobox', { name: 'Mode', exact: true }).selectOption('acceptEdits');
    await page.getByRole('combobox', { name: 'Model' }).selectOption('haiku');
    await page.reload();
    await page.getByRole('combobox', { name: 'Model' }).waitFor();
    await review(page, 'new-session');
    await press(button(page, 'Start'));
    await shows(page, 'Heard: Add prices');
    expect(world.model.requests[0]?.model).toContain('haiku');
    const inWorktree = { name: 'prices', cwd: expect.stringContaining('worktrees') };
    expect(await live()).toMatchObject([inWorktree]);
    await page.getByRole('heading', { name: 'prices' }).waitFor();
    expect(await page.getByRole('combobox', { name: 'Mode', exact: true }).inputValue()).toBe('acceptEdits');

    await toList();
    await press(button(page, 'New session'));
    expect([await folder.inputValue(), await prompt.inputValue()]).toEqual([world.home.cwd, '']);
    await prompt.fill('Write a post');
    await folder.selectOption({ label: 'Another folder…' });
    await page.getByRole('textbox', { name: 'Path' }).fill('~/blog/gone');
    await press(button(page, 'Start'));
    await page
      .getByRole('alert')
      .getByText(/There is no folder .*blog\/gone/)
      .waitFor();
    expect(await prompt.inputValue()).toBe('Write a post');
    await page.getByRole('textbox', { name: 'Path' }).fill(' ~/blog/api/ ');
    await press(button(page, 'Start'));
    const trust = card(page, 'Claude Code asks');
    await trust.waitFor();
    await shows(page, 'Waiting for Claude');
    await review(page, 'trust');

    await toList();
    await list.getByRole('region', { name: 'Waiting for you' }).waitFor();
    expect(await list.locator('.folder').allInnerTexts()).toEqual(['blog/api', 'shop/api · worktree-prices']);
    await review(page, 'list');
    await press(list.getByRole('region', { name: 'Waiting for you' }).getByRole('link'));
    await press(trust.getByRole('button').last());
    await until(async () => (await messageBox(page).inputValue()) === 'Write a post');
    await reachesState(page, 'Idle');
    await press(button(page, 'Send'));
    await press(button(trust, /^Yes/));
    await shows(page, 'Heard: Write a post');

    await toList();
    await press(button(page, 'New session'));
    await folder.waitFor();
    expect(await folder.locator('option').allInnerTexts()).toEqual(expect.arrayContaining(['blog/api', 'shop/api']));
    await toList();
    await press(button(list, 'Manage Write a post'));
    const dialog = page.getByRole('dialog');
    await dialog.getByRole('textbox', { name: 'Name' }).fill('prices');
    await press(button(dialog, 'Rename'));
    await dialog.getByRole('alert').waitFor();
    await review(page, 'manage');
    await dialog.getByRole('textbox', { name: 'Name' }).fill('spring post');
    await press(button(dialog, 'Rename'));
    await press(button(list, 'Manage spring post'));
    page.once('dialog', (confirmation) => confirmation.accept());
    await press(button(dialog, 'End session'));
    await list.getByRole('region', { name: 'Recent' }).getByText('spring post').waitFor();
    expect(await live()).toMatchObject([inWorktree]);

    const titles = () => list.locator('.row-title').allInnerTexts();
    // Newer conversations push it out of the list, which a search reaches beyond.
    const stored = join(world.home.configDir, 'projects', untrusted.replace(/[^a-z\d]/gi, '-'));
    const transcript = readFileSync(
      join(stored, readdirSync(stored).find((name) => name.endsWith('.jsonl')) ?? ''),
      'utf8',
    );
    for (let count = 0; count < 20; count++) {
      const copy = join(stored, `${randomUUID()}.jsonl`);
      writeFileSync(copy, transcript.replaceAll('spring post', 'autumn post'));
    }
    await world.tandem(['stop', 'prices']);
    await until(async () => (await titles()).includes('autumn post') && !(await titles()).includes('spring post'));
    await list.getByRole('searchbox').fill('BLOG spring');
    await until(async () => String(await titles()) === 'spring post');
    await list.getByRole('searchbox').fill('nothing like it');
    await list.getByText('No session fits').waitFor();
  },
);
