import { claudeIdOf } from '../../claude/transcript/file/locations.ts';
import { summarize } from '../../claude/transcript/summary.ts';
import { messageOf, TandemError } from '../../lib/errors.ts';
import { sizeOf } from '../../lib/files.ts';
import type { SessionEvent } from '../../model/events.ts';
import type { StoredConversation, TranscriptSpan } from '../../store/history.ts';
import type { RecordKeeper } from '../../store/session-record.ts';
import type { EventLog } from './event-log.ts';

type Rewound = Extract<SessionEvent, { type: 'rewound' }>;

/** A session's transcripts: the one that Claude writes now, and those from before a `/clear` or a `/resume`. */
export class Transcripts {
  readonly #record: RecordKeeper;
  readonly #eventLog: EventLog;
  /** Oldest first, each as far as it holds what viewers have been shown. */
  #spans: Required<TranscriptSpan>[];
  #remembered: string | undefined;
  /** The newest that has had a conversation in it. */
  #lastKnown: string | undefined;
  #isMissed = false;
  #rewind: Rewound | undefined;

  constructor(record: RecordKeeper, stored: TranscriptSpan[], eventLog: EventLog) {
    this.#record = record;
    this.#lastKnown = stored[0] && (record.current.transcripts.at(-1) ?? stored.at(-1))?.path;
    this.#eventLog = eventLog;
    this.#spans = stored.map(({ path }) => ({ path, bytes: sizeOf(path) }));
    this.#remembered = stored.at(-1)?.path;
    eventLog.markHistory(this.#spans, []);
  }

  get path(): string | undefined {
    return this.#spans.at(-1)?.path;
  }

  get isRemembered(): boolean {
    return this.#remembered !== undefined;
  }

  /** Claude goes on with this file. It moves a file when it enters or leaves a worktree. */
  follow(path: string, bytes: number): void {
    const isSame = (span: TranscriptSpan): boolean => claudeIdOf(span.path) === claudeIdOf(path);
    const last = this.#spans.at(-1);
    if (last && isSame(last)) last.path = path;
    else {
      const earlier = this.#spans
        .filter((span) => !isSame(span))
        .map((span) => ({ ...span, bytes: sizeOf(span.path) }));
      this.#spans = [...earlier.filter((span) => span.bytes > 0), { path, bytes }];
      this.#eventLog.markHistory(this.#spans, []);
    }
    if (this.isRemembered) this.remember();
  }

  /** Viewers hear of it once a replay would leave out what Claude has forgotten. */
  noteRewind(event: Rewound): void {
    this.#rewind = event;
  }

  noteRecorded(bytes: number, running: string[]): void {
    this.#spans = this.#spans.map((span) => (span.path === this.path ? { ...span, bytes } : span));
    this.#eventLog.markHistory(this.#spans, running);
    if (this.path && this.path !== this.#lastKnown && summarize(this.path)) this.#lastKnown = this.path;
    if (this.#rewind) this.#eventLog.add(this.#rewind);
    this.#rewind = undefined;
  }

  /** Throws if a start would resume less than the session has had. */
  assertWhole(stored: StoredConversation | undefined): void {
    const path = this.#lastKnown;
    this.#isMissed = !!path && !stored?.transcripts.some((span) => claudeIdOf(span.path) === claudeIdOf(path));
    if (!this.#isMissed) return;
    throw new TandemError(
      'not-found',
      `The conversation's transcript, ${path}, has gone. Put it back, or send the message again to go on without it.`,
    );
  }

  /** A turn has failed, and so its sender has heard of any transcript that has gone. */
  acceptLoss(): void {
    if (this.#isMissed) this.#lastKnown = undefined;
  }

  /** Stores that the present file is this session's. A session that is never prompted stores nothing. */
  remember(): void {
    if (!this.path || this.path === this.#remembered) return;
    try {
      this.#record.addTranscript(this.path);
      this.#remembered = this.path;
    } catch (error) {
      this.#eventLog.notice('warning', messageOf(error));
    }
  }
}
