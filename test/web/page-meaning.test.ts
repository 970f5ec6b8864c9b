import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import {
  browserTest,
  button,
  card,
  confirming,
  conversation,
  DESKTOP,
  eventually,
  inSight,
  messageBox,
  openPage,
  PHONE,
  press,
  reachesState,
  review,
  say,
  shows,
} from '../support/browser.ts';
import { commitAll, git } from '../support/git.ts';
import {
  ask,
  mcpServer,
  pong,
  question,
  replies,
  scene,
  text,
  toolUse,
  until,
  WHICH_DATABASE,
} from '../support/index.ts';
import { ok } from '../support/shell.ts';
import { PIXEL } from '../support/stories.ts';
import { heard } from '../support/together.ts';
import { serveWeb, serveWebThroughTunnel, startOnPage } from '../support/web.ts';

// Claude gets what the user meant, and nothing else.

const WHICH_LICENCE = question('Which licence?', ['Apache', 'BSD']);

const radio = (page: Page, name: string) => page.getByRole('radio', { name });

browserTest(
  'a stored answer is picked beforehand, two tabs share a card, and Discuss sends no pick as an answer',
  async () => {
    const questions = [WHICH_DATABASE, WHICH_LICENCE, question('Which name?', ['Alpha', 'Beta'])];
    const world = await scene(
      replies([ask(...questions)], [text('Let us talk.\nWhich one scales for you?\n1. SQLite')]),
    );
    await ok(world, 'prefs', 'set', 'Which name?', 'Beta');
    const page = await openPage(await startOnPage(world, 'Go'));
    const other = await page.context().newPage();
    await other.goto(page.url());
    await other.getByText('This is your stored answer.').waitFor();
    await radio(other, 'Apache').check();
    await page.bringToFront();
    await radio(page, 'SQLite').check();
    await page.reload();
    for (const tab of [page, other])
      for (const name of ['SQLite', 'Apache', 'Beta']) await tab.getByRole('radio', { name, checked: true }).waitFor();

    await press(button(page, 'Discuss in chat'));
    expect((await until(() => world.lastResult())).text).not.toMatch(/SQLite|Apache|already given/);
    await press(page.getByRole('link', { name: /^Sessions/ }));
    await page.getByRole('link', { name: /Which one scales for you\?/ }).waitFor();
  },
);

browserTest(
  'a mention is the file that was picked, any file can be attached, and none is dropped in silence',
  async () => {
    const files = {
      'notes.md': 'top heron',
      'api/notes.md': 'inner egret',
      'docs/C#.md': 'sharp stork',
      'gone.md': 'x',
    };
    const world = await scene(replies([toolUse('Bash', { command: 'cd api' })]), { files });
    commitAll(world.home.cwd);
    rmSync(world.path('gone.md'));
    const tunnel = await serveWebThroughTunnel(world);
    const page = await openPage(`${tunnel.url}#${await ok(world, 'start', 'Go')}`);
    await shows(page, 'Done.');
    const mention = async (typed: string, path: string) => {
      await messageBox(page).pressSequentially(typed);
      await press(page.getByRole('option').filter({ has: page.getByTitle(path, { exact: true }) }));
    };
    tunnel.deafen();
    await messageBox(page).pressSequentially('@.md');
    await page.getByRole('option', { name: 'Searching…', disabled: true }).waitFor();
    await review(page, 'searching-files');
    tunnel.hear();
    await eventually(() => page.getByRole('listbox').getByRole('option').count()).toBe(3);
    await messageBox(page).fill('');
    await mention('Read @notes', '@notes.md');
    await mention('and @C', '@"docs/C#.md"');
    const attach = (name: string, mimeType: string, buffer: Buffer) =>
      page.getByLabel('Attach images or files').setInputFiles({ name, mimeType, buffer });
    await attach('huge.log', 'text/plain', Buffer.alloc(21 * 1024 * 1024));
    await page.getByText('huge.log is too large: the limit is 20 MB.').waitFor();
    await attach('build log.txt', 'text/plain', Buffer.from('logged crane'));
    await button(page, 'Remove build log.txt').waitFor();
    await review(page, 'attached-file');
    await press(button(page, 'Send'));

    await shows(page, 'Read [notes.md] and [docs/C#.md] [build log.txt]');
    const sent = (await until(() => world.model.requests[2])).texts.join();
    for (const words of ['top heron', 'sharp stork', 'logged crane']) expect(sent).toContain(words);
    expect(sent).not.toContain('inner egret');

    await reachesState(page, 'Idle');
    await attach('photo.png', 'image/png', Buffer.from(PIXEL, 'base64'));
    await button(page, 'Remove image 1').waitFor();
    await say(page, '/context ');
    await shows(page, '/context is no message to Claude, so what was attached to it was not sent.');
    await button(page, 'Remove image 1').waitFor();
  },
);

