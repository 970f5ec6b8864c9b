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
};
