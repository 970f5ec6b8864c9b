import { existsSync } from 'node:fs';
import type { TranscriptEntry } from '../../claude/transcript/decode/entries.ts';
import { claudeIdOf } from '../../claude/transcript/file/locations.ts';
import { TranscriptFollower } from '../../claude/transcript/follower.ts';
import { sizeOf } from '../../lib/file-size.ts';
import type { TranscriptSpan } from '../../store/history.ts';
import { recordTranscript } from '../../store/session-records.ts';

export interface TranscriptsOptions {
  sessionId: string;
  cwd: string;
  /** What the paths in titles are relative to. It is not `cwd` in a worktree. */
  workingFolder(): string;
  stored: TranscriptSpan[];
  onEntry(entry: TranscriptEntry): void;
}

/** A session's transcripts: the one that Claude writes now, and those from before a `/clear` or a `/resume`. */
export class Transcripts {
  readonly #options: TranscriptsOptions;
  #earlier: TranscriptSpan[];
  #current: { path: string; follower: TranscriptFollower } | undefined;
  #remembered: string | undefined;

  constructor(options: TranscriptsOptions) {
    this.#options = options;
    this.#earlier = options.stored.map(({ path }) => ({ path, bytes: sizeOf(path) }));
  }

  get path(): string | undefined {
    return this.#current?.path;
  }

  /** All that has been read, or was there before. */
  get spans(): TranscriptSpan[] {
    const current = this.#current ? [{ path: this.#current.path, bytes: this.#current.follower.bytes }] : [];
    return [...this.#earlier, ...current].filter(({ bytes }) => bytes !== 0);
  }

  /** Goes on with this file from its present end. False if it is the one being followed. */
  follow(named: string): boolean {
    const path = this.#whereIs(named);
    if (path === this.path) return false;
    if (this.#current && claudeIdOf(path) === claudeIdOf(this.#current.path)) {
      this.#current.path = path;
      this.#current.follower.moveTo(path);
      return true;
    }
    this.read();
    this.#earlier = this.spans.filter((span) => span.path !== path);
    void this.close();
    const { workingFolder, onEntry } = this.#options;
    const cwd = workingFolder();
    this.#current = { path, follower: new TranscriptFollower({ path, cwd, fromBytes: sizeOf(path), onEntry }) };
    return true;
  }

  /** Stores that the present file is this session's. A session that is never prompted stores nothing. */
  remember(): void {
    if (!this.path || this.path === this.#remembered) return;
    recordTranscript(this.#options.sessionId, this.#options.cwd, this.path);
    this.#remembered = this.path;
  }

  get isRemembered(): boolean {
    return this.#remembered !== undefined || this.#options.stored.length > 0;
  }

  read(): void {
    this.#current?.follower.read();
  }

  followSubagent(agentId: string): void {
    this.#current?.follower.followSubagent(agentId);
  }

  subagentName(agentId: string): string | undefined {
    return this.#current?.follower.subagentName(agentId);
  }

  subagentWords(agentId: string): string {
    return this.#current?.follower.subagentWords(agentId) ?? '';
  }

  async close(): Promise<void> {
    await this.#current?.follower.close();
  }

  /** A Claude that resumes in a worktree at first names the place that its transcript has left. */
  #whereIs(path: string): string {
    if (path === this.path || existsSync(path)) return path;
    const isSame = (span: TranscriptSpan): boolean => claudeIdOf(span.path) === claudeIdOf(path);
    return this.spans.find((span) => isSame(span) && existsSync(span.path))?.path ?? path;
  }
}