browserTest('Forget takes only its own answer, can be undone, and leaves a newer one', async () => {
  const world = await scene(replies([ask(WHICH_DATABASE, WHICH_LICENCE)]));
  await ok(world, 'prefs', 'set', 'Which database?', 'SQLite');
  await ok(world, 'prefs', 'set', 'Which licence?', 'BSD');
  const stored = async () =>
    JSON.parse(await ok(world, 'prefs', 'ls', '--json'))
      .flatMap(({ picked }: { picked: string[] }) => picked)
      .sort();
  const page = await openPage(await startOnPage(world, 'Go'));
  await shows(page, 'Done.');
  const [first, second] = [
    await button(page, 'Forget').first().boundingBox(),
    await button(page, 'Forget').last().boundingBox(),
  ];
  expect(second?.y).toBeGreaterThan((first?.y ?? 0) + (first?.height ?? 0));

  await press(button(page, 'Forget').first());
  await button(page, 'Undo').waitFor();
  expect(await stored()).toEqual(['BSD']);
  await review(page, 'forgotten');
  await press(button(page, 'Undo'));
  await eventually(stored).toEqual(['BSD', 'SQLite']);

  await ok(world, 'prefs', 'set', 'Which licence?', 'Apache');
  await eventually(() => button(page, 'Forget').count()).toBe(2);
  await press(button(page, 'Forget').last());
  await shows(page, 'A newer answer, "Apache", is stored now, and stays.');
  expect(await stored()).toEqual(['Apache', 'SQLite']);
});

browserTest("the Enter that confirms a word in Safari's input method sends nothing", async () => {
  const world = await scene(pong);
  const page = await openPage(await startOnPage(world), DESKTOP);
  await reachesState(page, 'Idle');
  await messageBox(page).fill('你好');
  await messageBox(page).dispatchEvent('keydown', { key: 'Enter', keyCode: 229 });
  expect(await messageBox(page).inputValue()).toBe('你好');
  await messageBox(page).dispatchEvent('keydown', { key: 'Enter', keyCode: 13 });
  await shows(page, 'pong');
});

browserTest(
  "a server's form keeps its defaults, sends what was emptied, and shows each error at its field",
  async () => {
    const properties = {
      count: { type: 'integer', title: 'Count', minimum: 1 },
      notify: { type: 'boolean', title: 'Notify' },
      day: { type: 'string', title: 'Day', format: 'date', default: '2030-01-31' },
      at: { type: 'string', title: 'At', format: 'date-time', default: '2030-01-31T09:00:30Z' },
      tags: { type: 'array', title: 'Tags', items: { type: 'string', enum: ['red', 'blue'] }, default: ['red'] },
    };
    const signIn = { mode: 'url', elicitationId: 'a', message: 'Sign in first.', url: 'https://example.test/in?a=b' };
    const world = await scene(
      replies(
        [toolUse('mcp__test__elicit', { requestedSchema: { type: 'object', properties, required: ['count'] } })],
        [toolUse('mcp__test__elicit', signIn)],
      ),
      { settings: { permissions: { allow: ['mcp__test__elicit'] } } },
    );
    const session = await world.session({ profile: 'zed', mcpServers: [mcpServer()] });
    void session.prompt('Go');
    const page = await openPage(`${(await serveWeb(world)).url}#${session.id}`, {
      ...PHONE,
      timezoneId: 'Asia/Kolkata',
    });
    const count = page.getByRole('group', { name: 'Count' });
    await radio(page, 'Yes').check();
    await press(button(page, 'Clear choice'));
    await page.getByRole('checkbox', { name: 'red' }).uncheck();
    await count.getByRole('textbox').fill('0');
    await press(button(page, 'Answer'));
    await eventually(() =>
      inSight(page, count.getByRole('alert').getByText('This must be a whole number of at least 1.')),
    ).toBe(true);
    await review(page, 'form-error');
    await count.getByRole('textbox').fill('2');
    await count.getByRole('alert').waitFor({ state: 'detached' });
    await press(button(page, 'Answer'));

    const { content } = JSON.parse((await until(() => world.lastResult())).text);
    expect(content).toEqual({ count: 2, day: '2030-01-31', at: '2030-01-31T09:00:30.000Z', tags: [] });
    expect(await card(page, 'Form').getByRole('link').getAttribute('href')).toBe(signIn.url);
  },
);

