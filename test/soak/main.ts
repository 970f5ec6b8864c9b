import { randomInt } from 'node:crypto';
import { Worker } from 'node:worker_threads';
import { program } from 'commander';
import { messageOf } from '../../src/lib/errors.ts';
import { wholeNumber } from '../support/options.ts';
import { soak } from './soak.ts';

const REPORT_EVERY_TURNS = 50;

const { seed, turns, sessions, load } = program
  .name('npm run soak --')
  .description('Random prompts, cancels, cards, mode changes and kills on the real Claude Code.')
  .option('--turns <n>', 'turns in all', wholeNumber(1), 1000)
  .option('--seed <n>', 'gives the same steps again', wholeNumber(0), randomInt(1_000_000))
  .option('--sessions <n>', 'sessions at once', wholeNumber(1), 4)
  .option('--load <n>', 'threads that keep the CPU busy', wholeNumber(0), 2)
  .parse()
  .opts();

const report = (counts: Record<string, number>) => {
  const done = Object.entries(counts).map(([what, count]) => `${what}: ${count}`);
  console.log(`${Math.round(performance.now() / 1000)} s, ${done.sort().join(', ')}`);
};

console.log(`npm run soak -- --seed ${seed} --turns ${turns} --sessions ${sessions} --load ${load}`);
for (let thread = 0; thread < load; thread++) new Worker('for (;;);', { eval: true }).unref();
try {
  const onProgress = (counts: Record<string, number>) => {
    if ((counts.turns ?? 0) % REPORT_EVERY_TURNS === 0 || counts.turns === turns) report(counts);
  };
  await soak({ seed, turns, sessions: Math.min(sessions, turns), onProgress });
  console.log('No hang, no lost, doubled or reordered text, no wrong answer, and nothing left behind.');
} catch (error) {
  console.error(`\n${messageOf(error)}`);
  // The other sessions are still waiting for their turns to end.
  process.exit(1);
}
