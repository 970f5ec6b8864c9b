import { withInput } from '../claude/tools/tools.ts';
import { replayTranscript } from '../claude/transcript/replay.ts';
import type { SessionEvent } from '../model/events.ts';
import { isLost, type Message } from '../model/messages.ts';
import type { ToolCall } from '../model/tools.ts';
import { messagePlaces } from './format-1.ts';
import { type TranscriptSpan, withoutBranched } from './history.ts';
import { type Outcome, outcomesOfLeftWork, readOutcomes } from './outcomes.ts';
import { peekRecord } from './session-record.ts';

export interface Past {
  id: string;
  cwd: string;
  transcripts: TranscriptSpan[];
  /** For a live session, whose transcripts are given up to a mark. */
  live?: {
    feedId: string;
    /** The number of the first event after the mark. */
    next: number;
    /** The calls that still ran at the mark. */
    running: string[];
    /** When the mark was set. */
    time: number;
    /** The recent messages, as they stand now. */
    messages: Message[];
    /** All since the mark. */
    events: AsyncIterable<SessionEvent>;
  };
}

/** A session so far, as every viewer is to show it: the conversation, the cards' outcomes and the lost messages. */
export async function* replaySession(past: Past): AsyncGenerator<SessionEvent> {
  const { id, live } = past;
  const outcomes = [...readOutcomes(id), ...(live ? [] : outcomesOfLeftWork(peekRecord(id)))];
  const messages = outcomes.flatMap(({ event }) => (event.type === 'message' ? event.message : []));
  const states = new Map([...messages, ...(live?.messages ?? [])].map(({ id, state }) => [id, state]));
  const holds = (event: SessionEvent): boolean =>
    event.type === 'message'
      ? isLost(event.message) && (states.get(event.message.id) ?? event.message.state) === event.message.state
      : event.type !== 'user' || states.get(event.messageId ?? '') !== 'returned';
  const isInLog = ({ source }: Outcome): boolean =>
    live !== undefined && source?.feedId === live.feedId && source.number >= live.next;

  let held: SessionEvent | undefined;
  const stored = outcomes.filter((outcome) => !isInLog(outcome));
  for (const part of [recorded(past, stored), ...(live ? [logged(live.events)] : [])]) {
    for await (const event of part) {
      if (!holds(event)) continue;
      const told = held ? (retold(held, event) ?? [held, event]) : [event];
      held = told.pop();
      for (const earlier of told) yield asShown(earlier);
    }
  }
  if (held) yield asShown(held);
}

/** The transcripts, with each outcome at its place or its time. */
async function* recorded({ transcripts, cwd, live }: Past, outcomes: Outcome[]): AsyncGenerator<SessionEvent> {
  const placed = new Map<string, SessionEvent[]>();
  const inputs = new Map<string, ToolCall['input']>();
  for (const { place, event } of outcomes) {
    if (event.type === 'input-changed') inputs.set(event.callId, event.input);
    else if (place) placed.set(place, [...(placed.get(place) ?? []), event]);
  }
  const timed = outcomes.filter(({ place }) => !place).sort((a, b) => a.at - b.at);
  let isForgotten = false;
  let lastCallId = '';

  for (const { path, bytes } of withoutBranched(transcripts)) {
    for await (const event of replayTranscript(path, { cwd, bytes, running: live?.running, time: live?.time })) {
      if (event.type === 'moment') {
        while ((timed[0]?.at ?? event.time) < event.time) {
          const due = timed.shift()?.event;
          // A rewind takes along all that came of its turns, but a lost message was never part of them.
          if (due && (!isForgotten || due.type === 'message')) yield due;
        }
        isForgotten = event.isForgotten;
        continue;
      }
      const input = event.type === 'tool' && inputs.get(event.call.id);
      yield input ? { ...event, call: withInput(event.call, input, cwd) } : event;
      if (placed.size === 0) continue;
      if (event.type === 'tool' && !event.call.parentId) lastCallId = event.call.id;
      const places = event.type === 'user' ? messagePlaces(event.text, lastCallId) : [];
      for (const place of event.type === 'tool' ? [event.call.id] : places) {
        yield* placed.get(place) ?? [];
        placed.delete(place);
      }
    }
  }
  for (const { event } of timed) yield event;
}

/** A live session's events, less those that only tell how things stood. */
async function* logged(events: AsyncIterable<SessionEvent>): AsyncGenerator<SessionEvent> {
  const written = new Set<string>();
  for await (const event of events) {
    if (event.type === 'text') written.add(event.messageId);
    if (event.type === 'cut-off' && written.has(event.messageId)) continue;
    if (event.type === 'turn-end' && !('error' in event.outcome)) continue;
    if (!['card', 'card-text', 'status', 'commands', 'rewound'].includes(event.type)) yield event;
  }
}

/** What the user saw, where two events in a row are recorded otherwise. */
function retold(first: SessionEvent, second: SessionEvent): SessionEvent[] | undefined {
  // A compaction is written before the command that asked for it.
  if (first.type === 'compaction' && second.type === 'user' && /^\/compact( |$)/.test(second.text))
    return [second, first];
  // The transcript has the API's errors itself.
  if (first.type === 'notice' && first.level === 'error' && second.type === 'turn-end') return [first];
  // A prompt that an early cancel took back stays the transcript's last, until another takes its place.
  if (first.type === 'user' && !first.messageId && second.type === 'message') {
    const { state, text } = second.message;
    if (state === 'returned' && text.replaceAll('[image]', '').trim() === first.text.trim()) return [second];
  }
  return undefined;
}

function asShown(event: SessionEvent): SessionEvent {
  if (event.type === 'cut-off') return { type: 'text', text: event.text, messageId: event.messageId };
  if (event.type !== 'turn-end' || !('error' in event.outcome)) return event;
  return { type: 'notice', level: 'error', text: event.outcome.error.message };
}
