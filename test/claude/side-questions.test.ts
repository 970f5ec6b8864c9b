import { expect, test } from 'vitest';
import { pause, pong, type SceneOptions, scene, text } from '../support/index.ts';

const POINTS = Array.from({ length: 400 }, (_, index) => `point ${index}`);

test.each<[string, number, SceneOptions]>([
  ['slow and long', 3000, {}],
  ['long, in the inline renderer,', 0, { env: { CLAUDE_CODE_NO_FLICKER: '0' } }],
  ['long, in screen reader mode,', 0, { settings: { axScreenReader: true } }],
])('an answer to /btw that is %s arrives whole, with a small terminal attached', async (_, delayMs, options) => {
  const answer = [pause(delayMs), text(POINTS.map((point) => `- ${point}`).join('\n'))];
  const world = await scene(({ texts }) => (texts.join().includes('which points?') ? answer : pong()), options);
  const session = await world.session();
  await session.prompt('ping');
  await world.terminal(['attach'], { cols: 80, rows: 5 }).shows(/\S/);
  await session.prompt('/btw which points?');
  expect(session.text().match(/point \d+/g)).toEqual(POINTS);
  await session.prompt('again');
  expect([world.model.requests.at(-1)?.prompt, session.cards()]).toEqual(['again', []]);
});
