import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { InferredSource } from '../../src/claude/inferred/inferred-source.ts';
import type { ClaudeEvent } from '../../src/claude/stream/events.ts';
import { Output } from '../../src/claude/stream/output.ts';
import { Work } from '../../src/claude/stream/work.ts';
import { RECORD_DUE_MS } from '../../src/claude/timing.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function inferring() {
  const events: ClaudeEvent[] = [];
  const emit = (event: ClaudeEvent) => void events.push(event);
  const work = new Work();
  const source = new InferredSource({
    output: new Output(emit, () => '/'),
    work,
    emit,
    isMoreComing: () => true,
    mayBlockPrompts: () => false,
  });
  return { source, work, events };
}

test("the reply to a queued message is not shown ahead of that message's record", () => {
  const { source, events } = inferring();
  source.noteHook({ type: 'stopped' });
  source.noteHook({ type: 'call-announced', id: 'call', attempt: { name: 'Bash', input: {} } });
  source.noteHook({ type: 'streamed', messageId: 'reply', index: 0, text: 'I will run it.', isLast: true });
  const textBefore = source.awaitText('permission');
  vi.advanceTimersByTime(RECORD_DUE_MS);
  expect(textBefore(['call'])).toBe('awaited');
  expect(events).toEqual([]);

  source.notePromptRecorded(false);
  expect(textBefore(['call'])).toBe('whole');
  expect(events).toEqual([{ type: 'text', messageId: 'reply', text: 'I will run it.' }]);
});

test("an API error whose record comes after the next prompt is told once, and is not that prompt's outcome", () => {
  const { source, work, events } = inferring();
  const failure = { kind: 'other', message: 'API Error: Connection lost.' };
  source.noteHook({ type: 'prompted', prompt: 'First', isOwn: false });
  source.notePromptRecorded(false);
  source.noteHook({ type: 'failed', ...failure });
  source.noteHook({ type: 'prompted', prompt: 'Second', isOwn: false });
  source.noteMarker({ type: 'api-error', ...failure });
  expect(work.state).toEqual({ phase: 'submitted' });
  expect(events.filter(({ type }) => type === 'notice')).toMatchObject([{ text: failure.message }]);
});
