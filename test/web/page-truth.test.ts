import { expect } from 'vitest';
import {
  browserTest,
  button,
  confirming,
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
import { commitAll, git } from '../support/git.ts';
import { apiError, ask, hold, pong, question, replies, scene, text, toolUse, until } from '../support/index.ts';
import { ok } from '../support/shell.ts';
import { delegate, isSubagent } from '../support/together.ts';
import { serveWeb, serveWebThroughTunnel, startOnPage } from '../support/web.ts';

// The page says only what is so.

browserTest(
  'Changes has the whole repository, what the session committed on main, and a changed line end',
  async () => {
    const commit = 'git -c user.name=a -c user.email=a@example.test commit -qam Work';
    const world = await scene(
      replies([toolUse('Bash', { command: `printf 'same\\r\\nlast' > ../top.txt; ${commit}` })]),
      {
        files: { 'top.txt': 'same\nlast\n', 'api/a.txt': 'a\n' },
      },
    );
    commitAll(world.home.cwd);
    git(world.home.cwd, 'worktree', 'add', '.claude/worktrees/other');
    const session = await world.session({ cwd: world.path('api'), mode: 'auto' });
    await session.prompt('Go');
    const page = await openPage(`${(await serveWeb(world)).url}#${session.id}`);
    await press(page.getByRole('tab', { name: 'Changes' }));
    await page.getByText('No files changed since the last commit.').waitFor();
    for (const baseline of ['Whole branch', 'This session']) {
      await press(button(page, baseline));
      await page.getByText(/1 file changed since \w+, where this session began/).waitFor();
      await eventually(() =>
        page.getByRole('tabpanel', { name: 'Changes' }).locator('del, ins').allInnerTexts(),
      ).toEqual(['sameLF', 'lastLF', 'sameCRLF', 'lastno line end'].map((line) => expect.stringContaining(line)));
    }
    await review(page, 'line-ends');
  },
);

browserTest('an answer that was lost is said to be, and one that arrived is not offered again', async () => {
  const world = await scene(replies([ask(question('Which "name"?\nIt goes on the box.', ['Alpha', 'Beta']))]));
  const id = await ok(world, 'start', 'Go');
  const tunnel = await serveWebThroughTunnel(world);
  const page = await openPage(`${tunnel.url}#${id}`);
  await page.getByRole('radio', { name: 'Beta' }).check();
  tunnel.mute();
  await press(button(page, 'Answer'));
  tunnel.cut();
  tunnel.restore();
  await shows(page, 'The connection was lost before your answer arrived');
  await review(page, 'lost-answer');

  tunnel.deafen();
  await press(button(page, 'Answer'));
  await until(() => world.lastResult());
  tunnel.cut();
  tunnel.restore();
  await shows(page, 'Answered: "Which "name"? It goes on the box." = "Beta".');
  await shows(page, 'Done.');
  expect(await page.getByRole('region', { name: 'Left on a card' }).count()).toBe(0);
});

browserTest('declining trust is no crash, and a session that ends at that card promises no resume', async () => {
  const world = await scene(pong, { trusted: false });
  const page = await openPage(await startOnPage(world));
  await reachesState(page, 'Idle');
  await say(page, 'Go');
  await press(button(page, 'No, exit'));
  await shows(page, 'You chose "No, exit", so Claude Code has not started.');
  await eventually(() => messageBox(page).inputValue()).toBe('Go');
  expect(await page.getByRole('main').innerText()).not.toMatch(/exited|doctor/);

  await press(button(page, 'Send'));
  await button(page, 'No, exit').waitFor();
  await press(button(page, 'Options'));
  expect(await confirming(button(page, 'End session'))).toContain('cannot be resumed');
  await button(page, 'Start anew').waitFor();
  await review(page, 'unbegun');
  await press(button(page, 'Start anew'));
  expect(await page.getByRole('textbox', { name: 'Prompt' }).inputValue()).toBe('Go');
});

browserTest(
  'a retry shows while it lasts, a model picked in mid-turn is not yet in force, and Stop names the subagents',
  async () => {
    let isDown = true;
    const world = await scene((request) => {
      if (isSubagent(request)) return [hold()];
      if (request.results.length > 0) return [text(['Meanwhile.\n', hold()])];
      return isDown ? apiError(500, 'Down') : [delegate()];
    });
    const page = await openPage(await startOnPage(world, 'Go'));
    await shows(page, /Retrying/i);
    isDown = false;
    await shows(page, 'Meanwhile.');
    expect(
      await conversation(page)
        .getByText(/Retrying/i)
        .count(),
    ).toBe(0);

    await page.getByRole('combobox', { name: 'Model' }).selectOption('haiku');
    await page.getByText('This turn goes on with the earlier model.').waitFor();
    await page.getByText('1 in the background').waitFor();
    await review(page, 'deferred-model');
    expect(await confirming(button(page, 'Stop'))).toMatch(/also ends .* subagents.*\n.*Count/);
    await reachesState(page, 'Idle');
    await page.getByText('This turn goes on with').waitFor({ state: 'detached' });
  },
);
