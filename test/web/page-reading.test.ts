import { appendFileSync, rmSync } from 'node:fs';
import { expect } from 'vitest';
import {
  browserTest,
  button,
  conversation,
  inSight,
  messageBox,
  openPage,
  press,
  reachesState,
  review,
  say,
  shows,
  sizes,
} from '../support/browser.ts';
import { commitAll, git } from '../support/git.ts';
import { hold, replies, scene, text, toolUse, until } from '../support/index.ts';
import { serveWeb } from '../support/web.ts';

const DEEP = `${'a-rather-long-folder/'.repeat(7)}prices.txt`;
const numbered = (count: number) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('');

browserTest.each(sizes())(
  "a turn is readable as it streams, and outside a repository Changes has Claude's edits ($size)",
  async ({ device }) => {
    const more = hold();
    const table = `| ${'Column | '.repeat(14)}\n|${'---|'.repeat(14)}\n| ${'value | '.repeat(14)}\n`;
    const world = await scene(
      replies(
        () => [
          toolUse('Read', { file_path: world.path(DEEP) }),
          toolUse('Bash', { command: "printf '10%%\\r50%%\\r100%%\\n'" }),
        ],
        () => [toolUse('Edit', { file_path: world.path(DEEP), old_string: 'line 20\n', new_string: 'twenty\n' })],
        [text([`Edited.\n\n${table}\n`, more, `${'More words.\n\n'.repeat(40)}The end.\n`])],
      ),
      { files: { [DEEP]: numbered(30) }, settings: { permissions: { allow: ['Bash'] } } },
    );
    const session = await world.session({ mode: 'acceptEdits' });
    const page = await openPage(`${(await serveWeb(world)).url}#${session.id}`, device);
    const log = conversation(page);
    await reachesState(page, 'Idle');
    await say(page, 'Edit it');
    await shows(page, 'Edited.');
    await press(log.locator('summary', { hasText: 'printf' }));
    await log.locator('pre', { hasText: /^100%$/ }).waitFor();
    const edit = log.locator('summary', { hasText: /^Edit/ });
    await press(edit);
    expect(await log.locator('ins').getAttribute('data-number')).toBe('20');
    for (const name of await log.getByText('/prices.txt', { exact: true }).all()) {
      const [box, frame] = [await name.boundingBox(), await log.boundingBox()];
      expect(box && frame && box.width > 50 && box.x + box.width <= frame.x + frame.width).toBe(true);
    }
    expect(await log.getByText('/prices.txt', { exact: true }).count()).toBe(3);
    await review(page, 'reading');

    const place = await log.locator('ins').boundingBox();
    more.release();
    await shows(page, 'The end.');
    await button(page, 'Latest').waitFor();
    expect(await log.locator('ins').boundingBox()).toEqual(place);
    await reachesState(page, 'Idle');
    await say(page, 'Thanks');
    await shows(page, 'Done.');
    expect(await inSight(page, log.getByText('Done.'))).toBe(true);

    await press(page.getByRole('tab', { name: 'Changes' }));
    const changes = page.getByRole('tabpanel', { name: 'Changes' });
    await changes.getByText(/not in a git repository. 1 file edited/).waitFor();
    await changes.locator('ins', { hasText: /^twenty$/ }).waitFor();
    await review(page, 'own-edits');
  },
);

browserTest.each(sizes())(
  'Changes follows the folder, takes comments, and draws a huge diff by the screenful ($size)',
  async ({ device }) => {
    const world = await scene(replies(), { files: { 'src/cart.ts': numbered(30) } });
    commitAll(world.home.cwd);
    git(world.home.cwd, 'switch', '--create', 'discounts');
    world.write('committed.txt', 'on the branch\n');
    commitAll(world.home.cwd);
    world.write('src/cart.ts', numbered(30).replace('line 12\n', 'const total = price * count;\n'));
    const session = await world.session();
    const page = await openPage(`${(await serveWeb(world)).url}#${session.id}`, device);
    await reachesState(page, 'Idle');
    await messageBox(page).fill('Two things.');
    await press(page.getByRole('tab', { name: 'Changes' }));
    const changes = page.getByRole('tabpanel', { name: 'Changes' });
    const names = () => changes.locator('summary .path').allTextContents();
    await changes.locator('del', { hasText: 'line 12' }).waitFor();
    expect(await names()).toEqual(['src/cart.ts']);

    appendFileSync(world.path('src/cart.ts'), 'added later\n');
    world.write('new.txt', 'brand new\n');
    await changes.locator('ins', { hasText: 'added later' }).waitFor();
    await changes.locator('ins', { hasText: 'brand new' }).waitFor();
    await press(button(changes, 'Whole branch'));
    await changes.locator('ins', { hasText: 'on the branch' }).waitFor();
    await review(page, 'changes');

    await press(changes.locator('ins', { hasText: 'const total' }));
    await page.keyboard.type('Round this');
    await review(page, 'comment');
    await page.reload();
    await press(page.getByRole('tab', { name: 'Changes' }));
    await press(button(changes, 'Add to message'));
    await press(button(changes, 'Go there'));
    const comment = 'Two things.\n\nAt src/cart.ts:12\n> const total = price * count;\nRound this';
    await press(button(page, 'Send'));
    expect((await until(() => world.model.requests[0])).prompt).toBe(comment);

    world.write('zz-huge.txt', numbered(20_000));
    await press(page.getByRole('tab', { name: 'Changes' }));
    await changes.locator('ins', { hasText: /^line 1$/ }).waitFor();
    await changes.locator('.viewport').evaluate((element) => element.scrollTo(0, element.scrollHeight));
    await changes.locator('ins[data-number="20000"]', { hasText: 'line 20000' }).waitFor();
    expect(await changes.locator('ins').count()).toBeLessThan(1000);

    rmSync(world.home.cwd, { recursive: true });
    await changes
      .getByRole('alert')
      .getByText(/is gone/)
      .waitFor();
  },
);
