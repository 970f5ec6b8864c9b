import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { projectFolder } from '../../src/claude/transcript/file/locations.ts';
import {
  deleteConversation,
  findConversation,
  forkConversation,
  openElsewhere,
  replayHistory,
} from '../../src/store/history.ts';
import { listConversations } from '../../src/store/history-list.ts';
import { recordTranscript } from '../../src/store/session-records.ts';
import { bareClaude, message, type Script, text } from '../support/index.ts';
import { FIXTURE_CWD, fixtureTranscript, outline } from '../support/recordings.ts';
import { sceneHere } from '../support/scene-here.ts';
import { turn, written } from '../support/stories.ts';

async function holderOf(id: string) {
  const conversation = await findConversation(id);
  return conversation && openElsewhere(conversation);
}

const echo: Script = ({ prompt }) => [text(`Heard ${prompt.split('\n').at(-1)}`)];
const listedIds = async (cwd?: string) => (await listConversations({ cwd })).conversations.map(({ id }) => id);

async function shown(sessionId: string) {
  const { transcripts = [], cwd = '' } = (await findConversation(sessionId)) ?? {};
  const events = [];
  for await (const event of replayHistory(transcripts, cwd)) events.push(event);
  return outline(events);
}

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

describe('on the real Claude Code', () => {
  test('a conversation is listed, is not resumed or deleted while open, and its fork goes on apart', async () => {
    // Claude Code cuts and hashes the name of so long a folder.
    const world = await sceneHere(echo, { folder: `${'deep ö/'.repeat(30)}end` });
    const { cwd } = world.home;
    const claude = await bareClaude(world);
    await turn(claude, 'the original');
    const id = String(claude.hooks()[0]?.session_id);

    expect((await listConversations({ cwd })).conversations).toEqual([
      { id, claudeId: id, cwd, title: 'the original', updatedAt: expect.stringMatching(/^\d{4}-.*Z$/) },
    ]);
    expect(await holderOf(id)).toBe(claude.pid);
    await expect(deleteConversation(id)).rejects.toThrow(`pid ${claude.pid}`);

    const forkId = await forkConversation(id, cwd);
    expect(await holderOf(forkId)).toBeUndefined();
    const fork = await bareClaude(world, { args: ['--resume', forkId] });
    await fork.shows('Heard the original');
    await fork.say('the fork');
    await written(fork, '"turn_duration"', 2);
    expect(JSON.stringify(world.model.requests.at(-1)?.body.messages)).toContain('Heard the original');
    const before = ['user: the original', 'text: Heard the original'];
    expect(await shown(id)).toEqual(before);

    // A killed Claude leaves its status file behind.
    claude.kill('SIGKILL');
    await claude.exited;
    expect(await holderOf(id)).toBeUndefined();
    await deleteConversation(id);
    await deleteConversation(id);
    expect(await listedIds()).toEqual([forkId]);
    expect(await shown(forkId)).toEqual([...before, 'user: the fork', 'text: Heard the fork']);
  });

  test('a session keeps its id and its past across /clear, and resumes with nothing remembered', async () => {
    const world = await sceneHere(echo);
    const id = randomUUID();
    const onHook = (hook: { hook_event_name: string; transcript_path?: string }) => {
      if (hook.hook_event_name === 'SessionStart') recordTranscript(id, world.home.cwd, hook.transcript_path ?? '');
    };
    const claude = await bareClaude(world, { args: ['--session-id', id], onHook });
    await claude.hook('SessionStart');
    expect(await findConversation(id)).toBeUndefined();
    expect(await listedIds()).toEqual([]);

    await turn(claude, 'forget me');
    await claude.say('/clear');
    await written(claude, '<command-name>/clear');
    claude.kill();
    await claude.exited;
    const { resumeId = '', title } = (await findConversation(id)) ?? {};
    expect(title).toBe('forget me');

    const resumed = await bareClaude(world, { args: ['--resume', resumeId], onHook });
    await turn(resumed, 'a new topic');
    expect(JSON.stringify(world.model.requests.at(-1)?.body.messages)).not.toContain('forget me');
    expect(await shown(id)).toEqual([
      ...['user: forget me', 'text: Heard forget me'],
      ...['user: /clear', 'user: a new topic', 'text: Heard a new topic'],
    ]);
    expect((await listConversations()).conversations).toMatchObject([{ id, title: 'a new topic' }]);
  });

  test('a conversation replays whole across an automatic compaction and a restart', async () => {
    const world = await sceneHere((request) => {
      if (request.prompt.includes('Do NOT call any tools')) return [text('<summary>In short.</summary>')];
      return request.prompt === 'two'
        ? message([text('Heard two')], { usage: { input_tokens: 990_000 } })
        : echo(request);
    });
    const claude = await bareClaude(world);
    for (const words of ['one', 'two', 'three']) await turn(claude, words);
    claude.kill();
    await claude.exited;
    const id = String(claude.hooks()[0]?.session_id);
    const resumed = await bareClaude(world, { args: ['--resume', id] });
    await resumed.say('four');
    await written(resumed, '"turn_duration"', 4);

    const lines = await shown(id);
    expect(lines).toContain('compaction: In short.');
    expect(lines.filter((line) => /^(user|text)/.test(line))).toEqual(
      ['one', 'two', 'three', 'four'].flatMap((words) => [`user: ${words}`, `text: Heard ${words}`]),
    );
  });
});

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
    recordTranscript(own.id, cwd, visited.path);
    expect(await findConversation(own.id)).toMatchObject({
      resumeId: visited.id,
      transcripts: [{ path: own.path }, { path: visited.path }],
    });
    recordTranscript(own.id, cwd, own.path);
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

    world.write(record, '{"version": 2}');
    expect(() => recordTranscript(id, world.home.cwd, path)).toThrow(/newer Tandem/);
    expect(world.read(record)).toBe('{"version": 2}');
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
