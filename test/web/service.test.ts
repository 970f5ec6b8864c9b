import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { examplesIn } from '../support/guide.ts';
import { replies, scene, until } from '../support/index.ts';
import { shell } from '../support/shell.ts';
import { serveWeb } from '../support/web.ts';

const [systemd = '', launchd = ''] = examplesIn('phone.md', 'Keeping it running');
/** The machine's own service manager is left alone. */
const NO_MANAGER = 'systemctl() { :; }; loginctl() { :; }; launchctl() { :; }\n';

test.each([
  {
    manager: 'systemd',
    recipe: systemd,
    file: '.config/systemd/user/tandem-web.service',
    fields: /^Environment="PATH=(?<path>.+)"\nExecStart="(?<program>.+)" (?<argument>.+)$/m,
  },
  {
    manager: 'launchd',
    recipe: launchd,
    file: 'Library/LaunchAgents/tandem.web.plist',
    fields: /<array><string>(?<program>.+?)<\/string><string>(?<argument>.+?)<.+PATH<\/key><string>(?<path>.+?)</s,
  },
])("the guide's service for $manager serves the bookmarked page with nothing but its PATH", async (service) => {
  const world = await scene(replies());
  const { home, root } = world.home;
  const first = await serveWeb(world, []);
  await first.stop();
  expect(await shell(world, NO_MANAGER + service.recipe)).toMatchObject({ code: 0, stderr: '' });

  const { path, program, argument } = service.fields.exec(readFileSync(join(home, service.file), 'utf8'))?.groups ?? {};
  await shell(world, `cd /; env -i HOME='${home}' PATH='${path}' '${program}' ${argument} >'${root}/out' 2>&1 &`);
  const page = await until(() => fetch(first.url).catch(() => undefined), 'the service to listen');
  expect(page.status).toBe(200);
});
