import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scene } from '../support/index.ts';
import { fixturePath } from '../support/recordings.ts';
import { ok } from '../support/shell.ts';
import { listed, touching } from './stories.ts';

/** A scene whose home has what that commit stored: a session with a call, a `/clear` and a choice of model. */
async function storedBy(commit: string) {
  const world = await scene(touching);
  const { root, home } = world.home;
  const here = (words: string) => words.replaceAll('/scratch', root).replaceAll('-scratch', root.replace(/\W/g, '-'));
  const folder = fixturePath(`stored-by-${commit}`);
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
    if (!statSync(join(folder, name)).isFile()) continue;
    const content = readFileSync(join(folder, name), 'utf8');
    // The fixture's attachments are emptied, and a real Claude Code could not resume with them.
    world.write(
      join(home, `.${here(name)}`),
      here(content).replace(/"attachment":\{"type":"\w+"\}/g, '"attachment":{"type":"none"}'),
    );
  }
  return world;
}

test.each(['480ab85', 'ece9291'])('a session of %s opens whole, and goes on from one record', async (commit) => {
  const world = await storedBy(commit);
  const isCutOff = commit === 'ece9291';
  const [session, ...others] = await listed(world, '--all');
  expect([session.cutOff, others]).toEqual([isCutOff, []]);
  const story = isCutOff ? /Touch.*Allow once.*After.*Again.*cut off/s : /Touch.*After.*Again/s;
  expect(await ok(world, 'log', session.id)).toMatch(story);

  expect(await world.tandem(['send', session.id, 'Touch', '--wait'])).toMatchObject({ code: 3 });
  expect(world.model.requests.at(-1)).toMatchObject({ model: expect.stringContaining('sonnet') });
  expect(JSON.stringify(world.model.requests.at(-1)?.body.messages)).toContain('After');
  const stored = (name: string) => world.read(join(world.home.home, '.tandem', name, `${session.id}.json`));
  expect(JSON.parse(stored('sessions') ?? '')).toMatchObject({ version: 2, transcripts: [{}, {}] });
  expect([stored('choices'), stored('unfinished')]).toEqual([undefined, undefined]);
  expect(await ok(world, 'log', session.id)).toMatch(story);
});
