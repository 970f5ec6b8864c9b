import { setTimeout as sleep } from 'node:timers/promises';
import { replies } from '../support/index.ts';
import { inScene } from '../support/scene.ts';
import { cpuMs, ownPids, type Section } from './measure.ts';

/** V8 collects garbage for up to half a minute after a burst of work, which is the turn's cost and not idling's. */
const SETTLE_MS = 30_000;
const WATCH_MS = 20_000;

export const idle: Section = () =>
  inScene(replies(), {}, async (world) => {
    await (await world.session()).prompt('hello');
    await sleep(SETTLE_MS);
    const own = ownPids(world);
    const before = cpuMs(own);
    await sleep(WATCH_MS);
    return [
      {
        what: 'Share of a core when idle',
        unit: '%',
        value: (100 * (cpuMs(own) - before)) / WATCH_MS,
        beside: {},
        target: { rule: 'fixed', most: 0.5 },
      },
    ];
  });
