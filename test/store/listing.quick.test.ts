import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { projectFolder } from '../../src/claude/transcript/file/locations.ts';
import { deleteConversation, findConversation } from '../../src/store/history.ts';
import { listConversations } from '../../src/store/history-list.ts';
import { RecordKeeper } from '../../src/store/session-record.ts';
import { FIXTURE_CWD, fixtureTranscript } from '../support/recordings.ts';
import { sceneHere } from '../support/scene-here.ts';

const listedIds = async (cwd?: string) => (await listConversations({ cwd })).conversations.map(({ id }) => id);

/** Stores a conversation as a plain `claude` in `cwd` would have. */
function store(cwd: string, content: string, changedAt = new Date()) {
  const id = randomUUID();
  const path = join(projectFolder(cwd), `${id}.jsonl`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content.replaceAll(FIXTURE_CWD, cwd));
  utimesSync(path, changedAt, changedAt);
  return { id, path };
}

const recorded = (story: string) => readFileSync(fixtureTranscript(story), 'utf8');

describe('the list', () => {
  test('pages through each conversation once, newest first, also when some change in between', async () => {
    const { cwd } = (await sceneHere()).home;
    const stored = Array.from({ length: 25 }, (_, index) =>
      store(cwd, recorded('subagent'), new Date(1e12 + (index >> 1) * 1000)),
    );
    const ids: string[] = [];
    const times: string[] = [];
    let cursor: string | undefined;
    do {
      const page = await listConversations({ cwd, cursor, limit: 10 });
      ids.push(...page.conversations.map(({ id }) => id));
      times.push(...page.conversations.map(({ updatedAt }) => updatedAt));
      utimesSync(stored[0]?.path ?? '', new Date(), new Date());
      cursor = page.nextCursor;
    } while (cursor);

    expect(ids.toSorted()).toEqual(stored.map(({ id }) => id).sort());
    expect(times).toEqual(times.toSorted().reverse());
    await expect(listConversations({ cursor: 'nonsense' })).rejects.toMatchObject({ code: 'invalid-input' });
  });

  test('tells apart folders that share a name, follows links, and skips what is no conversation', async () => {
    const world = await sceneHere(undefined, { files: { 'a-b/x': '', 'a/b/x': '' } });
    const dashed = store(world.path('a-b'), recorded('conversation'));
    const nested = store(world.path('a/b'), recorded('tools'));
    expect(dirname(dashed.path)).toBe(dirname(nested.path));
    for (const junk of ['', '\0\0{\n', '{"type":"mode"}\n']) store(world.path('a-b'), junk);
    mkdirSync(join(dirname(dashed.path), `${randomUUID()}.jsonl`));
    symlinkSync(world.path('a-b'), world.path('link'));

    expect(await listedIds(world.path('a/b'))).toEqual([nested.id]);
    expect((await listConversations({ cwd: `${world.path('link')}/` })).conversations).toMatchObject([
      { id: dashed.id, title: 'Our talk' },
    ]);
    expect(await listedIds()).toHaveLength(2);
  });
});

describe('the record of a session', () => {
  test('a conversation visited with /resume stays its own, and outlives the session', async () => {
    const { cwd } = (await sceneHere()).home;
    const [own, visited] = [store(cwd, recorded('subagent')), store(cwd, recorded('tools'))];
    new RecordKeeper(own.id).addTranscript(visited.path);
    expect(await findConversation(own.id)).toMatchObject({
      resumeId: visited.id,
      transcripts: [{ path: own.path }, { path: visited.path }],
    });
    new RecordKeeper(own.id).addTranscript(own.path);
    expect((await findConversation(own.id))?.resumeId).toBe(own.id);
    expect(await listedIds()).toHaveLength(2);

    await deleteConversation(own.id);
    expect(existsSync(own.path)).toBe(false);
    expect(await listedIds()).toEqual([visited.id]);
  });

  test('a broken one hides nothing, and one from a newer Tandem is left alone', async () => {
    const world = await sceneHere();
    const { id, path } = store(world.home.cwd, recorded('tools'));
    const record = join(world.home.home, `.tandem/sessions/${id}.json`);
    world.write(record, '{"version": 1, "cw');
    expect((await findConversation(id))?.transcripts).toEqual([{ path }]);
    expect(() => new RecordKeeper(id)).toThrow(/damaged/);

    world.write(record, '{"version": 3}');
    expect(() => new RecordKeeper(id).addTranscript(path)).toThrow(/newer Tandem/);
    expect(world.read(record)).toBe('{"version": 3}');
    expect(await listedIds()).toEqual([id]);
  });

  test('an id that is a path finds and deletes nothing', async () => {
    const { cwd } = (await sceneHere()).home;
    const { id, path } = store(cwd, recorded('tools'));
    expect(await findConversation(`./${id}`)).toBeUndefined();
    await deleteConversation(`./${id}`);
    expect(existsSync(path)).toBe(true);
  });
});
