import { expect, test } from 'vitest';
import { pong, scene } from '../support/index.ts';

test.each(['block me', '/nosuch'])('after the first message "%s" and a restart, the session goes on', async (first) => {
  const blocking = { type: 'command', command: `if grep -q 'block me'; then echo no >&2; exit 2; fi` };
  const world = await scene(pong, { settings: { hooks: { UserPromptSubmit: [{ hooks: [blocking] }] } } });
  const session = await world.session();
  await session.prompt(first);
  await session.setMode('dontAsk');
  await session.prompt('two');
  expect(world.model.requests.map(({ prompt }) => prompt)).toEqual(['two']);
});
