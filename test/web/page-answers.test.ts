import { readdirSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import {
  browserTest,
  button,
  card,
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
import { ask, hold, question, replies, scene, text, toolUse, until, WHICH_DATABASE } from '../support/index.ts';
import { serveWeb, serveWebThroughTunnel } from '../support/web.ts';

const WHICH_NAME = question('Which name?\nIt goes on the box.', ['Alpha', 'Beta']);

const ALLOW = '.card .actions .primary';

/** Presses these buttons at the very moment that only this many are left, which a test's own tap could not hit. */
function pressWhenLeft(page: Page, selector: string, count: number) {
  return page.evaluate(
    ({ selector, count }) => {
      const observer = new MutationObserver(() => {
        const buttons = document.querySelectorAll<HTMLElement>(selector);
        if (buttons.length !== count) return;
        observer.disconnect();
        for (const each of buttons) each.click();
      });
      observer.observe(document.body, { childList: true, subtree: true });
    },
    { selector, count },
  );
}

browserTest.each(sizes())(
  'a card that has just moved, or is out of view, takes no press ($size)',
  async ({ device }) => {
    const jobs = ['1', '2', '3', '4'];
    const world = await scene(({ firstPrompt, results, prompt }) => {
      const job = /^job (\d)/.exec(firstPrompt)?.[1];
      if (job) return results.length > 0 ? [text('Made.')] : [toolUse('Bash', { command: `touch made${job}` })];
      if (prompt !== 'Go') return [text('Noted.')];
      return jobs.map((n) =>
        toolUse('Agent', { description: `job ${n}`, prompt: `job ${n}`, subagent_type: 'general-purpose' }),
      );
    });
    const made = () => readdirSync(world.home.cwd).filter((name) => name.startsWith('made'));
    const session = await world.session();
    void session.prompt('Go').catch(() => undefined);
    await until(() => session.cards().length === 4);
    const page = await openPage(`${(await serveWeb(world)).url}#${session.id}`, device);
    const cards = card(page, 'Permission');
    const allow = button(page, 'Allow once');
    await cards.nth(3).waitFor();
    await review(page, 'permissions');

    await allow.last().evaluate((outOfView: HTMLElement) => outOfView.click());
    await pressWhenLeft(page, ALLOW, 3);
    await press(allow.first());
    await until(() => made().length === 1);

    // Another viewer refuses the card that is now first.
    await review(page, 'permissions-left');
    await pressWhenLeft(page, ALLOW, 2);
    const refused = String(await cards.first().getAttribute('data-card'));
    await world.tandem(['permit', 'deny', session.id, refused]);
    await shows(page, 'From another viewer: Refused.');
    expect(await cards.count()).toBe(2);

    await cards.first().getByRole('textbox', { name: 'Feedback' }).fill('Use mkdir instead');
    await press(button(cards.first(), 'Reject'));
    const refusal = await until(() =>
      world.model.requests.flatMap(({ results }) => results).find((result) => result.text.includes('mkdir')),
    );
    expect(refusal.text).not.toMatch(/another way/);
    expect(made()).toHaveLength(1);
    await eventually(() => cards.count()).toBe(1);
  },
);

browserTest.each(sizes())(
  'what is typed or picked on a question is never dropped in silence ($size)',
  async ({ device }) => {
    const world = await scene(({ results }) =>
      results.length > 0 ? [text('Heard.')] : [text('Two things.'), ask(WHICH_DATABASE, WHICH_NAME)],
    );
    const session = await world.session({ profile: 'zed' });
    const tunnel = await serveWebThroughTunnel(world);
    const page = await openPage(`${tunnel.url}#${session.id}`, device);
    const form = card(page, 'Question');
    const sqlite = form.getByRole('radio', { name: 'SQLite' });
    const ownName = form.getByRole('group', { name: 'Which name?' }).getByRole('textbox');
    /** Has Claude ask, and gives what it is told once `act` has been done. */
    const told = async (act: () => Promise<unknown>) => {
      const turn = session.prompt('Ask');
      await form.waitFor();
      await act();
      await turn;
      await form.waitFor({ state: 'detached' });
      return world.lastResult()?.text;
    };

    const declined = await told(async () => {
      await review(page, 'question');
      expect(await form.locator('legend').last().innerText()).toBe('box\nWhich name?\nIt goes on the box.');
      const places = () =>
        form
          .locator('.actions button')
          .evaluateAll((all) => all.map((each) => JSON.stringify(each.getBoundingClientRect())));
      const before = await places();
      await sqlite.focus();
      await page.keyboard.press('Space');
      await page.keyboard.press('Enter');
      await button(form, 'Send 1, skip 1').waitFor();
      expect(await form.getByRole('listitem').allInnerTexts()).toEqual(['database: SQLite', 'box: will be skipped']);
      expect(await places()).toEqual(before);
      await review(page, 'question-half-filled');

      await ownName.fill('Ask marketing');
      await page.reload();
      await until(() => sqlite.isChecked());
      await page.evaluate(() => location.assign('#sessions'));
      await form.waitFor({ state: 'detached' });
      await page.goBack();
      expect([await sqlite.isChecked(), await ownName.inputValue()]).toEqual([true, 'Ask marketing']);
      await press(button(form, 'Decline'));
    });
    expect(declined).toContain('Ask marketing');
    expect(declined).not.toContain('SQLite');
    const leftBehind = page.getByRole('region', { name: 'Left on a card' });
    await leftBehind.getByText(/SQLite/).waitFor();
    await press(button(leftBehind, 'Discard'));

    const discussed = await told(async () => {
      await ownName.fill('What is the box for?');
      await press(button(form, 'Discuss in chat'));
    });
    expect(discussed).toMatch(/Discuss this in chat[\s\S]*: What is the box for\?/);
    expect(discussed).not.toMatch(/= ?"What is the box for/);

    const messaged = await told(async () => {
      await sqlite.check();
      await say(page, 'Name it yourself');
    });
    expect(messaged).toMatch(/Name it yourself[\s\S]*"Which database\?" = "SQLite"/);
    expect(await leftBehind.count()).toBe(0);

    // The page has not yet heard that the editor was first.
    const won = await told(async () => {
      await ownName.fill('Gamma');
      tunnel.deafen();
      (await until(() => session.cards()[3])).submit({ question_0: 'DuckDB' });
      await until(() => world.lastResult()?.text.includes('DuckDB'));
      await press(button(form, 'Send 1, skip 1'));
      tunnel.hear();
    });
    expect(won).not.toContain('Gamma');
    await page
      .getByRole('alert')
      .getByText(/already answered.*DuckDB/)
      .waitFor();
    await review(page, 'lost-race');
    await press(button(leftBehind, 'Put in the message'));
    expect(await messageBox(page).inputValue()).toContain('Gamma');
  },
);

browserTest.each(sizes('desk'))(
  'outcomes and stored answers outlast a reload and the session, and can be forgotten ($size)',
  async ({ device }) => {
    const late = hold();
    const world = await scene(
      replies(
        [toolUse('Bash', { command: 'touch made' }), late, text('It is only a marker.')],
        [ask(WHICH_DATABASE)],
        [text('Going with SQLite.')],
      ),
      { mods: false },
    );
    await world.tandem(['prefs', 'set', 'Which database?', 'SQLite']);
    await world.tandem(['prefs', 'set', '--global', 'Which database?', 'DuckDB']);
    const session = await world.session();
    const page = await openPage(`${(await serveWeb(world)).url}#${session.id}`, device);
    const turn = session.prompt('Go');
    const permission = card(page, 'Permission');
    await permission.getByText(/may still be writing/).waitFor();
    late.release();
    await permission.getByText('It is only a marker.').waitFor();
    await permission.getByText(/may still be writing/).waitFor({ state: 'detached' });
    await press(button(permission, 'Allow once'));
    await turn;
    expect(JSON.stringify(session.updates())).toContain(
      `tandem prefs rm --project ${world.home.cwd} 'Which database?'`,
    );

    const notices = async () => {
      await shows(page, 'Going with SQLite.');
      return conversation(page).locator('.notice', { hasNotText: 'without its mod' }).allInnerTexts();
    };
    const expected = ['Chose "Allow once".', 'Used your stored preference "Which database?" = "SQLite".'];
    expect(await notices()).toEqual(expected);
    await page.reload();
    expect(await notices()).toEqual(expected);
    await world.tandem(['stop', session.id]);
    await page.reload();
    await reachesState(page, 'Ended');
    expect(await notices()).toEqual(expected);
    await review(page, 'outcomes');

    const stored = async () => JSON.parse((await world.tandem(['prefs', 'ls', '--json'])).stdout);
    await press(button(conversation(page), 'Forget'));
    await shows(page, 'Forgotten');
    expect(await stored()).toMatchObject([{ picked: ['DuckDB'] }]);
    await world.tandem(['prefs', 'set', 'Which name?', 'Alpha']);
    await page.evaluate(() => location.assign('#settings'));
    const listed = page.getByRole('region', { name: 'Stored answers' });
    await listed.getByText('Everywhere').waitFor();
    await review(page, 'settings');
    // A double tap's second half lands on the row that moves up.
    await pressWhenLeft(page, '[aria-label="Stored answers"] button', 1);
    await press(button(listed, 'Forget').first());
    await eventually(() => button(listed, 'Forget').count()).toBe(1);
    await button(listed, 'Forget').click({ trial: true });
    expect(await stored()).toHaveLength(1);
    await press(button(listed, 'Forget'));
    await eventually(() => button(listed, 'Forget').count()).toBe(0);
    expect(await stored()).toEqual([]);
  },
);
