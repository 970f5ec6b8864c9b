import { describe, expect, test } from 'vitest';
import { OwnPrompts } from '../../src/claude/hooks/events.ts';
import { TranscriptDecoder } from '../../src/claude/transcript/decode/decoder.ts';
import { outline } from '../support/recordings.ts';

const CONTINUE =
  'Your claude.ai usage limit has reset. Continue the task you were working on when the limit was reached.';
const SYSTEM = { isMeta: true, promptSource: 'system' };
const message = (content: string, marks: object = {}) => ({ type: 'user', message: { content }, ...marks });
const notification = (fields: string) => `<task-notification>\n<task-id>t1</task-id>\n${fields}\n</task-notification>`;

function decoded(...records: Record<string, unknown>[]) {
  const decoder = new TranscriptDecoder('/');
  return records.flatMap((record) => decoder.decode(record));
}

describe('the cause of a turn is shown once', () => {
  test.each([
    [
      'The usage limit has reset, and Claude goes on.',
      { type: 'system', subtype: 'informational', content: 'Usage limit reset · Continuing automatically' },
      message(CONTINUE, { ...SYSTEM, origin: { kind: 'auto-continuation' }, turnOrigin: 'auto_continuation' }),
    ],
    [
      'Monitor event: "Errors":\n<status>failed</status>',
      message(notification('<summary>Monitor event: "Errors"</summary>\n<event><status>failed</status></event>')),
    ],
    [
      'Agent "Look" finished:\nA report that no call waits for',
      message(
        notification(
          '<status>completed</status>\n<summary>Agent "Look" finished</summary>\n<result>A report that no call waits for</result>',
        ),
      ),
    ],
    [
      'Message from another session (beta):\n<task-notification>',
      message('<task-notification>', {
        ...SYSTEM,
        origin: { kind: 'peer', name: 'beta', body: '<task-notification>' },
      }),
    ],
    [
      'Message through chat:\nHello',
      message('<channel source="chat">\nHello\n</channel>', { ...SYSTEM, origin: { kind: 'channel', server: 'chat' } }),
    ],
    ['Claude Code began this turn:\nGo on', message('Go on', { ...SYSTEM, turnOrigin: 'from_the_future' })],
  ])('as %j', (cause, ...records) => {
    const entries = decoded(...records);
    expect(outline(entries)).toEqual([`notice: ${cause}`]);
    expect(entries.at(-1)).toEqual({ type: 'self-started' });
  });

  test("and a teammate's markup that the user typed stays the user's", () => {
    const typed = '<teammate-message teammate_id="x">\nHi\n</teammate-message>';
    expect(decoded(message(typed, { promptSource: 'typed' }))).toEqual([{ type: 'user', text: typed }]);
  });
});

test.each([
  [notification(''), undefined, true],
  ['<cross-session-message from="uds:/a.sock">\nHi\n</cross-session-message>', undefined, true],
  [CONTINUE, undefined, true],
  ['Check the build', undefined, true],
  ['A long one, of which the hook has a part', undefined, true],
  ['Anything', 'schedule_wakeup', true],
  ['Check the build', 'user', false],
  ['Check the build again', undefined, false],
  ['What is a <task-notification>?', undefined, false],
])('the prompt %j from the source %s is self-started: %s', (prompt, source, expected) => {
  const prompts = new OwnPrompts();
  const session_crons = [{ prompt: 'Check the build' }, { prompt: 'A long one… [+30 chars]' }];
  prompts.noteSchedules({ session_crons });
  expect(prompts.isSelfStarted({ prompt, source })).toBe(expected);
});

test('a thought that Claude Code writes again at a cancel is not shown again', () => {
  const thought = (model: string) => ({
    type: 'assistant',
    message: { model, content: [{ type: 'thinking', thinking: 'Herons' }] },
  });
  expect(outline(decoded(thought('claude-opus'), thought('<synthetic>')))).toEqual(['thought: Herons']);
});

test("a server tool's call has a row between the texts around it", () => {
  const content = [
    { type: 'text', text: 'Before' },
    { type: 'server_tool_use', id: 's1', name: 'advisor', input: {} },
    { type: 'advisor_tool_result', tool_use_id: 's1', content: { type: 'advisor_result', text: 'Use a queue' } },
    { type: 'text', text: 'After' },
  ];
  const lines = outline(decoded({ type: 'assistant', message: { content } }));
  expect(lines).toEqual(['text: Before', 'completed: advisor | Use a queue', 'text: After']);
});
