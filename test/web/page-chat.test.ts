import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect } from 'vitest';
import {
  browserTest,
  button,
  card,
  conversation,
  DESKTOP,
  eventually,
  inSight,
  messageBox,
  openPage,
  overflowsSideways,
  PHONE,
  reachesState,
  say,
  shows,
} from '../support/browser.ts';
import {
  ask,
  bareClaude,
  hold,
  message,
  replies,
  type Scene,
  scene,
  text,
  thinking,
  toolUse,
  until,
  WHICH_DATABASE,
} from '../support/index.ts';
import { serveWeb, serveWebThroughTunnel } from '../support/web.ts';

const prompts = (world: Scene) => world.model.requests.map(({ prompt }) => prompt).filter(Boolean);

browserTest('a turn streams as Markdown, with its tools, tasks and context use, and can be stopped', async () => {
  const midway = hold();
  const forever = hold();
  const world = await scene(
    replies(
      () => [
        thinking('Start with the greeting.'),
        text(['It is **bold**.\n\n```js\nconst wide = "', 'w'.repeat(300), '";\n', midway, 'return 1;\n```\n']),
        toolUse('TaskCreate', { subject: 'Fix the greeting', description: 'In a.txt' }),
        toolUse('Read', { file_path: world.path('a.txt') }),
      ],
      () => [toolUse('Edit', { file_path: world.path('a.txt'), old_string: 'hello', new_string: 'goodbye' })],
      [toolUse('Bash', { command: 'echo $((6 * 7))' })],
      message([text('All done.')], { usage: { input_tokens: 100_000 } }),
      [text(['Going on\n', forever])],
    ),
    {
      files: { 'a.txt': 'one\nhello\ntwo\n' },
      env: { CLAUDE_CODE_ENABLE_TODO_TOOLS: '1' },
      settings: { permissions: { allow: ['Bash'] } },
    },
  );
  const session = await world.session({ mode: 'acceptEdits' });
  const page = await openPage(`${(await serveWeb(world)).url}#${session.id.slice(0, 8)}`, {
    ...PHONE,
    colorScheme: 'dark',
  });
  await reachesState(page, 'Idle');
  await say(page, 'Fix it');
  const log = conversation(page);
  await log.locator('pre .hljs-keyword', { hasText: 'const' }).waitFor();
  expect(await log.locator('strong').textContent()).toBe('bold');
  midway.release();

  await shows(page, 'All done.');
  expect(await log.locator('pre').allTextContents()).toEqual([`const wide = "${'w'.repeat(300)}";\nreturn 1;`]);
  expect(await overflowsSideways(page)).toBe(false);
  expect(JSON.stringify(session.updates('user_message_chunk'))).toContain('Fix it');
  for (const title of ['Thinking', 'Edit a.txt', 'echo $((6 * 7))'])
    await log.locator('summary', { hasText: title }).click();
  await shows(page, 'Start with the greeting.');
  await log.locator('pre', { hasText: /^42$/ }).waitFor();
  expect([await log.locator('del').textContent(), await log.locator('ins').textContent()]).toEqual([
    'hello',
    'goodbye',
  ]);
  await page.getByText('Tasks 0/1').click();
  await page.getByRole('listitem').getByText('Fix the greeting').waitFor();
  await page
    .getByTitle(/^100,\d+ of [\d,]+ tokens$/)
    .getByText(/\d+% context/)
    .waitFor();

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await background()).toBe('rgb(22, 24, 29)');
  await page.emulateMedia({ colorScheme: 'light' });
  expect(await background()).toBe('rgb(255, 255, 255)');

  await reachesState(page, 'Idle');
  await say(page, 'More');
  await shows(page, 'Going on');
  await button(page, 'Stop').click();
  await until(() => world.model.requests.at(-1)?.hungUp);
  await reachesState(page, 'Idle');
});

browserTest('markup from the model, a tool or the user stays text and fetches nothing', async () => {
  const fetched: unknown[] = [];
  const witness = createServer((request, response) => response.end(String(fetched.push(request.url))));
  await once(witness.listen(0, '127.0.0.1'), 'listening');
  const there = `http://127.0.0.1:${(witness.address() as AddressInfo).port}`;
  const tag = `<img src="${there}/tag" onerror="document.title='ran'">`;
  const literal = [
    tag,
    "<script>document.title='ran'</script>",
    `<style>@import "${there}/css";</style>`,
    'Vec<String>',
  ];
  const links = `![chart](${there}/image) [run](javascript:document.title='ran') [here](/?token=x) [docs](${there}/docs)`;
  const world = await scene(
    replies([
      text([...literal, links, `\`\`\`"><b>\n${tag}\n\`\`\``].join('\n\n')),
      ask({
        ...WHICH_DATABASE,
        question: `${tag}?`,
        options: [
          { label: tag, description: tag },
          { label: 'No', description: '' },
        ],
      }),
    ]),
  );
  world.onEnd(() => witness.close());
  const session = await world.session({ profile: 'zed' });
  void session.prompt(tag);
  await session.nextCard();
  // Without the content security policy, so that the page's own care is what is tested.
  const page = await openPage((await serveWeb(world)).url, { ...DESKTOP, bypassCSP: true });
  await card(page, 'Question').getByRole('radio', { name: tag }).check();
  await button(page, 'Answer').click();
  await shows(page, 'Done.');
  await conversation(page).locator('summary').click();
  await conversation(page).locator('details li').first().waitFor();

  const shown = await conversation(page).locator('.text-entry').first().innerText();
  for (const part of literal) expect(shown).toContain(part);
  expect(await page.locator('main :is(img, script, style, b), nav a img').count()).toBe(0);
  const hrefs = await conversation(page)
    .locator('a[href]')
    .evaluateAll((all) => all.map((a) => a.getAttribute('href')));
  expect(hrefs.filter((href) => !href?.startsWith(there))).toEqual([]);
  expect(await page.getByRole('link', { name: 'docs' }).getAttribute('rel')).toBe('noopener noreferrer');
  expect(await page.title()).not.toBe('ran');
  expect(fetched).toEqual([]);
});

