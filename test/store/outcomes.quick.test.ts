import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { keepOutcomes } from '../../src/host/server/keep-outcomes.ts';
import { statePath, writePrivateFile } from '../../src/lib/files.ts';
import type { SessionEvent } from '../../src/model/events.ts';
import type { MessageState } from '../../src/model/messages.ts';
import { describeCardOutcome, warningOf } from '../../src/model/outcomes.ts';
import { EventLog } from '../../src/session/state/event-log.ts';
import { type Past, replaySession } from '../../src/store/replay.ts';
import { permissionCard } from '../support/sample-cards.ts';
import { temporaryFolder } from '../support/temporary-folder.ts';

beforeEach(() => {
  vi.stubEnv('TANDEM_HOME', temporaryFolder());
  vi.useFakeTimers({ toFake: ['Date'] });
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

const CANCELLED = { state: 'returned', setback: { type: 'cancelled' } } as const;
const failure = (message: string): SessionEvent => ({
  type: 'turn-end',
  outcome: { error: { code: 'claude-failed', message } },
  messageIds: [],
});
const state = (text: string, now: MessageState): SessionEvent => ({
  type: 'message',
  message: { id: text, text, ...now },
});

/** A transcript and a host's event log, written a second at a time. */
function story() {
  const path = join(temporaryFolder(), 'transcript.jsonl');
  let eventLog = new EventLog();
  let logged: SessionEvent[] = [];
  let records = 0;
  const record = (type: string, content: unknown, more: object = {}) => {
    vi.advanceTimersByTime(1000);
    const parentUuid = records === 0 ? null : `${records}`;
    const line = { parentUuid, uuid: `${++records}`, type, timestamp: new Date(), message: { content }, ...more };
    appendFileSync(path, `${JSON.stringify(line)}\n`);
    return line.uuid;
  };
  const shown = async (past: Partial<Past> = {}) => {
    const lines = [];
    for await (const event of replaySession({ id: 's', cwd: '/', transcripts: [{ path }], ...past })) {
      if (event.type === 'card-closed') lines.push(describeCardOutcome(event.outcome));
      else if (event.type === 'message') lines.push(warningOf(event.message) ?? `returned ${event.message.id}`);
      else if (event.type === 'tool') lines.push(event.call.status);
      else if ('text' in event) lines.push(`${event.type}: ${event.text}`);
    }
    return lines;
  };
  return {
    record,
    shown,
    call: (id: string) => record('assistant', [{ type: 'tool_use', id, name: 'Bash', input: { command: 'ls' } }]),
    startHost() {
      [eventLog, logged] = [new EventLog(), []];
      keepOutcomes('s', eventLog);
    },
    happen(...events: SessionEvent[]) {
      for (const event of events) {
        vi.advanceTimersByTime(1000);
        logged.push(event);
        eventLog.add(event);
      }
    },
    /** Gives what a viewer is shown that joins later, while this is still the mark. */
    mark(running: string[] = []) {
      const [{ size: bytes }, { id: feedId, next }] = [statSync(path), eventLog];
      async function* events() {
        yield* logged.slice(next);
      }
      const live = () => ({ feedId, next, running, time: Date.now(), messages: [], events: events() });
      return () => shown({ transcripts: [{ path, bytes }], live: live() });
    },
  };
}

test('each outcome is at its place once, whether the session has ended or where its mark is', async () => {
  const { record, call, happen, mark, shown, startHost } = story();
  const card = permissionCard({});
  startHost();
  happen({ type: 'card', card: { kind: 'dialog', id: 'trust', title: '', text: '', explanation: '', options: [] } });
  happen({ type: 'card-closed', cardId: 'trust', outcome: { type: 'chose', label: 'Trust' } });
  record('user', 'again');
  record('assistant', 'Overloaded', { isApiErrorMessage: true });
  const beforeError = mark();
  happen(failure('Overloaded'));

  record('user', 'again');
  call(card.call.id);
  happen({ type: 'user', text: 'again' }, { type: 'tool', call: { ...card.call, status: 'pending' } });
  happen({ type: 'card', card }, { type: 'card-closed', cardId: card.id, outcome: { type: 'allowed' } });
  happen({ type: 'notice', level: 'warning', text: 'Claude did not get it.', lostReplyTo: card.id });
  record('user', [{ type: 'tool_result', tool_use_id: card.call.id, content: '' }]);
  happen({ type: 'tool', call: { ...card.call, status: 'completed' } });
  happen(
    { type: 'text', text: 'Half a', messageId: 'half' },
    { type: 'cut-off', text: 'Half a', messageId: 'half', at: Date.now() },
  );
  happen(state('late', { ...CANCELLED, state: 'unknown' }), state('dropped', CANCELLED));
  const inLastTurn = mark();
  happen(state('late', { state: 'taken' }), failure('Claude Code was killed.'));

  const expected = [
    'Chose "Trust".',
    'user: again',
    'notice: Overloaded',
    'user: again',
    'pending',
    'Allowed.',
    'notice: Claude did not get it.',
    'completed',
    'text: Half a',
    'The message was not sent. Stopped before Claude took it up.\nIt read: dropped',
    'notice: Claude Code was killed.',
  ];
  for (const view of [shown, beforeError, inLastTurn, mark()]) expect(await view()).toEqual(expected);
});

test('what was rewound takes its outcomes along, and a prompt that was taken back is shown as lost only', async () => {
  const { record, happen, shown, startHost } = story();
  startHost();
  record('user', 'one');
  const kept = record('assistant', 'Heard.');
  record('user', 'two');
  happen(state('dropped', CANCELLED), failure('Claude Code was killed.'));
  record('user', 'three', { parentUuid: kept });
  happen(state('three', CANCELLED));
  expect(await shown()).toEqual([
    'user: one',
    'text: Heard.',
    expect.stringMatching(/not sent.*dropped/s),
    expect.stringMatching(/not sent.*three/s),
  ]);
});

test('a call that still ran at the mark is not shown as lost', async () => {
  const { call, mark } = story();
  call('runs');
  expect([await mark(['runs'])(), await mark()()]).toEqual([['pending'], ['pending', 'failed']]);
});

test('files of format 1 open whole, beside what is stored later', async () => {
  const { record, call, happen, shown, startHost } = story();
  const outcomes = [
    { place: ' tMnhQGHC_UU7NnAO', event: { type: 'card-closed', cardId: 'trust', outcome: 'Chose "Trust".' } },
    { place: 'one', event: { type: 'card-closed', cardId: 'one', outcome: 'Chose "Yes".' } },
    { place: 'one', event: { type: 'notice', level: 'warning', text: 'It was lost.', lostReplyTo: 'one' } },
    { place: 'one tMnhQGHC_UU7NnAO', event: { type: 'card-closed', cardId: 'limit', outcome: 'Waits.' } },
    { place: '', event: { type: 'message-returned', messageId: 'm', reason: 'Stopped before Claude took it up.' } },
  ];
  writePrivateFile(statePath('outcomes', 's.json'), JSON.stringify({ version: 1, outcomes }));
  record('user', 'again');
  call('one');
  record('user', 'again');
  startHost();
  happen(state('new', CANCELLED));
  vi.advanceTimersByTime(1000);
  expect(await shown()).toEqual([
    'returned m',
    'user: again',
    'notice: Chose "Trust".',
    'pending',
    'notice: Chose "Yes".',
    'notice: It was lost.',
    'failed',
    'user: again',
    'notice: Waits.',
    expect.stringMatching(/not sent.*new/s),
  ]);
});
