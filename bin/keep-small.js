const { setFlagsFromString } = require('node:v8');

const COMMON = ['child_process', 'crypto', 'fs/promises', 'os', 'perf_hooks', 'readline', 'timers/promises'];

/**
 * For a process that lives as long as a session and mostly waits. V8 would grow its young generation to 16 MB and more,
 * and its optimising compiler takes 7 MB for no gain in speed. Node's own modules load three times as slowly once a flag
 * is set, so those that a start needs come first.
 */
module.exports = function keepSmall(modules) {
  for (const name of [...COMMON, ...modules]) require(`node:${name}`);
  setFlagsFromString('--semi-space-growth-factor=1 --no-opt');
};
