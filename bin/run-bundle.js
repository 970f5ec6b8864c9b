// Keeping what V8 has compiled saves a tenth of the time to a session's first text. Node 20 lacks
// `module.enableCompileCache`, and on Node 22 that saves less than this does.
const { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { homedir } = require('node:os');
const { dirname, join, resolve } = require('node:path');
const { Script } = require('node:vm');

/** By now a start is over, and V8 has yet to drop the code that it needed. */
const SAVE_AFTER_MS = 3000;

/** Runs a file of `dist`. Each `job` needs other parts of it, and so has a cache of its own. */
module.exports = function runBundle(name, job = '') {
  const filename = join(__dirname, '../dist', `${name}.cjs`);
  const cache = resolve(process.env.TANDEM_HOME || join(homedir(), '.tandem'), 'cache', name + job + process.version);
  // V8 tells two sources apart only by their length, so the cache begins with a stamp of its own.
  const stamp = Buffer.from(`${filename} ${statSync(filename).ctimeMs} ${process.arch}\n`);
  const saved = attempt(() => readFileSync(cache));
  const cachedData = saved?.subarray(0, stamp.length).equals(stamp) ? saved.subarray(stamp.length) : undefined;
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  if (!cachedData || script.cachedDataRejected)
    saveLater(cache, () => Buffer.concat([stamp, script.createCachedData()]));
  script.runInThisContext()(createRequire(filename), filename, dirname(filename));
};

function saveLater(cache, content) {
  const save = () => {
    process.off('exit', saveUnlessFailed);
    // A command that needs no state folder makes none.
    attempt(() => mkdirSync(dirname(cache), { mode: 0o700 }));
    attempt(() => {
      writeFileSync(`${cache}.${process.pid}`, content(), { mode: 0o600 });
      renameSync(`${cache}.${process.pid}`, cache);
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
