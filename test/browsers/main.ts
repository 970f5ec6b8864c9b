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
import { openBrowser } from './webdriver.ts';

// The page's main path in Firefox or WebKit: start a task, answer its cards, read its changes, and steer it.

const engine = process.argv[2] === 'webkit' ? 'webkit' : 'firefox';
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
  const browser = await openBrowser(world, engine);
  const look = async (name: string) => {
    const folder = process.env.TANDEM_SCREENSHOTS;
    if (folder) writeFileSync(join(folder, `${engine}-${name}.png`), await browser.screenshot());
    assert.ok(await browser.run('return document.documentElement.scrollWidth <= innerWidth'), `${name} overflows`);
  };
  await browser.open((await serveWeb(world)).url);
  await browser.click(button('New session'));
  await browser.click(`//option[@value="${world.home.cwd}"]`);
  await browser.click(`${labelled('Mode')}/option[@value="default"]`);
  await browser.type(labelled('Prompt'), 'Add storage');
  await look('new-session');
  await browser.click(button('Start'));

  await browser.click(`${AT_REST}//label[contains(., "SQLite")]`);
  await browser.reload();
  await browser.find(AT_REST);
  await look('question');
  await browser.click(`${AT_REST}//*[@class="actions still"]${button('Answer')}`);
  await browser.click(`${AT_REST}//*[@class="actions still"]${button('Allow once')}`);
  await browser.find('//strong[.="stored"]');
  assert.match(world.model.requests[1]?.results[0]?.text ?? '', /="SQLite"/);

  await browser.click(button('Changes'));
  await browser.click('//*[@aria-label="Changes"]//ins[.="sqlite"]');
  await browser.type(labelled('Comment'), 'Name the file');
  await look('changes');
  await browser.click(button('Add to message'));
  await browser.click(button('Go there'));
  await browser.type(labelled('Attach images or files'), join(PROJECT_ROOT, 'src/web/page/icon.png'));
  await browser.find(button('Remove image 1'));
  const colours = `const [image, canvas] = [document.querySelector('.thumbnail img'), document.createElement('canvas').getContext('2d')];
    canvas.drawImage(image, 0, 0, 20, 20);
    return new Set(canvas.getImageData(0, 0, 20, 20).data).size`;
  await until(async () => (await browser.run(colours)) > 2, 'the attached image to show');
  await look('message');
  await browser.click(button('Send'));
  const steered = await until(() => world.model.requests[3]);
  assert.ok(steered.prompt.includes('At storage.txt:1\n> sqlite\nName the file'), steered.prompt);
  assert.ok(steered.blocks.some(({ type }) => type === 'image'));
  await browser.find('//p[.="Done."]');
  console.log(
    `The main path works in ${engine} ${browser.version}, ${await browser.run('return innerWidth')} px wide.`,
  );
});
