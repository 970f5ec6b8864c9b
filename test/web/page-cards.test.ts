import { expect } from 'vitest';
import {
  browserTest,
  button,
  card,
  conversation,
  DESKTOP,
  inSight,
  openPage,
  overflowsSideways,
  PHONE,
  reachesState,
  review,
  say,
  shows,
} from '../support/browser.ts';
import {
  ask,
  mcpServer,
  question,
  replies,
  type Script,
  scene,
  text,
  toolUse,
  until,
  WHICH_DATABASE,
} from '../support/index.ts';
import { serveWeb } from '../support/web.ts';

const WHICH_CHECKS = question('Which checks?', ['Lint', 'Types', 'Tests'], { multiSelect: true });
const WHICH_NAME = question('Which name?', ['Alpha', 'Beta']);

/** Claude writes a plan to the file that it was told of, and then presents it. */
function proposal(content: string) {
  const write: Script = ({ body }) => [
    toolUse('Write', { file_path: JSON.stringify(body).match(/\/[\w./-]+\/plans\/[\w-]+\.md/)?.[0], content }),
  ];
  return [write, [toolUse('ExitPlanMode', {})]];
}

browserTest('a phone opens on the one waiting session, reads the explanation and answers for good', async () => {
  const world = await scene(
    replies(
      [text(`${'Some background.\n\n'.repeat(20)}That is why I ask.`), ask(WHICH_DATABASE, WHICH_CHECKS, WHICH_NAME)],
      [text('Noted.')],
      [ask(WHICH_CHECKS)],
    ),
  );
  const session = await world.session({ profile: 'zed' });
  await session.editor.newSession();
  const turn = session.prompt('Choose storage');
  const editorCard = await session.nextCard();
  const { url } = await serveWeb(world);
  const page = await openPage(url);

  const form = card(page, 'Question');
  await form.waitFor();
  expect(await page.title()).toBe('(1) Tandem');
  expect(page.url()).toBe(url.href);
  expect(await form.evaluate((element) => element.previousElementSibling?.textContent)).toMatch(/why I ask\.\s*$/);
  expect(await inSight(page, page.getByText('That is why I ask.'))).toBe(true);
  expect(await inSight(page, form.getByText('Which database?'))).toBe(true);
  expect(await overflowsSideways(page)).toBe(false);

  await form.getByRole('checkbox', { name: 'Remember these answers' }).check();
  expect(await button(form, 'Answer').isDisabled()).toBe(true);
  await form.getByRole('radio', { name: 'SQLite' }).check();
  await form.getByRole('textbox', { name: 'Note' }).fill('in WAL mode');
  await form.getByRole('checkbox', { name: 'Tests' }).check();
  await form.getByRole('checkbox', { name: 'Lint' }).check();
  await button(form, 'Send 2, skip 1').waitFor();
  const name = form.getByRole('group', { name: 'Which name?' });
  await name.getByRole('radio', { name: 'Alpha' }).check();
  await button(name, 'Clear choice').click();
  await name.getByRole('textbox', { name: 'Your own answer' }).fill('Gamma');
  await button(form, 'Answer').click();

  await turn;
  for (const part of ['="SQLite"', 'in WAL mode', '="Lint, Tests"', '="Gamma"'])
    expect(world.lastResult()?.text).toContain(part);
  expect(editorCard.withdrawn).toBe(true);
  await form.waitFor({ state: 'detached' });
  await until(async () => (await page.title()) === 'Tandem');

  await session.prompt('Ask again');
  expect(world.lastResult()?.text).toContain('Lint, Tests');
  await shows(page, /Used your stored preference/);
});

