import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame } from '../support/acp-schema.ts';
import { ask, CLAUDE, hold, pause, type Scene, type Script, text, thinking, WHICH_DATABASE } from '../support/index.ts';
import { inScene } from '../support/scene.ts';
import { adapter, bareTerminal, type Contender } from './contenders.ts';
import { cpuMs, median, ownPids, pssMb, type Row, type Section } from './measure.ts';
import { officialAdapter } from './official.ts';

/** Three lines of 40 words. One real reply in ten has a longer line. */
const WORDS = Array.from({ length: 120 }, (_, index) => `w${index}${index % 40 === 39 ? '\n' : ' '}`);
/** About the pace of a real model. */
const WORD_GAP_MS = 20;
/** Between two prompts, so that the second does not wait for the tail of the first one's work. */
const REST_MS = 200;
/** For the processes that a turn starts, such as `git`, to end. */
const SHORT_LIVED_MS = 1000;

async function medianOf(times: number, measure: () => Promise<number>) {
  const values: number[] = [];
  while (values.length < times) values.push(await sleep(REST_MS).then(measure));
  return median(values);
}

/** A time that is missing makes the figure NaN, which `median` refuses. */
const between = (start = Number.NaN, end = Number.NaN) => end - start;

/** The median time that a word takes from the API to the reader, and Claude's CPU time from the first to the last. */
function wordStream() {
  const [opening, closing] = [hold(), hold()];
  const reply = [opening, text(WORDS, { gapMs: WORD_GAP_MS }), closing];
  async function measure(world: Scene, { say, texts }: Contender) {
    const before = texts().length;
    const ended = say('words');
    await opening.reached.then(() => sleep(REST_MS));
    const claudes = world.processes().flatMap(({ pid, executable }) => (executable === CLAUDE ? pid : []));
    const cpuBefore = cpuMs(claudes);
    opening.release();
    await closing.reached;
    const cpu = between(cpuBefore, cpuMs(claudes)) || Number.NaN;
    closing.release();
    await ended.then(() => sleep(REST_MS));

    let shown = '';
    const arrivals = texts()
      .slice(before)
      .flatMap(({ text, at }) => {
        shown += text;
        return { at, length: shown.length };
      });
    const delays = (world.model.requests.find(({ prompt }) => prompt === 'words')?.sent ?? []).map(({ at }, index) => {
      const length = WORDS.slice(0, index + 1).join('').length - 1;
      return between(at, arrivals.find((arrival) => arrival.length >= length)?.at);
    });
    if (shown.trim() !== WORDS.join('').trim()) throw new Error(`The words came as: ${shown}`);
    return { word: median(delays), cpu };
  }
  return { reply, measure };
}

function measureRound(start: (world: Scene) => Promise<Contender>) {
  const words = wordStream();
  const script: Script = ({ prompt }) => {
    if (prompt === 'words') return words.reply;
    return prompt === 'ask' ? [text('Here is why.\n'), ask(WHICH_DATABASE)] : [text('Done.')];
  };
  return inScene(script, {}, async (world) => {
    const launch = performance.now();
    const contender = await start(world);
    const { say, texts, lastCardTime, initializedAt } = contender;
    await say('hello');
    const firstText = between(launch, texts()[0]?.at);
    const turn = await medianOf(5, async () => between(performance.now(), await say('again')));
    const streaming = await words.measure(world, contender);
    const card = await medianOf(3, async () => {
      await say('ask');
      if (!world.lastResult()?.text.includes('SQLite')) throw new Error('The answer did not reach the model');
      return between(world.model.requests.at(-2)?.endedAt, lastCardTime());
    });
    await sleep(SHORT_LIVED_MS);
    const memory = { ownMemory: pssMb(ownPids(world)), allMemory: pssMb(world.processes().map(({ pid }) => pid)) };
    const relaunch = performance.now();
    const again = await start(world);
    await again.say('hello');
    const laterText = between(relaunch, again.texts()[0]?.at);
    return { initialize: between(launch, initializedAt), firstText, laterText, turn, card, ...streaming, ...memory };
  });
}

/** From the request that a long thought answers at once, to the first sign of that in the editor. */
function thoughtShows() {
  return inScene(
    () => [thinking('Herons…'), pause(1500), text('Done.')],
    {},
    async (world) => {
      const session = await world.session({ profile: 'zed' });
      const isSign = ({ params }: Frame) => /"think"|agent_thought_chunk/.test(JSON.stringify(params));
      return medianOf(3, async () => {
        const before = session.editor.frames.length;
        await session.prompt('go');
        return between(world.model.requests.at(-1)?.receivedAt, session.editor.frames.slice(before).find(isSign)?.at);
      });
    },
  );
}

type Round = Awaited<ReturnType<typeof measureRound>>;
type Rival = 'official' | 'bare';

/** Tandem beside the official adapter and the bare terminal. */
export const conversation: Section = async ({ rounds }) => {
  const officialCommand = [process.execPath, officialAdapter()];
  const results: Record<'tandem' | Rival, Round>[] = [];
  // The first round fills the caches, this process's included, and does not count.
  for (let round = 0; round <= rounds; round++) {
    const official = await measureRound((world) => adapter(world, officialCommand));
    const bare = await measureRound(bareTerminal);
    const tandem = await measureRound(adapter);
    if (round > 0) results.push({ official, bare, tandem });
  }
  const of = (who: 'tandem' | Rival, key: keyof Round) => median(results.map((result) => result[who][key]));
  const row = (what: string, key: keyof Round, target: Row['target']): Row => ({
    what,
    unit: key.endsWith('Memory') ? 'MB' : 'ms',
    value: of('tandem', key),
    beside: {
      official: of('official', key),
      ...(key !== 'ownMemory' && key !== 'initialize' && { bare: of('bare', key) }),
    },
    target,
  });
  const times = (what: string, key: keyof Round, share: number, rival: Rival) =>
    row(what, key, { rule: `${share} × ${rival}`, most: share * of(rival, key) });
  const plus = (what: string, key: keyof Round, rival: Rival, extra: number) =>
    row(what, key, { rule: `${rival} + ${extra} ms`, most: of(rival, key) + extra });
  return [
    plus('A word of a 40-word line, from the API to the editor', 'word', 'official', 25),
    plus("Model's last frame to a question's card", 'card', 'bare', 50),
    plus('A warm turn', 'turn', 'bare', 60),
    times('Launch to first text, the first time ever', 'firstText', 0.7, 'official'),
    times('Launch to first text, from then on', 'laterText', 0.7, 'official'),
    times("Memory of all processes, Claude's included (PSS)", 'allMemory', 1, 'official'),
    times("Claude's CPU time while 120 words stream", 'cpu', 2.5, 'bare'),
    times('Launch to `initialize` reply', 'initialize', 0.35, 'official'),
    times("The adapter's own memory (PSS)", 'ownMemory', 0.7, 'official'),
  ];
};

/** What only Tandem is timed for. */
export const signs: Section = async () => [
  {
    what: 'A thought begins, to its first sign',
    unit: 'ms',
    value: await thoughtShows(),
    beside: {},
    target: { rule: 'fixed', most: 1000 },
  },
];
