import { readFile, writeFile } from 'node:fs/promises';

const SCHEMA = /^(export const z\w+ =) ([\s\S]+?);(?=\n(?:\/|export |$))/gm;

/**
 * The ACP library builds some 270 schemas as it loads, which is an eighth of the time to answer `initialize`. With this,
 * each is built when a message first needs it. The build fails if a new version of the library no longer fits.
 */
const lazyAcpSchemas = {
  name: 'lazy-acp-schemas',
  setup({ onEnd, onLoad }) {
    let isBundled = false;
    let isRewritten = false;
    onLoad({ filter: /@agentclientprotocol\/sdk\/.+\.js$/ }, async ({ path }) => {
      isBundled = true;
      if (!path.endsWith('/zod.gen.js')) return undefined;
      isRewritten = true;
      const source = await readFile(path, 'utf8');
      const [found, exported] = [SCHEMA, /^export /gm].map((pattern) => source.match(pattern)?.length ?? 0);
      if (found === 0 || found !== exported) return misfit(`${found} of the ${exported} exports of ${path} match`);
      return { contents: source.replace(SCHEMA, '$1 z.lazy(() => $2);') };
    });
    onEnd(() => (isBundled && !isRewritten ? misfit('the ACP library has no zod.gen.js') : undefined));
  },
};

/** One character past Latin-1 doubles the memory that V8 needs for a source, and esbuild leaves them in patterns. */
const asciiOnly = {
  name: 'ascii-only',
  setup({ onEnd }) {
    const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
    onEnd(async ({ metafile }) => {
      for (const path of Object.keys(metafile?.outputs ?? {}))
        await writeFile(path, (await readFile(path, 'utf8')).replace(/[\u0080-\uffff]/g, escaped));
    });
  },
};

function misfit(cause) {
  return { errors: [{ text: `Cannot make ACP's schemas lazy: ${cause}. Mend scripts/command-bundle.mjs.` }] };
}

/**
 * How esbuild makes a file for `bin/run-bundle.js`. It is the function of a CommonJS module, which starts sooner and
 * can be cached on every version of Node. What the source imports lazily is in the same file, and still runs only when it is needed.
 */
export const COMMAND_BUNDLE = {
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  format: 'cjs',
  platform: 'node',
  target: 'node20.19',
  external: ['node-pty'],
  supported: { 'dynamic-import': false },
  define: { 'import.meta.dirname': '__dirname', 'import.meta.filename': '__filename' },
  // The source stays in memory. Names are kept, for the stack traces in logs.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 400,
  legalComments: 'none',
  // To wrap it as it is run would leave a second copy.
  banner: { js: '(function (require, __filename, __dirname) {' },
  footer: { js: '})' },
  plugins: [lazyAcpSchemas, asciiOnly],
};
