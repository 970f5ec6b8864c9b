import { randomUUID } from 'node:crypto';
import type { CursorAnchor, SessionUpdate } from '@agentclientprotocol/sdk/unstable';
import { COMPACTION_TEXTS, type SessionEvent } from '../../model/events.ts';
import { describeCardOutcome, warningOf } from '../../model/outcomes.ts';
import type { ToolCall } from '../../model/tools.ts';
import type { Abilities } from '../client.ts';
import { plainText, textContent } from './content.ts';
import { ToolCalls } from './tool-calls.ts';

type EventOf<Type> = Extract<SessionEvent, { type: Type }>;
type ChunkKind = 'user_message_chunk' | 'agent_message_chunk' | 'agent_thought_chunk';

/** Turns a conversation's events into the updates that one client can show. It does no I/O. */
export class Conversation {
  readonly calls: ToolCalls;
  readonly #can: Abilities;
  /** The text that the client's view ends with, if it ends with text. */
  #tail: { kind: ChunkKind; messageId: string; ending: string } | undefined;
  #lastShown: CursorAnchor | undefined;
  #noticeId = '';
  #thinkingId: string | undefined;

  constructor(can: Abilities) {
    this.#can = can;
    this.calls = new ToolCalls(can);
  }

  /** A `notice` may fade unseen, so an error is never one. */
  live(event: SessionEvent): SessionUpdate[] {
    if (event.type !== 'notice' || event.level === 'error' || !this.#can.notices) return this.stored(event);
    const [title = '', ...rest] = event.text.trim().split('\n');
    return [{ sessionUpdate: 'notice', severity: event.level, title, description: rest.join('\n') || undefined }];
  }

  /** A client presents a `notice` as news, so one from the past is always text. */
  stored(event: SessionEvent): SessionUpdate[] {
    switch (event.type) {
      case 'user':
        return this.#user(event);
      case 'text':
        return this.#text('agent_message_chunk', event.text, event.messageId);
      case 'thought':
        return this.#text('agent_thought_chunk', event.text, event.messageId);
      case 'notice':
        if (!event.text) return [];
        if (event.isModAbsent) return [rowFor(event.text)];
        this.#noticeId = randomUUID();
        return this.#text('agent_message_chunk', plainText(event.text), this.#noticeId);
      case 'message':
        return this.stored({ type: 'notice', level: 'warning', text: warningOf(event.message) ?? '' });
      case 'subagent-text':
        return this.#subagentText(event);
      case 'card-closed':
        return this.#outcome(event);
      case 'compaction':
        return this.#compaction(event);
      case 'tasks': {
        const entries = event.tasks.map(({ title, status }) => ({
          content: title,
          status,
          priority: 'medium' as const,
        }));
        return [{ sessionUpdate: 'plan', entries }];
      }
      case 'tool': {
        const updates = this.calls.update(event.call);
        if (updates[0]?.sessionUpdate === 'tool_call') {
          this.#endText();
          if (!event.call.parentId)
            this.#lastShown = { type: 'tool_call', toolCallId: event.call.id, position: 'after' };
        }
        return this.#can.plans && updates.length > 0 ? [...updates, ...approvedPlan(event.call)] : updates;
      }
      case 'tool-output':
        return this.calls.output(event.callId, event.data);
      default:
        return [];
    }
  }

  /** While no thoughts can be streamed, a row shows, which cannot pass for the model's words. */
  thinking(isThinking: boolean): SessionUpdate[] {
    const shown = this.#thinkingId;
    if (isThinking === (shown !== undefined)) return [];
    if (shown) {
      this.#thinkingId = undefined;
      return this.calls.end(shown, { status: 'completed' });
    }
    this.#thinkingId = `thinking-${randomUUID()}`;
    return this.calls.showCard({
      toolCallId: this.#thinkingId,
      title: 'Thinking',
      kind: 'think',
      status: 'in_progress',
    });
  }

  forget(): void {
    this.#thinkingId = undefined;
    this.#lastShown = undefined;
    this.calls.forget();
    this.#endText();
  }

  /** The client drew its own message as it sent it, which was before any notice about that message's delivery. */
  passOverOwnMessage(): void {
    if (this.#tail?.messageId !== this.#noticeId) this.#endText();
  }

  /** The client has no id for a message of its own, so its cursor stands after what came before. */
  ownMessage({ recordId }: EventOf<'user'>): SessionUpdate[] {
    return this.#cursor(recordId, this.#lastShown);
  }

  /** Something else now stands after the last text, so the next needs no paragraph break. */
  #endText(): void {
    this.#tail = undefined;
  }

  #user({ text, images = [], recordId }: EventOf<'user'>): SessionUpdate[] {
    const messageId = recordId ?? randomUUID();
    const cursor = this.#cursor(recordId, { type: 'user_message', messageId, position: 'before' });
    const pictures = images.map(
      (image): SessionUpdate => ({
        sessionUpdate: 'user_message_chunk',
        messageId,
        content: { type: 'image', ...image },
      }),
    );
    return [...this.#text('user_message_chunk', text, messageId), ...pictures, ...cursor];
  }

  /** Claude Code keeps the first prompt, so there is no cursor before that. */
  #cursor(cursorId: string | undefined, anchor: CursorAnchor | undefined): SessionUpdate[] {
    if (!this.#can.cursors || !cursorId || !this.#lastShown || !anchor) return [];
    const capabilities: object = { rewind: {} };
    return [{ sessionUpdate: 'cursor_update', cursorId, anchor, capabilities }];
  }

  /** Most clients join adjacent chunks whatever their ids, so a new message brings its own paragraph break. */
  #text(kind: ChunkKind, piece: string, messageId: string): SessionUpdate[] {
    if (!piece) return [];
    const tail = this.#tail?.kind === kind ? this.#tail : undefined;
    const text = tail && tail.messageId !== messageId ? paragraphBreak(tail.ending) + piece : piece;
    if (kind === 'agent_message_chunk' && messageId !== this.#noticeId)
      this.#lastShown = { type: 'agent_message', messageId, position: 'after' };
    this.#tail = { kind, messageId, ending: ((tail?.ending ?? '') + text.slice(-2)).slice(-2) };
    return [{ sessionUpdate: kind, messageId, content: { type: 'text', text } }];
  }

  /** Most clients would take a chunk for the main conversation's, so there the words go into their call's row. */
  #subagentText({ text, messageId, parentId }: EventOf<'subagent-text'>): SessionUpdate[] {
    if (!this.#can.subagentChunks) return this.calls.note(parentId, messageId, text) ?? [];
    const _meta = { claudeCode: { parentToolUseId: parentId } };
    return [{ sessionUpdate: 'agent_message_chunk', messageId, content: { type: 'text', text }, _meta }];
  }

  /** In the row of the card's call, or else in one of its own, so that it cannot pass for the model's words. */
  #outcome({ cardId, outcome }: EventOf<'card-closed'>): SessionUpdate[] {
    // A question's row has its answer.
    if (outcome.type === 'answered') return [];
    const words = describeCardOutcome(outcome);
    const inRow = this.calls.note(cardId.replace(/-questions$/, ''), cardId, plainText(`→ ${words}`));
    if (inRow) return inRow;
    this.#endText();
    return this.calls.showCard({ toolCallId: `${cardId}-outcome`, title: words, kind: 'other', status: 'completed' });
  }