browserTest('across lost connections nothing is lost or repeated, in either direction', async () => {
  const [asleep, awake] = [hold(), hold()];
  const world = await scene(
    replies([text(['one\n', asleep, 'two\n', awake, 'three\n']), ask(WHICH_DATABASE)], [text('Thanks.')]),
  );
  const session = await world.session({ profile: 'zed' });
  const tunnel = await serveWebThroughTunnel(world);
  const page = await openPage(`${tunnel.url}#${session.id}`);
  const banner = page.getByRole('main').getByText(/Reconnecting/);
  const outage = async (meanwhile: () => Promise<unknown>) => {
    tunnel.cut();
    await banner.waitFor();
    await meanwhile();
    tunnel.restore();
    await banner.waitFor({ state: 'detached' });
  };
  void session.prompt('Count');
  await shows(page, 'one');
  await outage(() => {
    asleep.release();
    return until(() => session.text().includes('two'));
  });
  awake.release();
  await page.getByRole('radio', { name: 'SQLite' }).check();
  expect(await conversation(page).locator('.text-entry').allInnerTexts()).toEqual(['one\ntwo\nthree']);

  // The page is now the only viewer, and being away neither ends the session nor clears the form.
  await outage(() => session.editor.close());
  await button(page, 'Answer').click();
  await shows(page, 'Thanks.');
  expect(world.lastResult()?.text).toContain('="SQLite"');
  await reachesState(page, 'Idle');

  // The message arrives, but its receipt does not.
  const waiting = conversation(page).getByText('Waiting for Claude');
  tunnel.deafen();
  await say(page, 'Only once');
  await until(() => prompts(world).includes('Only once'));
  await outage(() => waiting.waitFor());
  await waiting.waitFor({ state: 'detached' });
  expect(await messageBox(page).inputValue()).toBe('');

  // This one never arrives.
  await reachesState(page, 'Idle');
  tunnel.mute();
  await say(page, 'Lost on the way');
  await outage(() => waiting.waitFor());
  await until(async () => (await messageBox(page).inputValue()) === 'Lost on the way');
  await reachesState(page, 'Idle');
  await say(page, 'Last');
  await until(() => prompts(world).includes('Last'));
  await shows(page, 'Last');
  expect(prompts(world)).toEqual(['Count', 'Only once', 'Last']);
  await eventually(() => conversation(page).locator('.user-entry').allInnerTexts()).toEqual(prompts(world));

  // A connection that died without closing is noticed by its silence.
  await reachesState(page, 'Idle');
  await page.clock.install();
  tunnel.deafen();
  await world.tandem(['stop', session.id]);
  await page.clock.setSystemTime(Date.now() + 60_000);
  await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
  await reachesState(page, 'Ended');
});

browserTest('the list puts waiting sessions first, keeps none alive, and a message resumes an ended one', async () => {
  const world = await scene(({ prompt }) =>
    prompt.startsWith('Ask') ? [ask(WHICH_DATABASE)] : [text(`Re: ${prompt}`)],
  );
  const [quiet, first, second] = [await world.session(), await world.session(), await world.session()];
  await quiet.prompt('Remember the number 7');
  for (const session of [first, second]) {
    void session.prompt('Ask me');
    await session.nextCard();
  }
  const web = await serveWeb(world, []);
  const page = await openPage(web.url);
  const group = (name: string) => page.getByRole('region', { name, exact: true }).getByRole('link');
  await group('Live').waitFor();
  expect(await page.title()).toBe('(2) Tandem');
  expect(await page.getByRole('heading').allTextContents()).toEqual(['Waiting for you', 'Live']);
  expect(await group('Waiting for you').filter({ hasText: 'Which database?' }).count()).toBe(2);

  for (const session of [first, second, quiet]) await session.editor.close();
  await until(async () => (await group('Recent').count()) === 3);
  await page.locator(`a[href="#${quiet.id}"]`).click();
  await shows(page, 'Re: Remember the number 7');
  await reachesState(page, 'Ended');
  expect(world.claudes()).toEqual([]);

  await say(page, 'What was it?');
  await shows(page, 'Re: What was it?');
  expect(world.model.requests.at(-1)?.firstPrompt).toBe('Remember the number 7');

  await web.stop();
  await page
    .getByRole('main')
    .getByText(/Reconnecting/)
    .waitFor();
  await serveWeb(world, []);
  await say(page, 'Still there?');
  await shows(page, 'Re: Still there?');
  await eventually(() => conversation(page).locator('.user-entry').allInnerTexts()).toEqual([
    'Remember the number 7',
    'What was it?',
    'Still there?',
  ]);

  page.once('dialog', (dialog) => dialog.accept());
  await button(page, 'Options').click();
  await button(page, 'End session').click();
  await reachesState(page, 'Ended');
  await until(() => world.claudes().length === 0);

  // An editor takes it up again, and the page follows without being asked.
  await (await (await world.editor()).loadSession(quiet.id)).prompt('From the editor');
  await shows(page, 'Re: From the editor');
  await page.goBack();
  await group('Live').waitFor();
});

