import {
  appendFileSync,
  cpSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { composeMessage } from '../../src/claude/keyboard/prompt-text.ts';
import { TranscriptDecoder } from '../../src/claude/transcript/decode/decoder.ts';
import type { TranscriptEntry } from '../../src/claude/transcript/decode/entries.ts';
import { parseRecord } from '../../src/claude/transcript/file/records.ts';
import { TranscriptFollower } from '../../src/claude/transcript/follower.ts';
import { runs } from '../support/property-runs.ts';
import { FIXTURE_CWD, fixturePath, fixtureTranscript, jsonLines, outline, replayed } from '../support/recordings.ts';
import { until } from '../support/until.ts';

const root = mkdtempSync(join(tmpdir(), 'tandem-transcript-'));
afterAll(() => rmSync(root, { recursive: true }));

const newPath = () => join(mkdtempSync(join(root, 'run-')), 'transcript.jsonl');
const linesOf = (story: string) => readFileSync(fixtureTranscript(story), 'utf8').split(/(?<=\n)/);
const lineWith = (lines: string[], ...words: string[]) =>
  lines.findIndex((line) => line.startsWith('{"parentUuid"') && words.every((word) => line.includes(word)));

function follow(path: string, fromBytes = 0) {
  const entries: TranscriptEntry[] = [];
  const follower = new TranscriptFollower({
    path,
    cwd: FIXTURE_CWD,
    fromBytes,
    onEntry: (entry) => entries.push(entry),
  });
  onTestFinished(() => follower.close());
  /** Adds to the file, reads, and gives what is new. */
  const append = (content: string | Buffer) => {
    const before = entries.length;
    appendFileSync(path, content);
    follower.read();
    return entries.slice(before);
  };
  return { follower, entries, append };
}

const readWhole = (lines: string[]) => follow(newPath()).append(lines.join(''));

describe('following a transcript', () => {
  test('gives the same entries under any split of its bytes', () => {
    const lines = [...linesOf('tools'), ...linesOf('conversation')].map((line) => line.replaceAll('Heard', '聞いた😀'));
    const bytes = Buffer.from(lines.join(''));
    const whole = readWhole(lines);
    expect(outline(whole)).toContain('text: 聞いた😀 first');
    const inCharacter = fc.integer({ min: 0, max: 12 }).map((offset) => bytes.indexOf('聞いた😀 first') + offset);
    const atLineEnd = fc.nat(bytes.length - 1).chain((at) => fc.nat(1).map((past) => bytes.indexOf('\n', at) + past));

    const splits = fc.property(
      fc.array(fc.oneof(fc.nat(bytes.length), inCharacter, atLineEnd), { size: 'medium' }),
      (cuts) => {
        const { follower, entries, append } = follow(newPath());
        let from = 0;
        for (const to of [...cuts.sort((a, b) => a - b), bytes.length]) {
          append(bytes.subarray(from, to));
          expect(follower.tailOf()?.bytes).toBe(bytes.subarray(0, to).lastIndexOf('\n') + 1);
          from = to;
        }
        void follower.close();
        expect(entries).toEqual(whole);
      },
    );
    fc.assert(splits, { seed: 2, numRuns: runs(40) });
  });

  test('shows what a replay shows', async () => {
    expect(outline(readWhole(linesOf('tools')))).toEqual(outline(await replayed(fixtureTranscript('tools'))));
  });

  test('marks how each turn ended, and the title', () => {
    const markers = readWhole(linesOf('conversation')).filter(({ type }) =>
      /interrupted|api-error|command-over|title/.test(type),
    );
    expect(markers.slice(markers.findIndex(({ type }) => type === 'command-over'))).toEqual([
      { type: 'command-over' },
      { type: 'title', title: 'Our talk' },
      { type: 'command-over' },
      { type: 'interrupted' },
      { type: 'api-error', kind: 'other', message: expect.stringContaining('That is too much') },
    ]);
  });

  test('needs no prompting, also for a file whose folder is not there yet', async () => {
    const path = join(root, 'later', 'transcript.jsonl');
    const { entries } = follow(path);
    cpSync(fixtureTranscript('tools'), path);
    await until(() => outline(entries).includes('text: Done.'));
    appendFileSync(path, linesOf('conversation').join(''));
    await until(() => outline(entries).includes('user: fail'));
  });

  test.each([
    ['cut short', (path: string, kept: string) => truncateSync(path, Buffer.byteLength(kept))],
    ['cut in the middle of a line', (path: string, kept: string) => truncateSync(path, Buffer.byteLength(kept) - 50)],
    ['emptied', (path: string) => truncateSync(path)],
    ['deleted', (path: string) => rmSync(path)],
    [
      'replaced by a longer one',
      (path: string) => {
        writeFileSync(`${path}.new`, `{"type":"padding"}\n${readFileSync(path)}`);
        renameSync(`${path}.new`, path);
      },
    ],
  ])('repeats and loses nothing when the file is %s', (_, damage) => {
    const middle = lineWith(linesOf('tools'), '"name":"Glob"');
    const lines = linesOf('tools').map((line, index) =>
      line.replace(/"timestamp":"\d{4}/g, `"timestamp":"${index < middle ? 2000 : 2999}`),
    );
    for (const fromLine of [0, 20]) {
      const path = newPath();
      const past = lines.slice(0, fromLine).join('');
      writeFileSync(path, past);
      const { entries, append } = follow(path, Buffer.byteLength(past));
      append(lines.slice(fromLine, middle).join(''));
      damage(path, lines.slice(0, middle - 10).join(''));
      append(lines.slice(middle).join(''));
      const undamaged = newPath();
      writeFileSync(undamaged, past);
      expect(entries).toEqual(follow(undamaged, Buffer.byteLength(past)).append(lines.slice(fromLine).join('')));
      expect(outline(entries)).toContain('text: Done.');
    }
  });

  test('gives the whole task list after a restart', () => {
    const lines = linesOf('tools');
    const middle = lineWith(lines, '"name":"TaskUpdate"');
    const path = newPath();
    writeFileSync(path, lines.slice(0, middle).join(''));
    const news = follow(path, readFileSync(path).length).append(lines.slice(middle).join(''));
    expect(outline(news)[0]).toBe('tasks: Build completed, Ship pending');
  });
});

describe("a reply that overtakes a transcript's first prompt", () => {
  const lines = linesOf('conversation');
  const [prompt, reply, end] = [['"type":"user"'], ['"type":"assistant"'], ['turn_duration']].map((words) =>
    lineWith(lines, ...words),
  ) as [number, number, number];
  const told = (entries: TranscriptEntry[]) => entries.filter(({ type }) => type !== 'context-used');

  test('is put back in its place, live and in a replay', async () => {
    const [live, replay] = [told(readWhole(lines)), await replayed(fixtureTranscript('conversation'))];
    const overtaking = fc.asyncProperty(fc.integer({ min: prompt + 1, max: end }), async (first) => {
      const path = newPath();
      const { entries, append } = follow(path);
      append([...lines.slice(0, prompt), ...lines.slice(first, end + 1)].join(''));
      append([...lines.slice(prompt, first), ...lines.slice(end + 1)].join(''));
      expect(told(entries)).toEqual(live);
      expect(await replayed(path)).toEqual(replay);
    });
    await fc.assert(overtaking, { seed: 3, numRuns: runs(20), examples: [[reply], [reply + 1]] });
  });

  test('is shown all the same if the prompt never comes', async () => {
    const { entries, append } = follow(newPath());
    append(lines.slice(reply, end + 1).join(''));
    await until(() => outline(entries).includes('text: Heard first'));
  });
});

describe('a subagent', () => {
  const lines = linesOf('subagent');
  const agentId = String(jsonLines(fixturePath('subagent', 'hooks.jsonl')).find((hook) => hook.agent_id)?.agent_id);
  const withSubagent = () => {
    const path = newPath();
    cpSync(fixturePath('subagent', 'transcript'), path.replace('.jsonl', ''), { recursive: true });
    return path;
  };
  const calls = (entries: TranscriptEntry[]) => entries.flatMap((entry) => (entry.type === 'tool' ? entry.call : []));

  test('is never seen before the call that started it, which runs until the subagent ends', () => {
    const { follower, append } = follow(withSubagent());
    const [call, notification] = [
      lineWith(lines, '"name":"Agent"'),
      lines.findIndex((line) => line.includes('"enqueue"')),
    ];
    follower.subagents.follow(agentId);
    follower.subagents.follow(agentId);
    expect(follower.subagents.nameOf(agentId)).toBe('Look around');
    expect(calls(append(lines.slice(0, call).join('')))).toEqual([]);

    const [parent, ...children] = calls(append(lines[call] ?? ''));
    expect(children.map(({ status, parentId }) => [status, parentId])).toEqual([
      ['pending', parent?.id],
      ['completed', parent?.id],
    ]);
    const turn = append(lines.slice(call + 1, notification).join(''));
    expect(calls(turn)).toMatchObject([{ id: parent?.id, status: 'running' }]);
    expect(turn).toContainEqual({ type: 'turn-over', subagents: 1 });
    const end = append(lines.slice(notification).join(''));
    expect(calls(end)).toMatchObject([{ id: parent?.id, status: 'completed' }]);
    expect(end).toContainEqual({ type: 'task-reported', taskId: agentId });
  });

  test('of an earlier run does not repeat itself when it is woken', () => {
    const path = withSubagent();
    writeFileSync(path, lines.join(''));
    const { follower, append } = follow(path, readFileSync(path).length);
    follower.subagents.follow(agentId);
    expect(append('')).toEqual([]);

    const tools = linesOf('tools');
    appendFileSync(
      path.replace('.jsonl', `/subagents/agent-${agentId}.jsonl`),
      tools[lineWith(tools, '"name":"Glob"')] ?? '',
    );
    expect(calls(append(''))).toMatchObject([{ name: 'Glob', parentId: expect.any(String) }]);
  });
});

describe('a broken line costs that line only', () => {
  const lines = linesOf('conversation');
  const lost = lineWith(lines, '"text":"Both done."');
  const line = lines[lost] ?? '';

  test.each([
    ['half a record', `${line.slice(0, 200)}\n`],
    ['half a record and no newline', line.slice(0, 200)],
    ['bytes that are no text', '\0\0\uFFFD\n'],
    ['JSON that is no record', 'null\n[1]\n"x"\n\n'],
    ['a record of a type from the future', line.replace('"type":"assistant"', '"type":"hologram"')],
  ])('%s', async (_, broken) => {
    const path = newPath();
    const live = follow(path).append(lines.with(lost, broken).join(''));
    const without = (entries: TranscriptEntry[]) => outline(entries).filter((shown) => shown !== 'text: Both done.');
    expect(outline(live)).toEqual(without(readWhole(lines)));
    expect(outline(await replayed(path))).toEqual(without(await replayed(fixtureTranscript('conversation'))));
  });

  test('and a call whose result was on it still ends with its turn', () => {
    const shown = outline(readWhole(lines.with(lineWith(lines, '"tool_result"'), '{\n')));
    expect(shown[shown.indexOf('text: Both done.') + 1]).toBe('failed: echo worked | No result was recorded.');
  });
});

test.each([
  ["the last turn's end", { type: 'system', subtype: 'turn_duration' }],
  ["a subagent's prompt", { type: 'user', message: { content: 'Make a file' } }],
])('%s, written late, does not end a call that the mod has reported since', (_, late) => {
  const decoder = new TranscriptDecoder('/');
  const content = [{ type: 'tool_use', id: 'next', name: 'Bash', input: { command: 'touch made' } }];
  expect(decoder.decode({ type: 'assistant', uuid: 'row', message: { content } })).toMatchObject([{ type: 'tool' }]);
  expect(decoder.decode(late).map(({ type }) => type)).not.toContain('tool');
});

describe("the user's words", () => {
  const said = (content: unknown, more = {}) =>
    new TranscriptDecoder(FIXTURE_CWD).decode({ type: 'user', message: { content }, ...more });
  const typed = { promptSource: 'typed', origin: { kind: 'human' } };
  const text = (words: string) => ({ type: 'text', text: words });

  test.each([
    ['a reminder', '<system-reminder>Be brief</system-reminder>', {}],
    ['a tag from the future', '<brand-new-notice id="1">x</brand-new-notice>', {}],
    ['a notification', '<task-notification>\n<task-id>b1</task-id>\n</task-notification>', {}],
    ['an interruption', [text('[Request interrupted by user for tool use]')], {}],
    ["a hook's feedback", 'Stop hook feedback: go on', { isMeta: true }],
    ["another agent's message", 'Do this', { origin: { kind: 'peer' } }],
    ['a scheduled prompt', 'Check again', { promptSource: 'system' }],
  ])('are not %s', (_, content, more) => {
    expect(said(content, more).map(({ type }) => type)).not.toContain('user');
  });

  test.each([
    ['[Request interrupted by user]', typed, '[Request interrupted by user]'],
    ['Why <system-reminder>x</system-reminder>?', typed, 'Why <system-reminder>x</system-reminder>?'],
    ['<div>mine</div>', {}, '<div>mine</div>'],
    [[text('<ide_opened_file>a.ts</ide_opened_file>'), text('Fix it')], {}, 'Fix it'],
    ['\n\n<pasted_content id="2a19">\na\nb\n</pasted_content id="2a19">\n', typed, 'a\nb'],
  ])('are kept in %j', (content, more, words) => {
    expect(said(content, more)).toEqual([{ type: 'user', text: words }]);
  });

  test("name an editor's attachment, and leave the user's own mentions alone", () => {
    const { text: sent } = composeMessage(
      {
        id: 'a',
        prompt: [
          { type: 'text', text: 'Compare @/home/me/attachments/a.pdf with' },
          { type: 'attachment', uri: 'file:///notes.ts', content: 'x', encoding: 'utf8' },
        ],
      },
      root,
      '1.',
    );
    expect(outline(said(sent.trim(), typed))).toEqual(['user: Compare @/home/me/attachments/a.pdf with [notes.ts]']);
  });

  test('come with their images in place of the placeholders', () => {
    const image = { type: 'image', source: { media_type: 'image/png', data: 'AAAA' } };
    expect(said([text('[Image #1] Look'), image], typed)).toEqual([
      { type: 'user', text: 'Look', images: [{ mimeType: 'image/png', data: 'AAAA' }] },
    ]);
  });
});

describe('an oversized line', () => {
  const parsed = (record: object) => parseRecord(Buffer.from(JSON.stringify(record)));

  test.each(['\\', '"', '\u0001', '😀', 'é\n'])(
    'of %j keeps its beginning and all other fields, wherever the cut falls',
    (unit) => {
      for (const lead of ['', 'a', 'ab', 'abc']) {
        const long = lead + unit.repeat(5_000_000 / Buffer.byteLength(JSON.stringify(unit).slice(1, -1)) + 1);
        const { text, ...rest } = parsed({ before: 'a\\', text: long, after: '"z' }) ?? {};
        const [kept = '', remark] = String(text).split('\n… ');
        expect([long.startsWith(kept), kept.length > 100_000, remark]).toEqual([
          true,
          true,
          'The rest is too long to show.',
        ]);
        expect(rest).toEqual({ before: 'a\\', after: '"z' });
      }
    },
  );

  test('keeps an image whole or not at all', () => {
    const lengths = [6e6, 9e6].map((length) => String(parsed({ data: 'A'.repeat(length) })?.data).length);
    expect(lengths).toEqual([6e6, 0]);
  });
});

test('the decoder gives well-formed entries whatever is put into a record', () => {
  const records = ['tools', 'conversation', 'subagent-auto']
    .flatMap((story) => jsonLines(fixtureTranscript(story)))
    .filter((record) => outline(new TranscriptDecoder('/').decode(record)).length > 0 || record.message);
  const pathsIn = (value: unknown): string[][] =>
    value && typeof value === 'object'
      ? Object.entries(value).flatMap(([key, inner]) => [[key], ...pathsIn(inner).map((path) => [key, ...path])])
      : [];
  const withValue = (value: unknown, [key, ...path]: string[], junk: unknown): unknown => {
    if (key === undefined) return junk;
    const copy = Object.assign(Array.isArray(value) ? [] : {}, value) as Record<string, unknown>;
    return Object.assign(copy, { [key]: withValue(copy[key], path, junk) });
  };
  const paths = records.map((record) => pathsIn(record).filter((path) => !path.includes('usage')));
  const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(undefined, { toString: 1 }, '__proto__', '\0'));
  const damage = fc.array(fc.tuple(fc.nat(records.length - 1), fc.nat(), junk), { minLength: 50, maxLength: 150 });

  const survives = fc.property(damage, (changes) => {
    const damaged = [...records];
    for (const [index, pick, value] of changes) {
      const choices = paths[index] ?? [];
      damaged[index] = withValue(damaged[index], choices[pick % choices.length] ?? [], value) as Record<
        string,
        unknown
      >;
    }
    const decoder = new TranscriptDecoder(FIXTURE_CWD);
    const entries = [...damaged.flatMap((record) => decoder.decode(record)), ...decoder.end()];
    expect(entries.filter((entry) => !isWellFormed(entry))).toEqual([]);
    const lastStates = new Map(
      entries.flatMap((entry) => (entry.type === 'tool' ? [[entry.call.id, entry.call.status]] : [])),
    );
    expect([...lastStates.values()].filter((status) => status === 'pending' || status === 'running')).toEqual([]);
  });
  fc.assert(survives, { seed: 4, numRuns: runs(300) });
});

function isWellFormed(entry: TranscriptEntry) {
  if (entry.type === 'tasks') return entry.tasks.every(({ title }) => typeof title === 'string');
  if (entry.type !== 'tool') return !('text' in entry) || typeof entry.text === 'string';
  const { title, locations, details, result } = entry.call;
  return (
    /^.+$/.test(title) &&
    locations.every(({ path, line = 1 }) => isAbsolute(path) && Number.isInteger(line) && line >= 1) &&
    [...details, ...result].flatMap(Object.entries).every(isWellFormedField)
  );
}

function isWellFormedField([name, value]: [string, unknown]) {
  if (name !== 'start') return value === null || typeof value === 'string';
  return Object.values(value ?? {}).every((line) => Number.isInteger(line) && line >= 0);
}
