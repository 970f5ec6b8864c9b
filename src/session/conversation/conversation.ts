import { randomUUID } from 'node:crypto';
import type { Attempt } from '../../claude/hooks/happenings.ts';
import { isTaskTool } from '../../claude/tools/tasks.ts';
import type { TranscriptEntry, TranscriptMarker } from '../../claude/transcript/decode/entries.ts';
import { messageOf } from '../../lib/errors.ts';
import { Emitter } from '../../lib/waiting.ts';
import type { ConversationEvent } from '../../model/events.ts';
import { type Prompt, promptText } from '../../model/prompt.ts';
import type { ToolCall } from '../../model/tools.ts';
import type { TranscriptSpan } from '../../store/history.ts';
import type { EventLog } from '../state/event-log.ts';
import { Calls } from './calls.ts';
import { ClaudesWords } from './claudes-words.ts';
import { Echoes } from './echoes.ts';
import { Transcripts } from './transcripts.ts';

const CAUSE_RECORD = 'cause';

/** Puts what hooks and the transcript tell into one order, and gives it to the event log. It drops none of it. */
export class Conversation {
  readonly markers = new Emitter<TranscriptMarker>();
  /** The transcript has shown a message of the user's. */
  readonly promptRecorded = new Emitter();
  /** Viewers have been shown a message that one of them sent. */
  readonly shown = new Emitter<{ messageId?: string; isEchoed: boolean }>();
  readonly calls: Calls;
  readonly words: ClaudesWords;
  readonly transcripts: Transcripts;
  readonly #eventLog: EventLog;
  readonly #echoes = new Echoes();
  /** Whether the transcript has shown what Claude is working on, since it last stopped. */
  #hasCause = false;
  /** The newest thing that the transcript has shown, if that is Claude's text. */
  #closingText = '';
  #compactionId: string | undefined;
  /** Subagents whose reports the main conversation has yet to get. */
  readonly #subagents = new Set<string>();

  constructor(
    session: { id: string; cwd: string; workingFolder(): string },
    stored: TranscriptSpan[],
    eventLog: EventLog,
  ) {
    this.#eventLog = eventLog;
    this.calls = new Calls(session.workingFolder, eventLog);
    this.words = new ClaudesWords(eventLog, () => this.transcripts.read());
    const onEntry = (entry: TranscriptEntry): void => this.#take(entry);
    const { id: sessionId, cwd, workingFolder } = session;
    this.transcripts = new Transcripts({ sessionId, cwd, workingFolder, stored, onEntry });
    eventLog.markHistory(this.transcripts.spans);
  }

  /** Whether Claude has yet to take up a message that it was sent. */
  get awaitsEcho(): boolean {
    return this.#echoes.areAwaited;
  }

  get hasBackgroundSubagent(): boolean {
    return this.#subagents.size > 0 && this.calls.hasBackgroundWork;
  }

  /** Whether the transcript has shown all that was sent, and has got to the end of this reply. */
  endsWith(reply: string): boolean {
    return !this.awaitsEcho && this.#closingText !== '' && reply.trimEnd().endsWith(this.#closingText);
  }

  /** The end of what this subagent last wrote, or else the main conversation. */
  explanation(agentId?: string): string {
    return agentId ? this.transcripts.subagentWords(agentId) : this.words.explanation;
  }

  followSubagent(agentId: string): void {
    this.#subagents.add(agentId);
    this.transcripts.followSubagent(agentId);
  }

  follow(path: string): void {
    if (!this.transcripts.follow(path)) return;
    this.#eventLog.markHistory(this.transcripts.spans);
    if (this.transcripts.isRemembered) this.#remember();
  }

  /** Shows a viewer's message. `isEchoed` if Claude gets it through its input box, and so records it. */
  sent(
    { prompt, viewerId, messageId }: { prompt: Prompt; viewerId?: string; messageId?: string },
    isEchoed: boolean,
  ): void {
    const images = prompt.flatMap((part) =>
      part.type === 'image' ? { mimeType: part.mimeType, data: part.data } : [],
    );
    const text = promptText(prompt.filter(({ type }) => type !== 'image'));
    this.#showUser({ type: 'user', text, viewerId, messageId, ...(images.length > 0 && { images }) });
    if (isEchoed) this.#echoes.expect(text);
    this.shown.emit({ messageId, isEchoed });
  }

  /** The message that viewers were last shown goes in again. */
  expectEcho(): void {
    this.#echoes.expectAgain();
  }

