import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { replies, type Scene, TANDEM } from '../support/index.ts';
import { writeLongTranscript } from '../support/long-transcript.ts';
import { inScene } from '../support/scene.ts';
import { median, peakMb, type Row, type Section, timed } from './measure.ts';

const RUNS_A_ROUND = 5;
const MANY_SESSIONS = 20;
const LONG_CONVERSATION_MB = 600;
const SAMPLE_MS = 50;
const MEGABYTE = 2 ** 20;

/** `ls` and `wait` over many live sessions, and `log` over a long conversation. */
export const background: Section = async ({ rounds }) => [...(await manySessions(rounds)), ...(await longLog())];

function manySessions(rounds: number) {
  return inScene(replies(), { keepRequests: false }, async (world) => {
    let live = 0;
    const timesWith = async (sessions: number) => {
      for (; live < sessions; live++) await world.tandem(['start', '--name', `task-${live}`, 'hello']);
      assert.equal((await world.tandem(['wait'])).code, 0);
      const timeOf = async (command: string) => {
        const run = async () =>
          assert.equal((await world.tandem([command])).stdout.match(/task-\d+/g)?.length, sessions);
        const times: number[] = [];
        while (times.length < rounds * RUNS_A_ROUND) times.push(await timed(run));
        return median(times);
      };
      return { ls: await timeOf('ls'), wait: await timeOf('wait') };
    };
    const one = await timesWith(1);
    const many = await timesWith(MANY_SESSIONS);
    return (['ls', 'wait'] as const).map(
      (command): Row => ({
        what: `\`tandem ${command}\` with ${MANY_SESSIONS} live sessions`,
        unit: 'ms',
        value: many[command],
        beside: { 'with one': one[command] },
        target: { rule: '2 × one', most: 2 * one[command] },
      }),
    );
  });
}

function longLog() {
  return inScene(replies(), {}, async (world): Promise<Row[]> => {
    const small = await costOfLog(world, LONG_CONVERSATION_MB / 10);
    const large = await costOfLog(world, LONG_CONVERSATION_MB);
    const what = `\`tandem log --json\` of ${LONG_CONVERSATION_MB} MB`;
    return [
      { what: `${what}: elapsed`, unit: 'ms', value: large.elapsed, beside: { 'a tenth of it': small.elapsed } },
      {
        what: `${what}: peak memory`,
        unit: 'MB',
        value: large.memory,
        beside: { 'a tenth of it': small.memory },
        target: { rule: '2 × a tenth', most: 2 * small.memory },
      },
    ];
  });
}

async function costOfLog({ home }: Scene, megabytes: number) {
  const id = randomUUID();
  const folder = join(home.configDir, 'projects', 'long');
  mkdirSync(folder, { recursive: true });
  const shape = { cwd: home.cwd, bytes: megabytes * MEGABYTE, longestLine: MEGABYTE, padding: 0 };
  const rounds = writeLongTranscript(join(folder, `${id}.jsonl`), shape);

  const { ending, ...cost } = await costOf(home, 'log', id, '--json');
  assert.ok(ending.includes(`Done ${rounds}.`), 'The log stopped short');
  return cost;
}

/** `ls --search` beside `grep -ri`, for a word that only the oldest conversation has. */
export const search: Section = ({ rounds }) =>
  inScene(replies(), {}, async ({ home }) => {
    const folder = join(home.configDir, 'projects', 'many');
    mkdirSync(folder, { recursive: true });
    const shape = { cwd: home.cwd, bytes: MEGABYTE * 4, longestLine: 10_000, padding: 0 };
    for (let count = 0; count < 256; count++) {
      const path = join(folder, `${randomUUID()}.jsonl`);
      writeLongTranscript(path, shape);
      if (count === 0) writeFileSync(path, readFileSync(path, 'utf8').replace('Done 9.', 'A kingfisher.'));
    }
    const runs = [];
    while (runs.length < rounds) {
      const grep = await timed(() => promisify(execFile)('grep', ['-ri', 'kingfisher', folder], { env: home.env }));
      const { ending, ...cost } = await costOf(home, 'ls', '--search', 'kingfisher', '--json');
      assert.equal(JSON.parse(ending).length, 1);
      runs.push({ grep, ...cost });
    }
    const [grep = 0, elapsed = 0, memory = 0] = (['grep', 'elapsed', 'memory'] as const).map((key) =>
      median(runs.map((run) => run[key])),
    );
    const what = '`tandem ls --search` in 1 GB';
    return [
      { what, unit: 'ms', value: elapsed, beside: { 'grep -ri': grep }, target: { rule: '3 × grep', most: 3 * grep } },
      { what: `${what}: peak memory`, unit: 'MB', value: memory, beside: {}, target: { rule: 'fixed', most: 200 } },
    ];
  });

/** A command's time and peak memory, and the end of what it printed. */
async function costOf({ env }: Scene['home'], ...args: string[]) {
  let memory = 0;
  let lastPieces: Buffer[] = [];
  const elapsed = await timed(async () => {
    const child = spawn(process.execPath, [TANDEM, ...args], { env });
    child.stdout.on('data', (piece: Buffer) => {
      lastPieces = [...lastPieces.slice(-3), piece];
    });
    const sampling = setInterval(() => {
      memory = peakWhileAlive(Number(child.pid)) || memory;
    }, SAMPLE_MS);
    await once(child, 'close');
    clearInterval(sampling);
  });
  return { elapsed, memory, ending: Buffer.concat(lastPieces).toString() };
}

/** The last look may come after it has gone. */
function peakWhileAlive(pid: number) {
  try {
    return peakMb([pid]);
  } catch {
    return 0;
  }
}
