import { once } from 'node:events';
import { observeSession } from '../../host/client/open.ts';
import type { EventHandler, Viewer } from '../../host/client/viewer.ts';
import { hasCode, TandemError } from '../../lib/errors.ts';
import { printable } from '../../lib/text.ts';
import type { SessionEvent } from '../../model/events.ts';
import { problemOf, problemOfTurn, warningOf } from '../../model/outcomes.ts';
import type { SessionStatus } from '../../model/session.ts';
import { findConversation, openElsewhere } from '../../store/history.ts';
import { lastTurnOf } from '../../store/outcomes.ts';
import { replaySession } from '../../store/replay.ts';
import { peekRecord } from '../../store/session-record.ts';
import { howToAnswer } from '../cards/card-entry.ts';
import { cardText, lines } from '../cards/card-text.ts';
import { ConversationPrinter } from '../chat/conversation-printer.ts';
import { jsonLine } from '../chat/json-events.ts';
import { findSession } from '../sessions/find-session.ts';
import { sayIgnored } from '../sessions/open-target.ts';
import { untilInterrupted } from '../tty/exit.ts';
import { painterFor } from '../tty/style.ts';

export interface LogFlags {
  follow?: boolean;
  tail?: number;
  json?: boolean;
}

/** A long conversation has a million events, and a write for each would cost more than decoding them. */
const BATCH_LENGTH = 64 * 1024;

type Place = Pick<SessionStatus, 'id' | 'cwd'>;

/** `tandem log`. Gives the exit code. */
export async function log(operand: string | undefined, flags: LogFlags): Promise<number> {
  const id = await findSession(operand, 'any');
  return untilInterrupted(async (lifetime) => {
    const viewer = await observeSession(id).catch((error: unknown) => {
      // The transcript serves for these, though without what is still to come.
      if (hasCode(error, 'not-found', 'host-closing')) return;
      throw error;
    });
    lifetime.onEnd(() => viewer?.leave());
    await (viewer ? logLive(viewer, flags) : logStored(id, flags));
    return 0;
  });
}

async function logLive(viewer: Viewer, flags: LogFlags): Promise<void> {
  const output = new LogOutput(viewer.status, flags);
  await output.printPast((handle) => viewer.replay(handle));
  if (flags.follow) await viewer.follow((event) => output.print(event));
  else for (const card of viewer.cardsAtJoin) await output.print({ type: 'card', card });
  output.end();
  if (flags.follow)
    console.error(printable(problemOfTurn(lastTurnOf(peekRecord(viewer.status.id))) ?? 'The session has ended.'));
}

async function logStored(id: string, flags: LogFlags): Promise<void> {
  const conversation = await findConversation(id);
  const record = peekRecord(id);
  if (!conversation && !lastTurnOf(record))
    throw new TandemError(
      'not-found',
      `Session ${id} has no conversation. It had none yet, or its transcript has gone.`,
    );
  const { transcripts = [], workingFolder: cwd = record.cwd ?? '/' } = conversation ?? {};
  const output = new LogOutput({ id, cwd }, flags);
  await output.printPast(async (handle) => {
    for await (const event of replaySession({ id, cwd, transcripts })) await handle(event);
  });
  output.end();
  if (flags.follow)
    sayIgnored(
      ['--follow'],
      `the session ${conversation && openElsewhere(conversation) ? 'is open outside Tandem' : 'has ended'}`,
    );
}

/** Writes events to stdout no faster than they are read there, so that a long conversation does not pile up. */
class LogOutput {
  readonly #session: Place;
  readonly #flags: LogFlags;
  #unwritten = '';
  readonly #write = (text: string): void => {
    if (this.#unwritten === '') setImmediate(() => this.#flush());
    this.#unwritten += text;
  };
  readonly #printer = new ConversationPrinter({
    reply: this.#write,
    aside: this.#write,
    paint: painterFor(process.stdout),
  });

  constructor(session: Place, flags: LogFlags) {
    this.#session = session;
    this.#flags = flags;
  }

  async printPast(replay: (handle: EventHandler) => Promise<void>): Promise<void> {
    const { tail: length, json } = this.#flags;
    if (length === undefined) return replay((event) => this.print(event));
    const tail = new Tail(length);
    // What would print nothing takes no place.
    await replay((event) => (json || event.type !== 'thought' ? tail.add(event) : undefined));
    for (const event of tail.entries) await this.print(event);
  }

  async print(event: SessionEvent): Promise<void> {
    if (this.#flags.json) this.#write(jsonLine(event, this.#session));
    else this.#printText(event);
    if (this.#unwritten.length >= BATCH_LENGTH) this.#flush();
    if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain').catch(() => undefined);
  }

  end(): void {
    this.#printer.endLine();
    this.#flush();
  }

  #flush(): void {
    if (this.#unwritten !== '') process.stdout.write(this.#unwritten);
    this.#unwritten = '';
  }

  #printText(event: SessionEvent): void {
    const printer = this.#printer;
    printer.print(event);
    if (event.type === 'card') {
      // The text that explains it is just above.
      const card = { ...event.card, explanation: event.card.askedBy ? event.card.explanation : '' };
      printer.aside(lines(cardText(card), howToAnswer(this.#session, card)));
    }
    const problem = event.type === 'turn-end' && problemOf(event.outcome);
    if (problem) printer.notice(problem, 'warning');
  }
}

/** Keeps the last entries of a conversation. The pieces of a message are one entry, and so are the states of a call. */
export class Tail {
  readonly #entries = new Map<unknown, SessionEvent>();
  readonly #length: number;

  constructor(length: number) {
    this.#length = length;
  }

  get entries(): SessionEvent[] {
    return [...this.#entries.values()];
  }

  add(event: SessionEvent): void {
    if (event.type === 'tool-output' || (event.type === 'message' && !warningOf(event.message))) return;
    const entries = this.#entries;
    if (event.type === 'text' || event.type === 'thought' || event.type === 'subagent-text') {
      const key = `${event.type} ${event.messageId}`;
      const begun = entries.get(key);
      entries.set(key, begun?.type === event.type ? { ...event, text: begun.text + event.text } : event);
    } else {
      const key = event.type === 'tool' ? event.call.id : event;
      entries.delete(key);
      entries.set(key, event);
    }
    if (entries.size > this.#length) entries.delete(entries.keys().next().value);
  }
}
