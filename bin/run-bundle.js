// Keeping what V8 has compiled saves over a quarter of a start on Node 20, which lacks `module.enableCompileCache`.
// On Node 22 that saves no more than this does. docs/reference/performance.md has the figures.
const { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { dirname, join } = require('node:path');
const { Script } = require('node:vm');

/** By now a start is over, and V8 has yet to drop the code that it needed. */
const SAVE_AFTER_MS = 3000;

/** Runs a file of `dist`. Each `job` needs other parts of it, and so has a cache of its own. */
module.exports = function runBundle(name, job = '') {
  const filename = join(__dirname, '../dist', `${name}.cjs`);
  // The cache lies beside the code, so only those who may change the code may change it. V8 tells two sources apart
  // only by their length, and so the name has to.
  const key = [name, job, process.version, process.arch, statSync(filename).ctimeMs].join('-');
  const cache = join(dirname(filename), 'cache', key);
  const cachedData = attempt(() => readFileSync(cache));
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) saveLater(script, cache);
  script.runInThisContext()(createRequire(filename), filename, dirname(filename));
};

function saveLater(script, cache) {
  const save = () => {
    process.off('exit', saveUnlessFailed);
    attempt(() => {
      const draft = `${cache}.${process.pid}`;
      mkdirSync(dirname(cache), { recursive: true });
      writeFileSync(draft, script.createCachedData(), { mode: 0o644 });
      renameSync(draft, cache);
    });
  };
  const saveUnlessFailed = (code) => code === 0 && save();
  process.on('exit', saveUnlessFailed);
  setTimeout(save, SAVE_AFTER_MS).unref();
}

/** A cache that cannot be read or written costs only time. */
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}
