import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame } from '../support/acp-schema.ts';
import { ask, pause, type Scene, type Script, text, thinking, toolUse, WHICH_DATABASE } from '../support/index.ts';
import { inScene } from '../support/scene.ts';
import { adapter, bareTerminal, type Contender, floor } from './contenders.ts';
import { median, ownPids, pssMb, type Row, type Section } from './measure.ts';
import { officialAdapter } from './official.ts';

const LINES = 7;
/** Claude Code gathers lines that come closer together than this. */
const LINE_GAP_MS = 150;
/** Between two prompts, so that the second does not wait for the tail of the first one's work. */
const REST_MS = 200;

const script: Script = ({ prompt }) => {
  if (prompt === 'lines') return [text('A line.\n'.repeat(LINES), { gapMs: LINE_GAP_MS })];
  return prompt === 'ask' ? [text('Here is why.\n'), ask(WHICH_DATABASE)] : [text('Done.')];
};

async function medianOf(times: number, measure: () => Promise<number>) {
  const values: number[] = [];
  while (values.length < times) values.push(await sleep(REST_MS).then(measure));
  return median(values);
}

/** A time that is missing makes the figure NaN, which `median` refuses. */
const between = (start = Number.NaN, end = Number.NaN) => end - start;

function measureRound(start: (world: Scene) => Promise<Contender>) {
  return inScene(script, {}, async (world) => {
    const launch = performance.now();
    const { say, textTimes, lastCardTime, initializedAt } = await start(world);
    const { requests } = world.model;
    await say('hello');
    const firstText = between(launch, textTimes()[0]);
    const turn = await medianOf(5, async () => between(performance.now(), await say('again')));
    const line = await medianOf(1, async () => {
      await say('lines');
      const delayOf = ({ at }: { at: number }) =>
        between(
          at,
          textTimes().find((time) => time >= at),
        );
      return median(requests.at(-1)?.sent.map(delayOf) ?? []);
    });
    const card = await medianOf(3, async () => {
      await say('ask');
      if (!world.lastResult()?.text.includes('SQLite')) throw new Error('The answer did not reach the model');
      return between(requests.at(-2)?.endedAt, lastCardTime());
    });
    const memory = pssMb(ownPids(world));
    const relaunch = performance.now();
    const again = await start(world);
    await again.say('hello');
    const laterText = between(relaunch, again.textTimes()[0]);
    return { initialize: between(launch, initializedAt), firstText, laterText, turn, line, card, memory };
  });
}

/** A permission whose message goes on. Claude Code's own dialog comes before that has ended, so only Tandem is timed. */
function cardAmongCalls() {
  const calls = () => [
    toolUse('Bash', { command: 'touch made' }),
    pause(600),
    toolUse('Read', { file_path: 'notes.txt' }),
  ];
  const several: Script = ({ results }) => (results.length > 0 ? [text('Done.')] : [text('Here is why.'), ...calls()]);
  return inScene(several, { files: { 'notes.txt': 'A note.' } }, async (world) => {
    const editor = await world.editor({ profile: 'zed', onCard: (card) => card.choose('Allow once') });
    const session = await editor.newSession();
    return medianOf(3, async () => {
      await session.prompt('go');
      return between(world.model.requests.at(-2)?.endedAt, editor.frames[editor.cards.at(-1)?.index ?? -1]?.at);
    });
  });
}

/** From the request that a long thought answers at once, to the row that says so. */
function thinkingRow() {
  return inScene(
    () => [thinking('Herons…'), pause(1500), text('Done.')],
    {},
    async (world) => {
      const session = await world.session({ profile: 'zed' });
      const isRow = ({ params }: Frame) => (params?.update as { kind?: string })?.kind === 'think';
      return medianOf(3, async () => {
        const before = session.editor.frames.length;
        await session.prompt('go');
        return between(world.model.requests.at(-1)?.receivedAt, session.editor.frames.slice(before).find(isRow)?.at);
      });
    },
  );
}

type Round = Awaited<ReturnType<typeof measureRound>>;

export const conversation: Section = async ({ rounds }) => {
  const officialCommand = [process.execPath, officialAdapter()];
  const results: Record<'tandem' | 'official' | 'bare' | 'floor', Round>[] = [];
  const amongCalls: number[] = [];
  // The first round fills the caches, this process's included, and does not count.
  for (let round = 0; round <= rounds; round++) {
    const official = await measureRound((world) => adapter(world, officialCommand));
    const bare = await measureRound(bareTerminal);
    const least = await measureRound(floor);
    const tandem = await measureRound(adapter);
    if (round === 0) continue;
    results.push({ official, bare, floor: least, tandem });
    amongCalls.push(await cardAmongCalls());
  }
  const of = (who: keyof (typeof results)[0], key: keyof Round) => median(results.map((result) => result[who][key]));
  const row = (what: string, key: keyof Round, target: Row['target']): Row => ({
    what,
    unit: key === 'memory' ? 'MB' : 'ms',
    value: of('tandem', key),
    beside: {
      official: of('official', key),
      ...(key !== 'memory' && key !== 'initialize' && { bare: of('bare', key) }),
      ...(['firstText', 'laterText', 'turn'].includes(key) && { floor: of('floor', key) }),
    },
    target,
  });
  const ofOfficial = (what: string, key: keyof Round, share: number) =>
    row(what, key, { rule: `${share} × official`, most: share * of('official', key) });
  const overBare = (what: string, key: keyof Round, extra: number) =>
    row(what, key, { rule: `bare + ${extra} ms`, most: of('bare', key) + extra });
  const card = overBare("Model's last frame to the card", 'card', 50);
  return [
    ofOfficial('Launch to `initialize` reply', 'initialize', 0.35),
    ofOfficial('Launch to first text, the first time ever', 'firstText', 0.75),
    ofOfficial('Launch to first text, from then on', 'laterText', 0.65),
    overBare('A warm turn', 'turn', 120),
    overBare('A line, from the API to the editor', 'line', 5),
    card,
    { ...card, what: 'The same, in a message of several calls', value: median(amongCalls), beside: {} },
    {
      what: 'A thought begins, to its row',
      unit: 'ms',
      value: await thinkingRow(),
      beside: {},
      target: { rule: 'fixed', most: 1000 },
    },
    ofOfficial("The adapter's own memory (PSS)", 'memory', 0.7),
  ];
};