  #compaction({ id, status, summary }: EventOf<'compaction'>): SessionUpdate[] {
    if (!this.#can.compaction) return this.#text('agent_message_chunk', COMPACTION_TEXTS[status], `${id}-${status}`);
    this.#endText();
    const update = { sessionUpdate: 'compaction_update', compactionId: id } as const;
    if (!summary || status !== 'completed')
      return [{ ...update, status: status === 'running' ? 'in_progress' : status }];
    // Claude Code tells of the summary only when it is whole. The last update replaces the chunk, and does not repeat it.
    const content = { type: 'text', text: summary } as const;
    return [
      { sessionUpdate: 'compaction_summary_chunk', compactionId: id, content },
      { ...update, status, summary: [content] },
    ];
  }
}

/** The only call that switches the mode and has something to read is the one that puts a plan to the user. */
function approvedPlan({ kind, status, details: [plan], parentId }: ToolCall): SessionUpdate[] {
  const isApproved = kind === 'switch_mode' && status === 'completed' && !parentId && plan?.type === 'markdown';
  return isApproved ? [planUpdate(plan.text)] : [];
}

/** A later plan replaces the one before. */
export function planUpdate(content: string): SessionUpdate {
  return { sessionUpdate: 'plan_update', plan: { type: 'markdown', planId: 'plan', content } };
}

function paragraphBreak(ending: string): string {
  if (ending === '\n\n') return '';
  return ending.endsWith('\n') ? '\n' : '\n\n';
}

/** For a notice about the whole session, which as text would begin Claude's first reply. */
function rowFor(text: string): SessionUpdate {
  const [title = '', rest = ''] = text.split(/(?<=\.) (.*)/s);
  const toolCallId = `notice-${randomUUID()}`;
  return {
    sessionUpdate: 'tool_call',
    toolCallId,
    title,
    kind: 'other',
    status: 'completed',
    content: [textContent(rest)],
  };
}
