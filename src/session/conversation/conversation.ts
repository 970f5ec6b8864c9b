import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { withInput } from '../../claude/tools/describe.ts';
import { isQuestionTool } from '../../claude/tools/questions.ts';
import { isTaskTool } from '../../claude/tools/tasks.ts';
import type { TranscriptEntry, TranscriptMarker } from '../../claude/transcript/decode/entries.ts';
import { messageOf } from '../../lib/errors.ts';
import { Emitter } from '../../lib/waiting.ts';
import type { ConversationEvent } from '../../model/events.ts';
import { type Prompt, promptText } from '../../model/prompt.ts';
import type { ToolCall } from '../../model/tools.ts';
import type { TranscriptSpan } from '../../store/history.ts';
import type { Feed } from '../state/event-log.ts';
import { Calls } from './calls.ts';
import { type Delta, type Piece, TextMerger } from './text-merger.ts';
import { Transcripts } from './transcripts.ts';

/** A card carries this much of the text before it: about a screenful. */
const EXPLANATION_LENGTH = 2000;
const USER_RECORD = 'user';

/** Puts what hooks and the transcript tell into one order, and gives it to the feed. */
export class Conversation {
  readonly markers = new Emitter<TranscriptMarker>();
  readonly calls = new Calls((call) => this.#feed.add({ type: 'tool', call }));
  readonly transcripts: Transcripts;
  readonly #feed: Feed;
  #merger = this.#newMerger();
  #said: Piece = { messageId: '', text: '' };
  /** What a cancelled turn still writes is not shown. */
  #isInAftermath = false;
  /** Messages that viewers have been shown, and whose records are still to come. */
  #echoes = 0;
  #compactionId: string | undefined;
  /** Subagents whose reports the main conversation has yet to get. */
  readonly #subagents = new Set<string>();
  readonly #noticesByCall = new Map<string, string>();
  /** What calls really ran with. The transcript has only what the model wrote. */
  readonly #changedInputs = new Map<string, ToolCall['input']>();
  readonly #cwd: string;

  constructor(session: { id: string; cwd: string }, stored: TranscriptSpan[], feed: Feed) {
    this.#feed = feed;
    this.#cwd = session.cwd;
    const onEntry = (entry: TranscriptEntry): void => this.#take(entry);
    this.transcripts = new Transcripts({ sessionId: session.id, cwd: session.cwd, stored, onEntry });
    feed.markHistory(this.transcripts.spans);
  }

  /** The end of what Claude last wrote in this turn. */
  get explanation(): string {
    return this.#said.text.trim();
  }

  /** Whether Claude has yet to take up a message that it was sent. */
  get awaitsEcho(): boolean {
    return this.#echoes > 0;
  }

  /** Whether Claude will go on by itself after the end that it has just recorded. */
  get isMoreComing(): boolean {
    return this.awaitsEcho || this.hasBackgroundSubagent;
  }

  get hasBackgroundSubagent(): boolean {
    return this.#subagents.size > 0 && this.calls.hasBackgroundWork;
  }

  followSubagent(agentId: string): void {
    this.#subagents.add(agentId);
    this.transcripts.followSubagent(agentId);
  }

  follow(path: string): void {
    if (!this.transcripts.follow(path)) return;
    this.#feed.markHistory(this.transcripts.spans);
    if (this.transcripts.isRemembered) this.#remember();
  }

  /** Shows a viewer's message. `isEchoed` if Claude gets it through its input box, and so records it. */
  sent(prompt: Prompt, viewerId: string | undefined, isEchoed: boolean): void {
    const images = prompt.flatMap((part) =>
      part.type === 'image' ? { mimeType: part.mimeType, data: part.data } : [],
    );
    const text = promptText(prompt.filter(({ type }) => type !== 'image'));
    this.#showUser({ type: 'user', text, viewerId, ...(images.length > 0 && { images }) });
    if (isEchoed) this.#echoes++;
  }

  /** The message that viewers were last shown goes in again. */
  expectEcho(): void {
    this.#echoes = 1;
  }

  /** Someone has typed a message in a terminal. It is shown from its record, before the reply. */
  expectTyped(): void {
    this.#echoes = 0;
    this.#merger.holdUntil(USER_RECORD);
  }

  stream(delta: Delta): void {
    this.#merger.streamed(delta);
  }

  /** Holds back streamed text until the transcript has shown this call, or its result. */
  expect(what: 'call' | 'result', id: string, name: string): void {
    this.transcripts.read();
    const isShown = what === 'call' ? this.calls.get(id) : this.calls.hasResult(id);
    if (!isShown && !isTaskTool(name)) this.#merger.holdUntil(`${what} ${id}`);
  }

  /** A user's hook, or the user, may have changed the call. A question's and a plan's input change with every answer. */
  noteInput(id: string, input: ToolCall['input']): void {
    const attempt = this.calls.attemptOf(id);
    if (!attempt || isQuestionTool(attempt.name) || attempt.name === 'ExitPlanMode') return;
    if (!isDeepStrictEqual(attempt.input, input)) this.#changedInputs.set(id, input);
  }

  /** Claude Code's own output, such as a panel, as a message. */
  say(text: string): void {
    this.#feed.add({ type: 'text', text, messageId: randomUUID() });
  }

  notice(level: 'info' | 'warning' | 'error', text: string): void {
    this.#feed.add({ type: 'notice', level, text });
  }

  /** A notice about a call, which goes after the text that led to it. */
  noticeAt(callId: string, text: string): void {
    if (this.calls.get(callId)) this.notice('info', text);
    else this.#noticesByCall.set(callId, text);
  }

  beginCompaction(): void {
    this.#compactionId ??= randomUUID();
    this.#feed.add({ type: 'compaction', id: this.#compactionId, status: 'running' });
  }

  beginTurn(): void {
    this.transcripts.read();
    this.#echoes = 0;
  }

  /** Closes all that the turn leaves open. */
  endTurn(wasCutShort: boolean): void {
    this.transcripts.read();
    this.calls.closeAll(wasCutShort ? 'Stopped before it ended.' : 'Claude Code recorded no result.');
    if (this.#compactionId) this.#feed.add({ type: 'compaction', id: this.#compactionId, status: 'failed' });
    this.#compactionId = undefined;
    this.#merger = this.#newMerger();
    this.#subagents.clear();
    this.#noticesByCall.clear();
    this.#changedInputs.clear();
    if (wasCutShort) this.#isInAftermath = true;
    else this.#echoes = 0;
    this.#feed.markHistory(this.transcripts.spans);
  }

  #take(entry: TranscriptEntry): void {
    if (this.#isMuted(entry)) return;
    switch (entry.type) {
      case 'user':
        if (this.#echoes > 0) this.#echoes--;
        else this.#showUser(entry);
        this.#merger.release(USER_RECORD);
        break;
      case 'text':
        this.#merger.recorded(entry);
        break;
      case 'tool':
        this.#takeCall(entry.call);
        break;
      case 'compaction':
        this.#feed.add({ ...entry, id: this.#compactionId ?? entry.id });
        this.#compactionId = undefined;
        break;
      case 'thought':
      case 'tasks':
      case 'notice':
        this.#feed.add(entry);
        break;
      default:
        if (entry.type === 'task-ended') this.#subagents.delete(entry.taskId);
        this.markers.emit(entry);
    }
  }

  #isMuted(entry: TranscriptEntry): boolean {
    if (!this.#isInAftermath) return false;
    const isOfNewTurn =
      entry.type === 'tool'
        ? this.calls.stageOf(entry.call.id)
        : ['user', 'task-ended', 'turn-over'].includes(entry.type);
    if (isOfNewTurn) this.#isInAftermath = false;
    return !isOfNewTurn && ['text', 'thought', 'tool', 'interrupted'].includes(entry.type);
  }

  #takeCall(call: ToolCall): void {
    const input = this.#changedInputs.get(call.id);
    this.calls.record(input ? withInput(call, input, this.#cwd) : call);
    const notice = this.#noticesByCall.get(call.id);
    if (notice) this.notice('info', notice);
    this.#noticesByCall.delete(call.id);
    this.#merger.release(`call ${call.id}`);
    if (call.status === 'pending') return;
    if (!call.parentId) this.#said = { ...this.#said, messageId: '' };
    this.#merger.release(`result ${call.id}`);
  }

  #showUser(event: ConversationEvent): void {
    this.#said = { messageId: '', text: '' };
    this.#feed.add(event);
    this.#remember();
  }

  #remember(): void {
    try {
      this.transcripts.remember();
    } catch (error) {
      this.notice('warning', messageOf(error));
    }
  }

  #newMerger(): TextMerger {
    return new TextMerger(({ messageId, text }) => {
      const { messageId: last, text: before } = this.#said;
      const joined = last === messageId ? before + text : last ? `${before}\n\n${text}` : text;
      this.#said = { messageId, text: joined.slice(-EXPLANATION_LENGTH) };
      this.#feed.add({ type: 'text', text, messageId });
    });
  }
}
