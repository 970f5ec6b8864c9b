import { cpus } from 'node:os';
import { Argument, program } from 'commander';
import { CLAUDES } from '../support/index.ts';
import { wholeNumber } from '../support/options.ts';
import { background, search } from './background.ts';
import { commands } from './commands.ts';
import { conversation, signs } from './conversation.ts';
import { echo } from './echo.ts';
import { idle } from './idle.ts';
import type { BenchOptions, Row } from './measure.ts';
import { OFFICIAL_VERSION } from './official.ts';
import { large, sessions, stored, turns } from './scale.ts';

const QUICK = { conversation, signs, commands, background, search, idle, echo, sessions, stored, large };
const SECTIONS = { ...QUICK, turns };

program
  .name('npm run bench --')
  .description("Prints Tandem's speed and memory beside its targets, as Markdown. Exits with 1 if one is missed.")
  .addArgument(
    new Argument('[sections...]', 'what to measure')
      .choices(Object.keys(SECTIONS))
      .default(Object.keys(QUICK), 'all but turns, which takes many minutes'),
  )
  .option('--rounds <n>', 'how many rounds each median is taken from', wholeNumber(1), 5)
  .parse();
if (process.platform !== 'linux')
  program.error('The benchmark reads memory and CPU time from /proc, so it needs Linux.');

const setup = [
  `${cpus().length} cores (${cpus()[0]?.model.trim()})`,
  `Node ${process.versions.node}`,
  `Claude Code ${CLAUDES[0]?.version}`,
  `official adapter ${OFFICIAL_VERSION}`,
];
console.log(`${setup.join(', ')}.\n\n| | Tandem | Beside it | Target | Met |\n|---|--:|---|---|---|`);
for (const name of program.processedArgs[0] as (keyof typeof SECTIONS)[]) {
  for (const row of await SECTIONS[name](program.opts<BenchOptions>())) {
    console.log(format(row));
    if (row.target && row.value > row.target.most) process.exitCode = 1;
  }
}

function format({ what, unit, value, beside, target }: Row) {
  const amount = (number: number) => {
    const maximumFractionDigits = number < 1 ? 2 : number < 10 ? 1 : 0;
    return `${number.toLocaleString('en-US', { maximumFractionDigits })}${unit === '%' ? '' : ' '}${unit}`;
  };
  const others = Object.entries(beside).map(([name, number]) => `${name} ${amount(number)}`);
  const goal = target ? [`${amount(target.most)} (${target.rule})`, value <= target.most ? 'yes' : '**no**'] : ['', ''];
  return `| ${[what, amount(value), others.join(', '), ...goal].join(' | ')} |`;
}
