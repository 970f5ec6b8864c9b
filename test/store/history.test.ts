import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { deleteConversation, findConversation, forkConversation, openElsewhere } from '../../src/store/history.ts';
import { listConversations } from '../../src/store/history-list.ts';
import { replaySession } from '../../src/store/replay.ts';
import { RecordKeeper } from '../../src/store/session-record.ts';
import { bareClaude, message, type Script, text } from '../support/index.ts';
import { outline } from '../support/recordings.ts';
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
  for await (const event of replaySession({ id: sessionId, cwd, transcripts })) events.push(event);
  return outline(events);
}

describe('on the real Claude Code', () => {
  test('a conversation is listed, is not resumed or deleted while open, and its fork goes on apart', async () => {
    // Claude Code cuts and hashes the name of so long a folder.
    const world = await sceneHere(echo, { folder: `${'deep ö/'.repeat(30)}end` });
    const { cwd } = world.home;
    const claude = await bareClaude(world);
    await turn(claude, 'the original');
    const id = String(claude.hooks()[0]?.session_id);

    expect((await listConversations({ cwd })).conversations).toMatchObject([
      {
        id,
        claudeId: id,
        cwd,
        configFolder: world.home.env.CLAUDE_CONFIG_DIR,
        title: 'the original',
        updatedAt: expect.stringMatching(/^\d{4}-.*Z$/),
      },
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
      if (hook.hook_event_name === 'SessionStart') new RecordKeeper(id).addTranscript(hook.transcript_path ?? '');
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
