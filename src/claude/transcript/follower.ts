import { existsSync } from 'node:fs';
import { type FSWatcher, watch } from 'chokidar';
import { log } from '../../lib/log.ts';
import { PARENT_WAIT_MS } from '../timing.ts';
import { RewindWatch } from './branch.ts';
import { TranscriptDecoder } from './decode/decoder.ts';
import type { TranscriptEntry } from './decode/entries.ts';
import { readLines } from './file/lines.ts';
import { Opening } from './file/opening.ts';
import { parseRecord, type TranscriptRecord } from './file/records.ts';
import { TranscriptTail } from './file/tail.ts';
import type { IsEarly } from './subagent.ts';
import { Subagents } from './subagents.ts';

/** A watcher cannot watch a file that is not there yet, and misses changes on some file systems. */
const POLL_MS = 200;
/** While all else waits for a subagent's last records. */
const LAGGING_POLL_MS = 20;
/** A session that nothing has been heard of for this long is polled only this often. */
const QUIET_MS = 3000;
/** One of these is in each call that changes the task list, and in each result of one. */
const TASK_LIST_WORDS = ['"TaskCreate"', '"TaskUpdate"', '"task":{', '"taskId":'];

export interface FollowerOptions {
  path: string;
  cwd: string;
  /** Where the part that viewers get by replay ends. */
  fromBytes?: number;
  isEarly?: IsEarly;
  onEntry(entry: TranscriptEntry): void;
  /** A read has ended, whatever it found. */
  onRead?(): void;
}

/** Follows a transcript and those of its subagents as Claude Code writes them. */
export class TranscriptFollower {
  readonly #options: FollowerOptions;
  readonly #tail: TranscriptTail;
  readonly #decoder: TranscriptDecoder;
  readonly subagents: Subagents;
  readonly #rewinds = new RewindWatch();
  readonly #opening: Opening<{ record: TranscriptRecord }> | undefined;
  readonly #shownCalls = new Set<string>();
  #path: string;
  readonly #watchers = new Map<string, FSWatcher>();
  #poll: NodeJS.Timeout | undefined;
  #heardAt = performance.now();
  #heldSince: number | undefined;
  #paused: Generator<TranscriptEntry> | undefined;
  #state: 'waiting' | 'reading' | 'closed' = 'waiting';

  constructor(options: FollowerOptions) {
    const { path, cwd, fromBytes = 0, isEarly = () => false } = options;
    this.#options = options;
    this.#tail = new TranscriptTail(path, fromBytes);
    this.#decoder = new TranscriptDecoder(cwd);
    this.subagents = new Subagents(path, cwd, { isEarly, isShown: (id) => this.#shownCalls.has(id) });
    if (fromBytes > 0) this.#skipPast(path, fromBytes);
    else this.#opening = new Opening();
    this.#path = path;
    this.#pollLater();
  }

  get path(): string {
    return this.#path;
  }

  /** Of the main conversation, or of a subagent whose news may be told. */
  tailOf(agentId?: string): TranscriptTail | undefined {
    return agentId ? this.subagents.ifDue(agentId)?.tail : this.#tail;
  }

  /** Whether all that has been read has been given out. */
  get isThrough(): boolean {
    return !this.#paused && !this.#opening?.isHolding;
  }

  /** Gives `onEntry` all that is new. Called from within `onEntry`, it leaves that to the read under way. */
  read(): void {
    this.#heardAt = performance.now();
    this.#look();
  }

  #look(): void {
    if (this.#state !== 'waiting') return;
    this.#state = 'reading';
    try {
      this.#deliverNews();
      if (this.#state === 'reading') this.#watchGrowingFiles();
    } catch (error) {
      log.error('cannot read the transcript', error);
    } finally {
      if (this.#state === 'reading') this.#state = 'waiting';
      this.#pollLater();
    }
    this.#options.onRead?.();
  }

  #pollLater(): void {
    clearTimeout(this.#poll);
    if (this.#state === 'closed') return;
    const isQuiet = performance.now() - this.#heardAt > QUIET_MS;
    this.#poll = setTimeout(() => this.#look(), isQuiet ? QUIET_MS : this.#paused ? LAGGING_POLL_MS : POLL_MS).unref();
  }

  /** Claude Code moves the transcript when it enters or leaves a worktree. */
  moveTo(path: string): void {
    this.#tail.moveTo(path);
    this.subagents.moveTo(path);
    this.#path = path;
  }

  async close(): Promise<void> {
    this.#state = 'closed';
    clearTimeout(this.#poll);
    this.#paused?.return(undefined);
    await Promise.all([...this.#watchers.values()].map((watcher) => watcher.close()));
  }

  /** The task list is told as changes, so the decoder needs the earlier ones to give the whole of it. */
  #skipPast(path: string, to: number): void {
    this.subagents.skipPast();
    for (const { bytes } of readLines(path, { to })) {
      if (TASK_LIST_WORDS.some((word) => bytes.includes(word))) this.#decoder.decode(parseRecord(bytes) ?? {});
    }
    this.#decoder.end();
  }

  /** Where a subagent's file lags behind its parent's, stops, and goes on from there at the next read. */
  #deliverNews(): void {
    const paused = this.#paused;
    const news = paused ?? this.#news();
    this.#paused = undefined;
    for (let step = news.next(); !step.done; step = news.next()) {
      if (step.value.type === 'lagging') {
        this.#paused = news;
        return;
      }
      this.#deliver(step.value);
      if (this.#state !== 'reading') news.return(undefined);
    }
    if (paused && this.#state === 'reading') this.#deliverNews();
  }

  *#news(): Generator<TranscriptEntry> {
    for (const record of this.#records()) {
      if (this.#rewinds.isRewoundAt(record)) yield { type: 'rewound' };
      yield* this.subagents.decode(record, this.#decoder);
    }
    yield* this.subagents.read();
  }

  *#records(): Generator<TranscriptRecord> {
    const opening = this.#opening;
    for (const record of this.#tail.read(this.#options.isEarly)) {
      if (!record.isSidechain) yield* opening?.add({ record }).map((item) => item.record) ?? [record];
    }
    this.#heldSince = opening?.isHolding ? (this.#heldSince ?? performance.now()) : undefined;
    if (opening && this.#heldSince !== undefined && performance.now() - this.#heldSince > PARENT_WAIT_MS)
      yield* opening.release().map((item) => item.record);
  }

  #deliver(entry: TranscriptEntry): void {
    this.#heardAt = performance.now();
    if (entry.type === 'tool') this.#shownCalls.add(entry.call.id);
    try {
      this.#options.onEntry(entry);
    } catch (error) {
      log.error('a transcript entry was not handled', error);
    }
  }

  /** A workflow can have hundreds of agents, so only those at work are watched. */
  #watchGrowingFiles(): void {
    const growing = new Set([this.#path, ...this.subagents.paths]);
    for (const [path, watcher] of this.#watchers) {
      if (!growing.has(path) && this.#watchers.delete(path)) void watcher.close();
    }
    for (const path of [...growing].filter((file) => !this.#watchers.has(file) && existsSync(file))) {
      const watcher = watch(path)
        .on('all', () => this.read())
        .on('error', (error) => log.error('cannot watch the transcript', error));
      this.#watchers.set(path, watcher);
    }
  }
}
