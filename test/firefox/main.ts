import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { replies, text, toolUse } from '../../src/testing/index.ts';
import { commitAll } from '../support/git.ts';
import { PROJECT_ROOT } from '../support/paths.ts';
import { ask, WHICH_DATABASE } from '../support/questions.ts';
import { inScene } from '../support/scene.ts';
import { until } from '../support/until.ts';
import { serveWeb } from '../support/web.ts';
import { openFirefox } from './webdriver.ts';

// The page's main path in Firefox: start a task, answer its cards, read its changes, and steer it.

const script = replies(
  [text('Two ways to store it.'), ask(WHICH_DATABASE)],
  [toolUse('Bash', { command: 'echo sqlite > storage.txt' })],
  [text('It is **stored**.')],
);
const button = (name: string) => `//button[normalize-space()="${name}" or @aria-label="${name}"][not(@disabled)]`;
const labelled = (name: string) => `//*[@aria-label="${name}"]`;
/** A card takes no press until it has come to rest. */
const AT_REST = '//*[@class="card-body still"]';

await inScene(script, {}, async (world) => {
  commitAll(world.home.cwd);
  const firefox = await openFirefox(world);
  const look = async (name: string) => {
    const folder = process.env.TANDEM_SCREENSHOTS;
    if (folder) writeFileSync(join(folder, `firefox-${name}.png`), await firefox.screenshot());
    assert.ok(await firefox.run('return document.documentElement.scrollWidth <= innerWidth'), `${name} overflows`);
  };
  await firefox.open((await serveWeb(world)).url);
  await firefox.click(button('New session'));
  await firefox.click(`//option[@value="${world.home.cwd}"]`);
  await firefox.click(`${labelled('Mode')}/option[@value="default"]`);
  await firefox.type(labelled('Prompt'), 'Add storage');
  await look('new-session');
  await firefox.click(button('Start'));

  await firefox.click(`${AT_REST}//label[contains(., "SQLite")]`);
  await firefox.reload();
  await firefox.find(AT_REST);
  await look('question');
  await firefox.click(`${AT_REST}//*[@class="actions still"]${button('Answer')}`);
  await firefox.click(`${AT_REST}//*[@class="actions still"]${button('Allow once')}`);
  await firefox.find('//strong[.="stored"]');
  assert.match(world.model.requests[1]?.results[0]?.text ?? '', /="SQLite"/);

  await firefox.click(button('Changes'));
  await firefox.click('//*[@aria-label="Changes"]//ins[.="sqlite"]');
  await firefox.type(labelled('Comment'), 'Name the file');
  await look('changes');
  await firefox.click(button('Add to message'));
  await firefox.click(button('Go there'));
  await firefox.type(labelled('Attach images'), join(PROJECT_ROOT, 'src/web/page/icon.png'));
  await firefox.find(button('Remove image 1'));
  await look('message');
  await firefox.click(button('Send'));
  const steered = await until(() => world.model.requests[3]);
  assert.ok(steered.prompt.includes('At storage.txt:1\n> sqlite\nName the file'), steered.prompt);
  assert.ok(steered.blocks.some(({ type }) => type === 'image'));
  await firefox.find('//p[.="Done."]');
  console.log(`The main path works in Firefox ${firefox.version}, ${await firefox.run('return innerWidth')} px wide.`);
});
