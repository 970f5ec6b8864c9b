import { readFile } from 'node:fs/promises';

/**
 * The ACP library builds some 270 schemas as it loads, which takes longer than all the rest of a start. With this, each
 * is built when a message first needs it.
 */
const lazyAcpSchemas = {
  name: 'lazy-acp-schemas',
  setup({ onLoad }) {
    onLoad({ filter: /@agentclientprotocol\/sdk\/.+\/zod\.gen\.js$/ }, async ({ path }) => {
      const source = await readFile(path, 'utf8');
      return {
        contents: source.replace(/^(export const z\w+ =) ([\s\S]+?);(?=\n(?:\/|export |$))/gm, '$1 z.lazy(() => $2);'),
      };
    });
  },
};

/**
 * How esbuild makes a file for `bin/run-bundle.js`. It is CommonJS, which starts sooner and can be cached on every
 * version of Node. What the source imports lazily is in the same file, and still runs only when it is needed.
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
  plugins: [lazyAcpSchemas],
};