browserTest(
  'going back to a message has Claude forget it, puts it in the box, and leaves files, also in an ended session',
  async () => {
    const world = await scene(({ prompt }) =>
      prompt === 'Regretted' ? [toolUse('Bash', { command: 'touch made' })] : [text('Noted.')],
    );
    const page = await openPage(await startOnPage(world, '--name', 'job', 'Kept'));
    await ok(world, 'send', 'job', '--wait', 'Regretted');
    await ok(world, 'stop', 'job');
    await reachesState(page, 'Ended');
    await page.reload();
    await page.getByText(/\$0\.0\d estimated, 3\.2K tokens/).waitFor();
    await review(page, 'ended');
    await page.getByRole('combobox', { name: 'Mode', exact: true }).selectOption('Plan');

    expect(await confirming(button(page, 'Go back and edit').last())).toContain('Files do not go back');
    await eventually(() => messageBox(page).inputValue()).toBe('Regretted');
    await conversation(page).getByText('Regretted').waitFor({ state: 'detached' });
    await say(page, 'Better');
    const request = JSON.stringify((await until(() => heard(world, 'Better')[0])).body.messages);
    expect([/Kept/.test(request), /Regretted/.test(request), /plan mode/i.test(request), world.read('made')]).toEqual([
      true,
      false,
      true,
      '',
    ]);
  },
);

browserTest(
  'a new session completes commands and files, and its worktree begins at the picked commit and can be removed',
  async () => {
    const world = await scene(replies([text('The heron is done.')]), {
      files: { 'notes.md': 'top heron', '.claude/commands/greet.md': 'Hello' },
    });
    commitAll(world.home.cwd);
    git(world.home.root, 'clone', '--bare', world.home.cwd, 'origin.git');
    git(world.home.cwd, 'remote', 'add', 'origin', join(world.home.root, 'origin.git'));
    git(world.home.cwd, 'fetch');
    git(world.home.cwd, 'switch', '--create', 'feature');
    world.write('earlier.txt', 'mine');
    commitAll(world.home.cwd);
    const page = await openPage(`${(await serveWeb(world)).url}#new`);
    await page.getByLabel('Folder').selectOption(world.home.cwd);
    await page.getByRole('switch', { name: /In a worktree/ }).check();
    await page.getByRole('textbox', { name: 'Name' }).fill('job');
    const prompt = page.getByRole('textbox', { name: 'Prompt' });
    await prompt.pressSequentially('/gre');
    await page.getByRole('option', { name: /greet/ }).waitFor();
    await prompt.fill('');
    await prompt.pressSequentially('Read @not');
    await page.getByRole('option', { name: /notes/ }).waitFor();
    await review(page, 'new-completion');
    await press(page.getByRole('option', { name: /notes/ }));
    await press(button(page, 'Start'));
    await shows(page, 'The heron is done.');
    expect([heard(world, 'top heron').length, world.read('.claude/worktrees/job/earlier.txt')]).toEqual([1, 'mine']);
    await press(page.getByRole('tab', { name: 'Changes' }));
    await press(button(page, 'Whole branch'));
    await page.getByText(/No files changed since \w+, where this branch began/).waitFor();

    await ok(world, 'stop', 'job');
    await press(page.getByRole('link', { name: /^Sessions/ }));
    await page.getByRole('searchbox').fill('HERON done');
    await page
      .getByRole('region', { name: 'Recent' })
      .getByRole('link', { name: /The heron is done/ })
      .waitFor();
    await review(page, 'search');
    await press(button(page, 'Manage job'));
    await confirming(button(page, 'Remove worktree'));
    await page.getByText(/Removed the worktree/).waitFor();
    await review(page, 'removed');
    expect(existsSync(world.path('.claude/worktrees/job'))).toBe(false);
    await press(button(page, 'Close'));
    await press(page.getByRole('link', { name: /^job/ }));
    await press(page.getByRole('tab', { name: 'Changes' }));
    await page.getByText("This session's worktree has been removed").waitFor();
  },
);
