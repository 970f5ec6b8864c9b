import { claudeIdOf } from '../../claude/transcript/file/locations.ts';
import { messageOf } from '../../lib/errors.ts';
import { sizeOf } from '../../lib/files.ts';
import type { SessionSpec } from '../../model/session.ts';
import type { TranscriptSpan } from '../../store/history.ts';
import { recordTranscript } from '../../store/session-records.ts';
import type { EventLog } from './event-log.ts';

/** A session's transcripts: the one that Claude writes now, and those from before a `/clear` or a `/resume`. */
export class Transcripts {
  readonly #spec: SessionSpec;
  readonly #eventLog: EventLog;
  /** Oldest first, each as far as it holds what viewers have been shown. */
  #spans: Required<TranscriptSpan>[];
  #remembered: string | undefined;
  #isRewound = false;

  constructor(spec: SessionSpec, stored: TranscriptSpan[], eventLog: EventLog) {
    this.#spec = spec;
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
  noteRewind(): void {
    this.#isRewound = true;
  }

  noteRecorded(bytes: number, running: string[]): void {
    this.#spans = this.#spans.map((span) => (span.path === this.path ? { ...span, bytes } : span));
    this.#eventLog.markHistory(this.#spans, running);
    if (this.#isRewound) this.#eventLog.add({ type: 'rewound' });
    this.#isRewound = false;
  }

  /** Stores that the present file is this session's. A session that is never prompted stores nothing. */
  remember(): void {
    if (!this.path || this.path === this.#remembered) return;
    try {
      recordTranscript(this.#spec.id, this.#spec.cwd, this.path);
      this.#remembered = this.path;
    } catch (error) {
      this.#eventLog.notice('warning', messageOf(error));
    }
  }
}