browserTest('permissions, a plan and a form are answered from the keyboard and by hand', async () => {
  const schema = {
    type: 'object',
    properties: {
      region: { type: 'string', title: 'Region', enum: ['eu', 'us'] },
      replicas: { type: 'integer', title: 'Replicas', minimum: 1 },
      contact: { type: 'string', title: 'Contact', format: 'email' },
      public: { type: 'boolean', title: 'Public' },
      remark: { type: 'string', title: 'Remark' },
    },
    required: ['region'],
  };
  const world = await scene(
    replies(
      [text('First a file.'), toolUse('Bash', { command: 'touch made.txt' })],
      [toolUse('Bash', { command: 'touch unwanted.txt' })],
      [toolUse('mcp__test__elicit', { requestedSchema: schema })],
      [text('Deployed.')],
      ...proposal(`# Plan\n\n1. Rewrite everything\n\n\`\`\`\n${'wide '.repeat(80)}\n\`\`\``),
      ...proposal('# Plan\n\n1. Change one line'),
    ),
    { settings: { permissions: { allow: ['mcp__test__elicit'] } } },
  );
  const session = await world.session({ profile: 'zed', mcpServers: [mcpServer()] });
  const page = await openPage(`${(await serveWeb(world)).url}#${session.id}`, DESKTOP);
  await reachesState(page, 'Idle');
  await page.getByRole('textbox', { name: 'Message' }).fill('Set it up');
  await page.keyboard.press('Enter');

  const permission = card(page, 'Permission');
  await permission.locator('pre', { hasText: 'touch made.txt' }).waitFor();
  const allow = permission.getByRole('button', { name: /^(Allow|Yes)/ }).first();
  await until(() => allow.isEnabled());
  const focused = () => allow.evaluate((element) => element === document.activeElement);
  expect(await focused()).toBe(false);
  await until(() => page.keyboard.press('Shift+Tab').then(focused), 'Shift+Tab to reach the approval');
  await page.keyboard.press('Enter');

  await permission.locator('pre', { hasText: 'touch unwanted.txt' }).waitFor();
  expect(world.read('made.txt')).toBe('');
  await permission.getByRole('textbox', { name: 'Feedback' }).fill('One file is enough');
  expect(await allow.isDisabled()).toBe(true);
  await button(permission, 'Send feedback').click();

  const form = card(page, 'Form');
  await form.getByRole('radio', { name: 'us' }).check();
  expect(world.lastResult()).toMatchObject({ isError: true, text: expect.stringContaining('One file is enough') });
  expect(world.read('unwanted.txt')).toBeUndefined();
  await form.getByRole('textbox', { name: 'Replicas' }).fill('3');
  await form.getByRole('radio', { name: 'No' }).check();
  await form.getByRole('textbox', { name: 'Contact' }).fill('nobody');
  await page.keyboard.press('Enter');
  expect(await form.getByRole('alert').count()).toBe(0);
  await page.setViewportSize(PHONE.viewport);
  await page.reload();
  await form.waitFor();
  await review(page, 'form');
  await button(form, 'Answer').click();
  await form
    .getByRole('alert')
    .getByText(/email address/)
    .waitFor();
  await form.getByRole('textbox', { name: 'Contact' }).fill('me@example.com');
  await button(form, 'Answer').click();
  await shows(page, 'Deployed.');
  expect(JSON.parse(world.lastResult()?.text ?? '')).toEqual({
    action: 'accept',
    content: { region: 'us', replicas: 3, contact: 'me@example.com', public: false },
  });

  await reachesState(page, 'Idle');
  await page.getByRole('combobox', { name: 'Mode', exact: true }).selectOption('plan');
  await until(() => session.updates('current_mode_update').at(-1)?.currentModeId === 'plan');
  await say(page, 'Plan the rest');
  const plan = card(page, 'Plan');
  await plan.getByRole('listitem').getByText('Rewrite everything').waitFor();
  expect(await plan.locator('pre').evaluate((code) => code.scrollWidth <= code.clientWidth)).toBe(true);
  await review(page, 'plan');
  await plan.getByRole('textbox', { name: 'Feedback' }).fill('Smaller, please');
  await button(plan, 'Send feedback').click();
  await plan.getByText('Change one line').waitFor();
  expect(JSON.stringify(world.model.requests.map(({ results }) => results))).toContain('Smaller, please');
  await button(plan, /^Yes, and approve/).click();
  await shows(page, 'Done.');
  expect(world.lastResult()).toMatchObject({ isError: false, text: expect.stringMatching(/approved/i) });
  await until(async () => (await page.getByRole('combobox', { name: 'Mode', exact: true }).inputValue()) === 'default');
});

browserTest('questions follow the view: text with the switch on, the picker while the terminal shows', async () => {
  const world = await scene(({ results }) => (results.length > 0 ? [text('Heard.')] : [ask(WHICH_DATABASE)]));
  const session = await world.session({ profile: 'zed' });
  const page = await openPage(`${(await serveWeb(world)).url}#${session.id}`);
  const flipSwitch = async () => {
    await button(page, 'Options').click();
    await page.getByRole('switch', { name: /Ask me in plain text/ }).click();
    await page.keyboard.press('Escape');
  };
  const asksInText = async (message: string) => {
    const before = world.model.requests.length;
    await say(page, message);
    await until(() => world.model.requests[before + 1]?.endedAt);
    expect(world.lastResult()).toMatchObject({ isError: true, text: expect.stringMatching(/plain text/) });
    await reachesState(page, 'Waiting');
  };
  await flipSwitch();
  await asksInText('First');
  await shows(page, /because the web page is connected/);
  expect(session.cards()).toEqual([]);

  await page.getByRole('tab', { name: 'Terminal' }).click();
  const terminal = page.getByRole('tabpanel', { name: 'Terminal' });
  await terminal.getByText('Heard.').waitFor();
  await terminal.locator('.xterm-screen').click();
  await page.keyboard.type('Second');
  await terminal.getByText(/Second/).waitFor();
  await button(terminal, 'Enter').click();
  await terminal.locator('.xterm-rows', { hasText: /2\.\sSQLite/ }).waitFor();
  await review(page, 'terminal');
  await button(terminal, 'Down').click();
  await terminal.locator('.xterm-rows', { hasText: /❯\s2\.\sSQLite/ }).waitFor();
  await button(terminal, 'Enter').click();
  await until(() => world.lastResult()?.text.includes('="SQLite"'));
  await reachesState(page, 'Idle');
  expect(await overflowsSideways(page)).toBe(false);

  await page.keyboard.press('Control+]');
  await page.keyboard.press('Enter');
  await shows(page, 'Second');
  expect(await card(page, 'Question').count()).toBe(0);
  await asksInText('Third');

  await flipSwitch();
  await say(page, 'Fourth');
  await card(page, 'Question').waitFor();
  await say(page, 'Neither, use files');
  await until(() => world.lastResult()?.text.includes('Neither, use files'));
  await conversation(page).locator('.user-entry', { hasText: 'Neither, use files' }).waitFor();
});

browserTest("a startup dialog is a card, and the editor's answer withdraws one", async () => {
  const world = await scene(replies([ask(WHICH_DATABASE)]), { trusted: false });
  const session = await world.session({ profile: 'zed' });
  const page = await openPage(`${(await serveWeb(world)).url}#${session.id}`);
  await reachesState(page, 'Idle');
  await say(page, 'Hello');
  await button(card(page, 'Claude Code asks'), /trust/i).click();

  await card(page, 'Question').waitFor();
  expect(world.model.requests.map(({ prompt }) => prompt)).toEqual(['Hello']);
  (await until(() => session.cards().find(({ fields }) => fields.question_0))).submit({ question_0: 'DuckDB' });
  await card(page, 'Question').waitFor({ state: 'detached' });
  await shows(page, /DuckDB/);
});
