import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { asFields } from '../../lib/fields.ts';
import { sizeOf } from '../../lib/files.ts';
import { Emitter } from '../../lib/waiting.ts';
import { blocksOf, textsOf } from '../tools/content.ts';
import type { TranscriptEntry, TranscriptMarker } from '../transcript/decode/entries.ts';
import { claudeIdOf, findTranscript } from '../transcript/file/locations.ts';
import { TranscriptFollower } from '../transcript/follower.ts';
import type { IsEarly } from '../transcript/subagent.ts';
import { Calls } from './calls.ts';
import type { Emit } from './events.ts';
import { type Piece, StreamedText } from './streamed-text.ts';

/** A card carries this much of the text before it: about a screenful. */
const EXPLANATION_LENGTH = 2000;
const FOLDER_ADDED = /^Added (\/.+) as a working directory for this session/;
const DISCARDED = {
  retried: 'The API failed in mid-reply. Claude Code has discarded the unfinished text above, and asked again.',
  stopped: 'Claude Code has discarded the unfinished text above.',
};

/** A subagent, and the call that its words go under. */
interface Speaker {
  agentId: string;
  parentId: string;
}

/** What one Claude says and does: its transcript, with what was streamed ahead of that shown only once. */
export class Output {
  readonly markers = new Emitter<TranscriptMarker>();
  /** Something has been read or shown. */
  readonly changed = new Emitter();
  readonly calls: Calls;
  follower: TranscriptFollower | undefined;
  isEarly: IsEarly = () => false;
  /** The messages that wait in Claude Code's own queue. */
  queued: string[] = [];
  /** What the model has said or called since the last prompt. Claude may yet discard what is only `streamed`. */
  reply: 'none' | 'streamed' | 'recorded' = 'none';
  readonly #emit: Emit;
  readonly #cwd: () => string;
  /** By `text`, `thought` or a subagent's id. */
  readonly #streams = new Map<string, StreamedText>();
  #said: Piece = { messageId: '', text: '' };
  /** When Claude got the last piece, which is the place of text that gets no record. */
  #writtenAt = 0;
  #compactionId: string | undefined;
  /** Subagents whose reports the main conversation has yet to get. */
  readonly #unreported = new Set<string>();

  /** `cwd` is what the paths in titles are relative to. */
  constructor(emit: Emit, cwd: () => string) {
    this.#emit = emit;
    this.#cwd = cwd;
    this.calls = new Calls(cwd, emit);
  }

  get hasReplied(): boolean {
    return this.reply !== 'none';
  }

