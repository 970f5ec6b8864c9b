import { randomInt } from 'node:crypto';
import { existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import { InvalidArgumentError, program } from 'commander';
import { wholeNumber } from '../support/options.ts';
import { TANDEM } from '../support/paths.ts';
import { type Finding, type Stretch, shareOut, soak } from './soak.ts';

const REPORT_EVERY_TURNS = 100;

function stretch(value: string): Stretch {
  const [, session = 0, first = 0, last = first] = (value.match(/^(\d+):(\d+)(?:-(\d+))?$/) ?? []).map(
    (part) => Number(part) || undefined,
  );
  if (!session || !first || last < first)
    throw new InvalidArgumentError('Give a session and its steps, as in 3:7 or 3:1-7.');
  return { session, first, last };
}

function existingFile(value: string) {
  if (!existsSync(value)) throw new InvalidArgumentError('There is no such file.');
  return resolve(value);
}

const { seed, turns, sessions, only, slack, load, tandem, keepGoing } = program
  .name('npm run soak --')
  .description("Plays lifelike random turns on the real Claude Code, and checks Tandem's promises from outside.")
  .option('--turns <n>', 'turns in all', wholeNumber(1), 1000)
  .option('--seed <n>', 'gives the same steps again', wholeNumber(0), randomInt(1_000_000))
  .option('--sessions <n>', 'sessions at once', wholeNumber(1), 4)
  .option('--only <session:steps>', 'plays just these steps of one session, such as 3:6-7', stretch)
  .option('--slack <ms>', "added to each of Tandem's time limits", wholeNumber(0), 2000)
  .option('--load <n>', 'threads that keep the CPU busy', wholeNumber(0), 0)
  .option('--tandem <path>', "another build's bin/tandem.js", existingFile, TANDEM)
  .option('--keep-going', 'a fault ends only its own session')
  .parse()
  .opts();

const seconds = () => `${Math.round(performance.now() / 1000)} s`;
let folder: string | undefined;
let filed = 0;

function onFinding({ summary, details }: Finding) {
  folder ??= mkdtempSync(join(tmpdir(), 'tandem-soak-'));
  const file = join(folder, `fault-${++filed}.txt`);
  writeFileSync(file, `${summary}\n${details}\n`);
  console.error(`${summary}${tandem === TANDEM ? '' : ` --tandem ${tandem}`}\n  Its log: ${file}`);
}

function onTurn(done: number) {
  if (done % REPORT_EVERY_TURNS === 0) console.log(`${seconds()}: ${done} turns`);
}

console.log(`Seed ${seed}, with ${slack} ms of slack.`);
for (let thread = 0; thread < load; thread++) new Worker('for (;;);', { eval: true }).unref();
const stretches = only ? [only] : shareOut(turns, sessions);
const run = { seed, stretches, atOnce: sessions, tandem, slackMs: slack, keepGoing, onTurn, onFinding };
const { tally, findings } = await soak(run);

console.log(`\n${tally.describe()}`);
const kinds = [...new Set(findings.map(({ kind }) => kind))].join(', ');
console.log(
  findings.length === 0 ? `No faults in ${seconds()}.` : `Faults in ${seconds()}: ${findings.length} (${kinds}).`,
);
process.exitCode = findings.length === 0 ? 0 : 1;
