import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { COMMAND_BUNDLE } from './command-bundle.mjs';

/** The folder of every package that has code in a bundle. */
const bundledPackages = new Set();

rmSync('dist', { recursive: true, force: true });

await bundle({ ...COMMAND_BUNDLE, entryPoints: { cli: 'src/cli/main.ts', host: 'src/host/server/main.ts' } });
await bundle({ entryPoints: { testing: 'src/testing/index.ts' }, outdir: 'dist', platform: 'node' });

await bundle({
  entryPoints: ['main.tsx', 'style.css', 'index.html', 'icon.svg'].map((name) => `src/web/page/${name}`),
  outdir: 'dist/page',
  loader: { '.html': 'copy', '.svg': 'copy' },
  splitting: true,
  minify: true,
  target: ['chrome120', 'firefox125', 'safari17'],
});

execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--project', 'tsconfig.types.json'], {
  stdio: 'inherit',
});

const notices = [...bundledPackages].sort().map(noticeFor);
writeFileSync(
  'dist/THIRD-PARTY-NOTICES.txt',
  ['The files in this folder include code from the packages below.', ...notices].join(`\n\n${'='.repeat(80)}\n\n`),
);

async function bundle(options) {
  const { metafile } = await build({ bundle: true, format: 'esm', metafile: true, logLevel: 'warning', ...options });
  for (const input of Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs))) {
    const folder = input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0];
    if (folder) bundledPackages.add(folder);
  }
}

function noticeFor(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  // The xterm.js project has one licence, and some of its packages ship without the file.
  const source = name.startsWith('@xterm/') ? 'node_modules/@xterm/xterm' : folder;
  const files = readdirSync(source).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  // This one, a part of web-push, names its licence only in its manifest.
  if (name === 'http_ece') return `${name} ${version} (${license})\n\nBy ${author.name}, under the ${license} licence.`;
  if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file to pass on.`);
  const texts = files.map((file) => readFileSync(`${source}/${file}`, 'utf8').trim());
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}
