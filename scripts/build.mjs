import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { zipSync } from 'fflate';
import { COMMAND_BUNDLE } from './command-bundle.mjs';

/** The folder of every package that has code in a bundle. */
const bundledPackages = new Set();

const PAGE = { outdir: 'dist/page', minify: true, target: ['chrome120', 'firefox125', 'safari17'] };

rmSync('dist', { recursive: true, force: true });

await bundle({ ...COMMAND_BUNDLE, entryPoints: { cli: 'src/cli/main.ts', host: 'src/host/server/main.ts' } });
await bundle({ entryPoints: { testing: 'src/testing/index.ts' }, outdir: 'dist', platform: 'node' });
await packMod();

await bundle({
  entryPoints: ['main.tsx', 'style.css', 'index.html', 'icon.svg', 'icon.png'].map((name) => `src/web/page/${name}`),
  loader: { '.html': 'copy', '.svg': 'copy', '.png': 'copy' },
  splitting: true,
  ...PAGE,
});
// Not every browser takes a module for a service worker.
await bundle({ entryPoints: ['src/web/page/push/worker.ts'], format: 'iife', ...PAGE });

execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--project', 'tsconfig.types.json'], {
  stdio: 'inherit',
});

keepOnlyReachable('dist/types', 'dist/types/testing/index.d.ts');

const notices = [...bundledPackages].sort().map(noticeFor);
writeFileSync(
  'dist/THIRD-PARTY-NOTICES.txt',
  ['The files in this folder include code from the packages below.', ...notices].join(`\n\n${'='.repeat(80)}\n\n`),
);

async function bundle(options) {
  const { metafile, outputFiles } = await build({
    bundle: true,
    format: 'esm',
    metafile: true,
    logLevel: 'warning',
    ...options,
  });
  for (const input of Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs))) {
    const folder = input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0];
    if (folder) bundledPackages.add(folder);
  }
  return outputFiles;
}

/** Into a plugin that is a folder, Claude Code writes its API's types at each start, which takes 65 ms and 12 MB. */
async function packMod() {
  const [module] = await bundle({
    entryPoints: ['src/claude/mod/module/register.ts'],
    platform: 'neutral',
    write: false,
  });
  const json = (value) => Buffer.from(JSON.stringify(value));
  const files = {
    '.claude-plugin/plugin.json': json({
      name: 'tandem',
      description: "Tells this session's Tandem host what Claude does",
    }),
    'hooks/hooks.json': json({ modules: ['./register.js'] }),
    'hooks/register.js': module.contents,
  };
  writeFileSync('dist/mod.zip', zipSync(files, { level: 0 }));
}

/** The compiler declares every module that the testing kit runs, and its users need only those that its types name. */
function keepOnlyReachable(folder, entry) {
  const kept = new Map([[entry, '']]);
  for (const path of kept.keys()) {
    kept.set(path, readFileSync(path, 'utf8'));
    for (const [, target] of kept.get(path).matchAll(/(?:from |import\()['"](\.[^'"]+)\.ts['"]/g)) {
      const next = join(dirname(path), `${target}.d.ts`);
      if (!kept.has(next)) kept.set(next, '');
    }
  }
  rmSync(folder, { recursive: true });
  for (const [path, content] of kept) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
}

function noticeFor(folder) {
  const { name, version, license, author, repository } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  // The xterm.js project has one licence, and some of its packages ship without the file.
  const source = name.startsWith('@xterm/') ? 'node_modules/@xterm/xterm' : folder;
  const files = readdirSync(source).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  const texts = files.map((file) => readFileSync(`${source}/${file}`, 'utf8').trim());
  // Some packages name their licence and its holder only in their manifests.
  if (texts.length === 0 && license === 'MIT' && author)
    texts.push(
      readFileSync('LICENSE', 'utf8')
        .trim()
        .replace(/^Copyright .*/m, `Copyright (c) ${author.name ?? author}`),
    );
  if (texts.length === 0) throw new Error(`${name} is bundled, but has no licence text to pass on.`);
  if (license.startsWith('MPL'))
    texts.unshift(
      `Its source, unchanged, is the npm package ${name}@${version}, and is at ${repository.url.replace(/^git\+/, '')}`,
    );
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}
