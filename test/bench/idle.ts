import { setTimeout as sleep } from 'node:timers/promises';
import { replies } from '../support/index.ts';
import { inScene } from '../support/scene.ts';
import { cpuMs, ownPids, type Section } from './measure.ts';

/** V8 collects garbage for about ten seconds after a burst of work, which is the turn's cost and not idling's. */
const SETTLE_MS = 12_000;
const WATCH_MS = 10_000;

export const idle: Section = () =>
  inScene(replies(), {}, async (world) => {
    await (await world.session()).prompt('hello');
    await sleep(SETTLE_MS);
    const own = ownPids(world);
    const claude = world.processes().flatMap(({ pid, isClaude }) => (isClaude ? [pid] : []));
    const [ownBefore, claudeBefore] = [cpuMs(own), cpuMs(claude)];
    await sleep(WATCH_MS);
    const percent = (ms: number) => (100 * ms) / WATCH_MS;
    return [
      {
        what: 'Share of a core when idle',
        unit: '%',
        value: percent(cpuMs(own) - ownBefore),
        beside: { 'Claude Code itself': percent(cpuMs(claude) - claudeBefore) },
        target: { rule: 'fixed', most: 0.5 },
      },
    ];
  });
