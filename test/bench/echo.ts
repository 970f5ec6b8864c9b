import { setTimeout as sleep } from 'node:timers/promises';
import { bareClaude, replies, type Terminal } from '../support/index.ts';
import { inScene } from '../support/scene.ts';
import { median, type Section, timed } from './measure.ts';

/** Letters that no escape sequence and nothing else on Claude's screen contains. */
const KEYS = [...'αβγδεζηθικλμνξοπρστυφχψωбгджзилпфцчшщыэюя'];
/** A quick typist's pace. */
const KEY_GAP_MS = 60;

function echoOf(terminal: Terminal, key: string) {
  return new Promise<void>((resolve) => {
    const listener = terminal.onOutput((data) => {
      if (!data.includes(key)) return;
      listener.dispose();
      resolve();
    });
    terminal.type(key);
  });
}

export const echo: Section = () =>
  inScene(replies(), {}, async (world) => {
    const direct = await bareClaude(world, { events: ['Stop'] });
    await direct.say('hello');
    await direct.hook('Stop');
    const session = await world.session({ mode: null });
    await session.prompt('hello');
    const attached = world.terminal(['attach', session.id]);
    await attached.shows('Done.');

    const times = { direct: [] as number[], attached: [] as number[] };
    for (const key of KEYS) {
      times.direct.push(await sleep(KEY_GAP_MS).then(() => timed(() => echoOf(direct, key))));
      times.attached.push(await sleep(KEY_GAP_MS).then(() => timed(() => echoOf(attached, key))));
    }
    const bare = median(times.direct);
    return [
      {
        what: 'Keystroke echo through `attach`',
        unit: 'ms',
        value: median(times.attached),
        beside: { bare },
        target: { rule: 'bare + 10 ms', most: bare + 10 },
      },
    ];
  });
