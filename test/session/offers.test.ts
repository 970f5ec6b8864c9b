import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pong, type Scene, scene } from '../support/index.ts';

const OWN_MODE = { permissions: { defaultMode: 'default' } };

const settingsOf = (world: Scene) => JSON.parse(world.read(join(world.home.configDir, 'settings.json')) ?? '');

test('in screen reader mode an offer does not stop the prompt', async () => {
  const settings = { ...OWN_MODE, axScreenReader: true };
  const world = await scene(pong, { settings });
  const session = await world.session({ mode: null, onCard: (card) => card.choose('allow_once') });

  await session.prompt('ping');
  expect(session.text()).toMatch(/Declined an offer.*pong$/s);
  expect([session.cards(), settingsOf(world)]).toEqual([[], settings]);
});
