import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { CLAUDE, mcpConfig, PROJECT_ROOT, replies, text, until } from '../support/index.ts';
import { inScene } from '../support/scene.ts';
import { run } from './routes.ts';

const SHIPPED =
  /^(package\.json|README\.md|LICENSE|bin\/.+\.js(on)?|dist\/.+\.(c?js|css|html|svg|png|d\.ts|txt|webmanifest|zip))$/;

const guard = { type: 'command', command: './guard.sh' };
/** The hook, the skill and the MCP server that the guide's examples test. */
const READERS_PROJECT = {
  'guard.sh': `#!/bin/sh\nif grep -q '"rm '; then echo "No rm here" >&2; exit 2; fi\n`,
  '.claude/settings.json': JSON.stringify({ hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [guard] }] } }),
  '.claude/skills/release/SKILL.md': '---\ndescription: Makes a release\n---\nTag version $ARGUMENTS.\n',
  '.mcp.json': JSON.stringify({ mcpServers: { mine: JSON.parse(mcpConfig()).mcpServers.test } }),
};

/** The package holds only what runs, brings no Claude Code, and needed no compiler. */
export function checkContents(tandem: string) {
  const root = join(realpathSync(tandem), '../..');
  const files = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name).slice(root.length + 1))
    .filter((path) => !path.startsWith('node_modules/'));
  assert.deepEqual(
    files.filter((path) => !SHIPPED.test(path)),
    [],
  );
  for (const path of ['LICENSE', 'dist/THIRD-PARTY-NOTICES.txt']) assert.ok(files.includes(path), `No ${path}`);

  const { resolve } = createRequire(join(root, 'package.json'));
  assert.throws(() => resolve('@anthropic-ai/claude-code/package.json'), 'Claude Code was installed too');
  assert.ok(!existsSync(join(dirname(resolve('node-pty/package.json')), 'build')), 'node-pty was compiled');
}

/** `chat --demo`, `acp` and `web` do their work. */
export function checkCommands(tandem: string) {
  const command = [tandem];
  return inScene(replies([text('Installed and running.')]), {}, async (world) => {
    const demo = await world.tandem(['chat', '--demo'], { command });
    assert.equal(demo.code, 0, 'The demo failed');
    assert.match(demo.stdout, /\?/, 'The demo asked no question');

    const session = await world.session({ command, args: ['acp'] });
    await session.prompt('Hello');
    assert.equal(session.text(), 'Installed and running.');

    const web = world.terminal(['web', '--port', '0'], { command });
    const [address] = await until(() => web.output().match(/http:\/\/(127\.0\.0\.1|localhost)\S+(?=\s)/));
    const page = await (await fetch(address)).text();
    const assets = [...page.matchAll(/(?:src|href)="(?!data:)([^"]+)"/g)].map(
      ([, path = '']) => new URL(path, address),
    );
    assert.notEqual(assets.length, 0, `The page loads nothing:\n${page}`);
    for (const asset of assets) assert.equal((await fetch(asset)).status, 200, `${asset} is missing`);
  });
}

/** The manual's examples pass in the project that installed the package, and so do their type checks. */
export function checkTestingExample(project: string) {
  for (const [name, content] of Object.entries(READERS_PROJECT)) {
    mkdirSync(dirname(join(project, name)), { recursive: true });
    writeFileSync(join(project, name), content, { mode: 0o755 });
  }
  for (const page of ['docs/guide/tests.md', 'docs/reference/testing.md']) checkExampleOn(page, project);
}

function checkExampleOn(page: string, project: string) {
  const example = readFileSync(join(PROJECT_ROOT, page), 'utf8').match(/```js\n(.+?)```/s)?.[1];
  assert.ok(example, `${page} has no example`);
  writeFileSync(join(project, 'example.test.mjs'), example);
  run(project, 'env', `CLAUDE_CODE_EXECUTABLE=${CLAUDE}`, process.execPath, '--test', 'example.test.mjs');

  // If the types were missing, the mistake would pass and the directive would be an error.
  writeFileSync(join(project, 'example.ts'), `${example}\n// @ts-expect-error\ntext(1);\n`);
  const types = ['--types', 'node', '--typeRoots', join(PROJECT_ROOT, 'node_modules/@types')];
  const tsc = join(PROJECT_ROOT, 'node_modules/.bin/tsc');
  run(project, tsc, '--strict', '--noEmit', '--module', 'nodenext', ...types, 'example.ts');
}