browserTest("a plain claude's conversation of 5,000 messages is drawn a screenful at a time", async () => {
  const world = await scene(replies([text('Reply 0')]));
  const claude = await bareClaude(world);
  await claude.say('Message 0');
  const { transcript_path: path, session_id: id } = await claude.hook('Stop');
  await until(() => claude.transcript().some(({ subtype }) => subtype === 'turn_duration'));
  const records = claude.transcript();
  // The real exchange, repeated.
  const exchange = records.filter((record) => /(Message|Reply) 0/.test(JSON.stringify(record.message ?? '')));
  let parentUuid = records.findLast(({ uuid }) => uuid)?.uuid;
  for (let n = 1; n < 2500; n++) {
    for (const record of exchange) {
      const copy = {
        ...record,
        parentUuid,
        uuid: randomUUID(),
        message: { ...(record.message as object), id: `msg_${n}` },
      };
      appendFileSync(String(path), `${JSON.stringify(copy).replace(/(Message|Reply) 0/, `$1 ${n}`)}\n`);
      parentUuid = copy.uuid;
    }
  }

  const page = await openPage(`${(await serveWeb(world)).url}#${id}`);
  const rows = conversation(page).locator('.entry');
  await shows(page, 'Reply 2499');
  expect(await inSight(page, rows.last())).toBe(true);
  const drawn = await rows.count();
  expect(drawn).toBeLessThan(100);

  const scrolledUp = await conversation(page).evaluate(async (element) => {
    const from = element.scrollTop;
    for (let step = 0; step < 20; step++) {
      element.scrollBy(0, -10);
      for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    }
    return from - element.scrollTop;
  });
  expect(scrolledUp, 'a slow scroll leaves the end').toBeGreaterThan(150);

  const topmost = conversation(page).getByText(await rows.first().innerText(), { exact: true });
  await conversation(page).evaluate((element) => element.scrollTo(0, 0));
  await until(async () => (await rows.count()) > drawn);
  expect(await inSight(page, topmost)).toBe(true);
  await button(page, 'Latest').click();
  await until(async () => (await rows.count()) === drawn);
  expect(await inSight(page, rows.last())).toBe(true);

  const box = page.getByRole('textbox', { name: 'Message' });
  await box.fill('Go on');
  await button(page, 'Send').click();
  await page
    .getByRole('alert')
    .getByText(/has this conversation open/)
    .waitFor();
  expect(await box.inputValue()).toBe('Go on');
  expect(world.claudes()).toHaveLength(1);
  await page.getByRole('main').getByRole('status').getByText('In a plain claude').waitFor();

  for (const { pid } of world.claudes()) process.kill(pid, 'SIGTERM');
  await reachesState(page, 'Ended');
  await page.getByRole('alert').waitFor({ state: 'detached' });
});

browserTest('as the last viewer the page holds a session, and its goodbye ends only an idle one', async () => {
  const world = await scene(({ prompt }) => (prompt === 'Ask' ? [ask(WHICH_DATABASE)] : [text('Hello.')]));
  const [waiting, idle] = [await world.session({ profile: 'zed' }), await world.session()];
  void waiting.prompt('Ask');
  await Promise.all([waiting.nextCard(), idle.prompt('Greet')]);
  const page = await openPage((await serveWeb(world)).url, DESKTOP);
  await card(page, 'Question').waitFor();
  await waiting.editor.close();

  await page.locator(`a[href="#${idle.id}"]`).click();
  await shows(page, 'Hello.');
  await idle.editor.close();
  const live = async () => JSON.parse((await world.tandem(['ls', '--json'])).stdout);
  expect(await live()).toContainEqual(expect.objectContaining({ id: idle.id, viewers: 1 }));

  const claudes = world.claudes().map(({ pid }) => pid);
  await page.reload();
  await reachesState(page, 'Idle');
  expect(world.claudes().map(({ pid }) => pid)).toEqual(claudes);

  await page.goto('about:blank');
  await until(async () => (await live()).length === 1);
  expect(await live()).toMatchObject([{ id: waiting.id, state: 'waiting', viewers: 0 }]);
});
