import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ListSessionsResponse } from '@agentclientprotocol/sdk';
import { replies, type Scene, type Script, text, toolUse } from '../support/index.ts';
import { inScene } from '../support/scene.ts';
import { cpuMs, ownPids, peakMb, type Row, type Section, timed } from './measure.ts';
import { conversationMaker } from './stored.ts';

interface Workload {
  name(size: number): string;
  usual: number;
  /** How long after the work its cost is read. */
  settleMs?: number;
  script?(size: number): Script;
  /** Sets the scene up, and gives the work to measure. */
  prepare(world: Scene, size: number): Promise<() => Promise<void>>;
}

const MEGABYTE = 2 ** 20;
const megabytesOfText = (size: number) => `${'word '.repeat(204)}end\n`.repeat((size * MEGABYTE) / 1024);

async function warmSession(world: Scene) {
  const session = await world.session({ profile: 'zed', onCard: (card) => card.choose('allow_once') });
  await session.prompt('hello');
  return session;
}

const liveSessions: Workload = {
  name: (size) => `${size} live sessions`,
  usual: 2,
  // Some 8 s after its start each process tidies its heap, which a short run would not pay for.
  settleMs: 15_000,
  async prepare(world, size) {
    return async () => {
      const editor = await world.editor();
      for (let count = 0; count < size; count++) await (await editor.newSession()).prompt('hello');
      assert.equal(JSON.parse((await world.tandem(['ls', '--json'])).stdout).length, size);
    };
  },
};

const storedTurns: Workload = {
  name: (size) => `Loading ${size} turns`,
  usual: 200,
  async prepare(world, size) {
    const id = (await conversationMaker(world))(size);
    const editor = await world.editor();
    return async () => assert.equal((await editor.loadSession(id)).text().match(/Done\./g)?.length, size);
  },
};

const storedConversations: Workload = {
  name: (size) => `Listing ${size} conversations`,
  usual: 500,
  async prepare(world, size) {
    const store = await conversationMaker(world);
    for (let count = 1; count < size; count++) store(2);
    const editor = await world.editor();
    return async () => {
      let listed = 0;
      let cursor: string | null | undefined;
      do {
        const page = await editor.request<ListSessionsResponse>('session/list', { cursor });
        listed += page.sessions.length;
        cursor = page.nextCursor;
      } while (cursor);
      assert.equal(listed, size);
    };
  },
};

const longReply: Workload = {
  name: (size) => `A reply of ${size} MB`,
  usual: 1,
  script: (size) => replies([text('Hello.')], [text(megabytesOfText(size))]),
  async prepare(world, size) {
    const session = await warmSession(world);
    return async () => {
      await session.prompt('write');
      assert.ok(session.text() === `Hello.${megabytesOfText(size)}`, 'The reply did not arrive once and whole');
    };
  },
};

const longResult: Workload = {
  name: (size) => `A command's output of ${size} MB`,
  usual: 1,
  script: () => replies([text('Hello.')], [toolUse('Bash', { command: 'cat long.txt' })]),
  async prepare(world, size) {
    world.write('long.txt', megabytesOfText(size));
    const session = await warmSession(world);
    return async () => {
      await session.prompt('run');
      assert.equal(session.toolCalls()[0]?.status, 'completed');
    };
  },
};

const liveTurns: Workload = {
  name: (size) => `${size} live turns`,
  usual: 200,
  async prepare(world, size) {
    const session = await warmSession(world);
    return async () => {
      for (let turn = 0; turn < size; turn++) await session.prompt(`turn ${turn}`);
      assert.equal(session.text().match(/Done\./g)?.length, size + 1);
    };
  },
};

function costOf(workload: Workload, size: number) {
  return inScene(workload.script?.(size) ?? replies(), { keepRequests: false }, async (world) => {
    const work = await workload.prepare(world, size);
    const before = cpuMs(ownPids(world));
    const elapsed = await timed(work);
    await sleep(workload.settleMs);
    return { elapsed, cpu: cpuMs(ownPids(world)) - before, memory: peakMb(ownPids(world)) };
  });
}

/** Ten times the work may cost Tandem ten times as much. Elapsed time has no target, as most of it is Claude's. */
async function growthOf(workload: Workload): Promise<Row[]> {
  const small = await costOf(workload, workload.usual);
  const large = await costOf(workload, 10 * workload.usual);
  const row = (what: string, unit: Row['unit'], key: keyof typeof small): Row => ({
    what: `${workload.name(10 * workload.usual)}: ${what}`,
    unit,
    value: large[key],
    beside: { 'a tenth of it': small[key] },
    target: key === 'elapsed' ? undefined : { rule: '10 × a tenth', most: 10 * small[key] },
  });
  return [row('elapsed', 'ms', 'elapsed'), row('CPU time', 'ms', 'cpu'), row('peak memory', 'MB', 'memory')];
}

function sectionOf(...workloads: Workload[]): Section {
  return async () => {
    const rows: Row[] = [];
    for (const workload of workloads) rows.push(...(await growthOf(workload)));
    return rows;
  };
}

export const sessions = sectionOf(liveSessions);
export const stored = sectionOf(storedTurns, storedConversations);
export const large = sectionOf(longReply, longResult);
export const turns = sectionOf(liveTurns);