  /** Whether a report will start the main conversation again. */
  get awaitsSubagent(): boolean {
    return this.calls.hasRunningAgents || (this.#unreported.size > 0 && this.calls.hasStartedAgents);
  }

  /** Whether the model has written anything since the last result. */
  get hasFreshText(): boolean {
    return this.#said.messageId !== '';
  }

  /** The message whose text has been streamed last, and has no record yet. */
  get openTextId(): string | undefined {
    return this.#streamOf('text').openId;
  }

  /** The end of what this subagent last wrote, or else the main conversation. */
  explanation(agentId?: string): string {
    return agentId ? (this.follower?.subagents.wordsOf(agentId) ?? '') : this.#said.text.trim();
  }

  /** Goes on with this file from its present end. True if that is another conversation than before. */
  follow(named: string): boolean {
    const before = this.follower;
    if (named === before?.path) return false;
    // A Claude that resumes in a worktree at first names the place that its transcript has left.
    const path = existsSync(named) ? named : (findTranscript(claudeIdOf(named)) ?? named);
    const isSame = !!before && claudeIdOf(before.path) === claudeIdOf(path);
    const bytes = sizeOf(path);
    if (isSame) before.moveTo(path);
    else {
      this.read();
      void before?.close();
      this.follower = new TranscriptFollower({
        path,
        cwd: this.#cwd(),
        fromBytes: bytes,
        isEarly: (record) => this.isEarly(record),
        onEntry: (entry) => this.#take(entry),
        onRead: () => this.changed.emit(),
      });
    }
    this.#emit({ type: 'transcript', path, bytes });
    return !!before && !isSame;
  }

  read(): void {
    this.follower?.read();
  }

  followSubagent(agentId: string): void {
    this.#unreported.add(agentId);
    this.follower?.subagents.follow(agentId);
  }

  /** Shows a piece of a block whose record is still to come. */
  stream(type: 'text' | 'thought', piece: Piece & { at: number }, speaker?: Speaker): void {
    if (!speaker) this.#writtenAt = piece.at;
    this.#show(type, this.#streamOf(speaker?.agentId ?? type).add(piece), speaker);
  }

  /** What was streamed of this attempt gets no record. */
  discard(agentId?: string, why: keyof typeof DISCARDED = 'retried'): void {
    if (!agentId) this.#streamOf('thought').abandon();
    if (this.#streamOf(agentId ?? 'text').abandon().length > 0 && !agentId) this.#noteDiscarded(why);
  }

  /** Claude Code's own output, such as a panel, as a message. */
  say(text: string): void {
    this.#emit({ type: 'text', text, messageId: randomUUID() });
  }

  beginCompaction(): void {
    this.#compactionId ??= randomUUID();
    this.#emit({ type: 'compaction', id: this.#compactionId, status: 'running' });
  }

  /** Closes all that the work leaves open. */
  endWork(wasCutShort: boolean, hooksMayBeAhead: boolean): void {
    this.calls.endWork(wasCutShort, hooksMayBeAhead);
    this.reply = 'none';
    if (this.#compactionId) this.#emit({ type: 'compaction', id: this.#compactionId, status: 'failed' });
    this.#compactionId = undefined;
    this.#unreported.clear();
  }

  /** Gives up on the records of all text that was streamed, as the conversation has gone on without them. */
  cutOff(): void {
    this.#streamOf('thought').abandon();
    for (const piece of this.#streamOf('text').abandon())
      this.#emit({ type: 'cut-off', ...piece, at: this.#writtenAt });
  }

  /** Claude has exited, and what it has not recorded it never will. */
  async close(): Promise<void> {
    this.isEarly = () => false;
    this.read();
    for (const { type, uuid, message } of this.follower?.tailOf()?.unwritten ?? []) {
      const text = textsOf(blocksOf(asFields(message).content)).join('');
      if (type === 'user') this.#emit({ type: 'prompt-unrecorded' });
      else if (text) this.#emit({ type: 'cut-off', text, messageId: String(uuid), at: this.#writtenAt });
    }
    this.cutOff();
    this.calls.failAll();
    await this.follower?.close();
  }

  #take(entry: TranscriptEntry): void {
    switch (entry.type) {
      case 'text':
      case 'thought':
        this.#complete(entry.type, entry);
        break;
      case 'subagent-text':
        this.#complete('text', entry, { agentId: entry.agentId ?? '', parentId: entry.parentId });
        break;
      case 'printed': {
        const folder = FOLDER_ADDED.exec(entry.text)?.[1];
        if (folder) this.#emit({ type: 'granted', folders: [folder], rules: [] });
        this.#emit({ ...entry, type: 'text' });
        break;
      }
      case 'user':
        this.#said = { messageId: '', text: '' };
        this.reply = 'none';
        this.#emit(entry);
        break;
      case 'tool':
        if (!entry.call.parentId) this.reply = 'recorded';
        // The next text explains what follows it alone. Until it comes, the last one stands.
        if (entry.call.status !== 'pending' && !entry.call.parentId) this.#said.messageId = '';
        this.calls.record(entry.call);
        break;
      case 'compaction':
        this.#emit({ ...entry, id: this.#compactionId ?? entry.id });
        this.#compactionId = undefined;
        return;
      case 'tasks':
      case 'notice':
        this.#emit(entry);
        break;
      default:
        if (entry.type === 'task-reported') this.#unreported.delete(entry.taskId);
        if (entry.type === 'queue') this.queued = entry.texts;
        this.markers.emit(entry);
    }
  }

  #complete(type: 'text' | 'thought', { messageId, text }: Piece, speaker?: Speaker): void {
    const { wasDiscarded, ...rest } = this.#streamOf(speaker?.agentId ?? type).complete({ messageId, text });
    if (wasDiscarded && type === 'text' && !speaker) this.#noteDiscarded('retried');
    this.#show(type, rest, speaker);
    if (type === 'text' && !speaker) this.reply = 'recorded';
  }

  #show(type: 'text' | 'thought', { messageId, text }: Piece, speaker: Speaker | undefined): void {
    if (!text) return;
    if (speaker) {
      this.#emit({ type: 'subagent-text', messageId, text, parentId: speaker.parentId });
      return;
    }
    if (type === 'text') {
      const { messageId: last, text: before } = this.#said;
      const joined = last === messageId ? before + text : last ? `${before}\n\n${text}` : text;
      this.#said = { messageId, text: joined.slice(-EXPLANATION_LENGTH) };
      if (this.reply === 'none') this.reply = 'streamed';
    }
    this.#emit({ type, messageId, text });
  }

  #noteDiscarded(why: keyof typeof DISCARDED): void {
    this.#said = { messageId: '', text: '' };
    this.#emit({ type: 'notice', level: 'warning', text: DISCARDED[why] });
  }

  #streamOf(key: string): StreamedText {
    const stream = this.#streams.get(key) ?? new StreamedText();
    this.#streams.set(key, stream);
    return stream;
  }
}