  /** Claude starts on something that no viewer sent. What that is shows from its record, before the reply. */
  expectCause(): void {
    // The user may send a cancelled message again from the terminal, and that is shown.
    this.#echoes.forgetStragglers();
    this.transcripts.read();
    if (!this.#hasCause) this.words.holdUntil(CAUSE_RECORD);
  }

  /** The main conversation has stopped. Whatever it says next has a cause of its own. */
  stopped(): void {
    this.#hasCause = false;
    this.words.beginRequest();
  }

  announceCall(id: string, attempt: Attempt): void {
    this.calls.announce(id, attempt);
    if (attempt.agentId) this.transcripts.followSubagent(attempt.agentId);
    else {
      this.words.noteCall();
      if (!this.calls.get(id) && !isTaskTool(attempt.name)) this.words.holdUntil(`call ${id}`);
    }
  }

  /** Claude may write no record until these calls' dialogs are answered, so text does not wait for theirs. */
  hurryText(): void {
    for (const id of this.calls.at('held', 'released', 'asking', 'allowed')) this.words.release(`call ${id}`);
  }

  /** The main conversation's calls have run, and their results come before the next reply. */
  expectResults(calls: { id: string; name: string }[]): void {
    this.words.beginRequest();
    for (const { id, name } of calls) {
      if (!this.calls.hasResult(id) && !isTaskTool(name)) this.words.holdUntil(`result ${id}`);
    }
  }

  /** Claude Code's own output, such as a panel, as a message. */
  say(text: string): void {
    this.#eventLog.add({ type: 'text', text, messageId: randomUUID() });
  }

  notice(level: 'info' | 'warning' | 'error', text: string, about?: { lostReplyTo: string }): void {
    this.#eventLog.add({ type: 'notice', level, text, ...about });
  }

  beginCompaction(): void {
    this.#compactionId ??= randomUUID();
    this.#eventLog.add({ type: 'compaction', id: this.#compactionId, status: 'running' });
  }

  cleared(): void {
    this.#eventLog.add({ type: 'tasks', tasks: [] });
    this.say('The conversation was cleared.');
  }

  beginTurn(): void {
    this.transcripts.read();
    this.#echoes.beginTurn();
  }

  /** Closes all that the turn leaves open. */
  endTurn(wasCutShort: boolean): void {
    this.transcripts.read();
    this.words.endTurn();
    this.#hasCause = false;
    this.#closingText = '';
    this.calls.endTurn(wasCutShort);
    if (this.#compactionId) this.#eventLog.add({ type: 'compaction', id: this.#compactionId, status: 'failed' });
    this.#compactionId = undefined;
    this.#subagents.clear();
    if (!wasCutShort) this.#echoes.forget();
    this.#eventLog.markHistory(this.transcripts.spans);
  }

  #take(entry: TranscriptEntry): void {
    this.words.noteRecord();
    if (['user', 'tool', 'thought'].includes(entry.type)) this.#closingText = '';
    switch (entry.type) {
      case 'user':
        this.#takeUser(entry);
        break;
      case 'text':
        this.#closingText = entry.text.trim();
        this.words.recorded(entry);
        break;
      case 'tool':
        this.#takeCall(entry.call);
        break;
      case 'compaction':
        this.#eventLog.add({ ...entry, id: this.#compactionId ?? entry.id });
        this.#compactionId = undefined;
        break;
      case 'thought':
      case 'tasks':
      case 'notice':
        this.#eventLog.add(entry);
        break;
      default:
        this.#takeMarker(entry);
    }
  }

  #takeUser(entry: Extract<TranscriptEntry, { type: 'user' }>): void {
    const kind = this.#echoes.take(entry.text);
    if (kind === 'straggler') return;
    if (kind === 'new') this.#showUser(entry);
    this.#takeCause();
    this.promptRecorded.emit();
  }

  #takeMarker(marker: TranscriptMarker): void {
    if (marker.type === 'task-ended') this.#subagents.delete(marker.taskId);
    if (marker.type === 'self-started') this.#takeCause();
    if (['turn-over', 'interrupted', 'api-error'].includes(marker.type)) this.words.forgetLastTurn();
    this.markers.emit(marker);
  }

  #takeCause(): void {
    this.#hasCause = true;
    this.words.forgetLastTurn();
    this.words.release(CAUSE_RECORD);
  }

  #takeCall(call: ToolCall): void {
    this.calls.record(call);
    this.words.release(`call ${call.id}`);
    if (call.status === 'pending') return;
    if (!call.parentId) this.words.endExplanation();
    this.words.release(`result ${call.id}`);
  }

  #showUser(event: ConversationEvent): void {
    this.words.forgetExplanation();
    this.#eventLog.add(event);
    this.#remember();
  }

  #remember(): void {
    try {
      this.transcripts.remember();
    } catch (error) {
      this.notice('warning', messageOf(error));
    }
  }
}
