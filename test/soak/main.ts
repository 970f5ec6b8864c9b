import { randomInt } from 'node:crypto';
import { existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import { InvalidArgumentError, Option, program } from 'commander';
import { wholeNumber } from '../support/options.ts';
import { TANDEM } from '../support/paths.ts';
import { FAULT_KINDS } from './checks/fault.ts';
import { CAST } from './draw/setup.ts';
import { type Finding, type Stretch, shareOut, soak } from './soak.ts';

const REPORT_EVERY_TURNS = 100;

function stretch(value: string): Stretch {
  const [, session = 0, first = 0, last = first] = (value.match(/^(\d+):(\d+)(?:-(\d+))?$/) ?? []).map(
    (part) => Number(part) || undefined,
  );
  if (!session || !first || last < first)
    throw new InvalidArgumentError('Give a session and its rounds, as in 3:7 or 3:1-7.');
  return { session, first, last };
}

function existingFile(value: string) {
  if (!existsSync(value)) throw new InvalidArgumentError('There is no such file.');
  return resolve(value);
}

const { seed, turns, sessions, only, slack, load, tandem, keepGoing, mods, without, ignore } = program
  .name('npm run soak --')
  .description("Has several writers act at once on the real Claude Code, and checks Tandem's promises from outside.")
  .option('--turns <n>', 'prompts in all', wholeNumber(1), 1000)
  .option('--seed <n>', 'gives the same rounds again', wholeNumber(0), randomInt(1_000_000))
  .option('--sessions <n>', 'sessions at once', wholeNumber(1), 6)
  .option('--only <session:rounds>', 'plays just these rounds of one session, such as 3:6-7', stretch)
  .addOption(new Option('--mods <state>', 'in every session; by default off in each third').choices(['on', 'off']))
  .addOption(new Option('--without <who...>', 'leaves these out').choices(CAST).default([]))
  .addOption(new Option('--ignore <kinds...>', 'plays on after faults of these kinds').choices(FAULT_KINDS).default([]))
  .option('--slack <ms>', "added to each of Tandem's time limits", wholeNumber(0), 2000)
  .option('--load <n>', 'threads that keep the CPU busy', wholeNumber(0), 0)
  .option('--tandem <path>', "another build's bin/tandem.js", existingFile, TANDEM)
  .option('--keep-going', 'a fault ends only its own session')
  .parse()
  .opts();

const seconds = () => `${Math.round(performance.now() / 1000)} s`;
const sameRun = [
  `--seed ${seed}`,
  mods && `--mods ${mods}`,
  without[0] && `--without ${without.join(' ')}`,
  ignore[0] && `--ignore '${ignore.join("' '")}'`,
  tandem !== TANDEM && `--tandem ${tandem}`,
].filter(Boolean);
let folder: string | undefined;
let filed = 0;
let reported = 0;

function onFinding({ summary, only, details }: Finding) {
  folder ??= mkdtempSync(join(tmpdir(), 'tandem-soak-'));
  const file = join(folder, `fault-${++filed}.txt`);
  const report = `${summary}\n  npm run soak -- ${sameRun.join(' ')} --only ${only}`;
  writeFileSync(file, `${report}\n${details}\n`);
  console.error(`${report}\n  Its timeline: ${file}`);
}

function onProgress(done: number) {
  if (done < reported + REPORT_EVERY_TURNS) return;
  reported += REPORT_EVERY_TURNS;
  console.log(`${seconds()}: ${done} turns`);
}

console.log(`Seed ${seed}, with ${slack} ms of slack.`);
for (let thread = 0; thread < load; thread++) new Worker('for (;;);', { eval: true }).unref();
const { tally, findings } = await soak({
  seed,
  stretches: only ? [only] : shareOut(turns, sessions),
  atOnce: sessions,
  cast: CAST.filter((who) => !without.includes(who)),
  mods: mods && mods === 'on',
  ignored: ignore,
  slackMs: slack,
  tandem,
  keepGoing,
  onProgress,
  onFinding,
});

console.log(`\n${tally.describe()}`);
const kinds = [...new Set(findings.map(({ kind }) => kind))].join(', ');
const ignoring = ignore[0] ? `, ignoring ${ignore.join(', ')}` : '';
console.log(
  findings[0] ? `Faults in ${seconds()}: ${findings.length} (${kinds}).` : `No faults in ${seconds()}${ignoring}.`,
);
process.exitCode = findings.length === 0 ? 0 : 1;
