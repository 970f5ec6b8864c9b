import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

/** The folder of every package that has code in a bundle. */
const bundledPackages = new Set();

/**
 * Loads Node's own modules and the PTY module with require(). An `import` reads every export, and so loads all that
 * Node would otherwise load on first use: for `node:http`, a whole HTTP client.
 */
const requireExternals = {
  name: 'require-externals',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^(node:|node-pty$)/ }, ({ path, kind }) =>
      kind === 'require-call' ? { path, external: true } : { path, namespace: 'external', sideEffects: false },
    );
    onLoad({ filter: /./, namespace: 'external' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
  },
};

rmSync('dist', { recursive: true, force: true });

const forNode = {
  outdir: 'dist',
  splitting: true,
  platform: 'node',
  target: 'node20.19',
  external: ['node-pty'],
  // Bundled CommonJS libraries still call require() for Node's own modules.
  banner: {
    js: "import { createRequire as __require_from } from 'node:module'; const require = __require_from(import.meta.url);",
  },
};
await bundle({ ...forNode, entryPoints: { cli: 'src/cli/main.ts', testing: 'src/testing/index.ts' } });
// The host needs nearly all of its code at once, and one file loads faster than the two dozen that it would share.
await bundle({
  ...forNode,
  entryPoints: { host: 'src/host/main.ts' },
  chunkNames: 'host-[name]-[hash]',
  plugins: [requireExternals],
});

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
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  // The xterm.js project has one licence, and some of its packages ship without the file.
  const source = name.startsWith('@xterm/') ? 'node_modules/@xterm/xterm' : folder;
  const files = readdirSync(source).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file to pass on.`);
  const texts = files.map((file) => readFileSync(`${source}/${file}`, 'utf8').trim());
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}
