import type { SessionUpdate, StateUpdate, SubagentUpdate } from '@agentclientprotocol/sdk/unstable';
import { asFields, asText } from '../../lib/fields.ts';
import type { SessionEvent } from '../../model/events.ts';
import type { Addressed } from '../client.ts';

type CallUpdate = Extract<SessionUpdate, { sessionUpdate: 'tool_call' | 'tool_call_update' }>;

interface Child {
  sessionId: string;
  isOver: boolean;
  canCancel: boolean;
  openCards: Set<string>;
  lastMessageId?: string;
}

/** A subagent's session is named after its session and the call that began it. */
export function splitChildId(sessionId: string): { rootId: string; callId?: string } {
  const [rootId = '', callId] = sessionId.split('/');
  return { rootId, callId };
}

/** Says which session each update is for. A client that knows of subagents gets a session for each. It does no I/O. */
export class Subagents {
  readonly #rootId: string;
  readonly #isExposed: boolean;
  /** By the id of the call that began each. */
  readonly #children = new Map<string, Child>();
  /** The subagent that made each call. */
  readonly #makers = new Map<string, string>();

  constructor(rootId: string, isExposed: boolean) {
    this.#rootId = rootId;
    this.#isExposed = isExposed;
  }

  /** The session in which the calls that this one leads to are shown. */
  sessionUnder(parentId: string | undefined): string {
    return this.#children.get(parentId ?? '')?.sessionId ?? this.#rootId;
  }

  address(update: SessionUpdate): Addressed[] {
    const isCall = update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update';
    if (!this.#isExposed || !isCall) return [{ sessionId: this.#rootId, update }];
    const { toolCallId } = update;
    const maker = asText(asFields(update._meta?.claudeCode).parentToolUseId);
    if (maker) this.#makers.set(toolCallId, maker);
    const sessionId = this.#sessionOf(toolCallId);
    // A row of our own has no name.
    const opening =
      update.sessionUpdate === 'tool_call' && update.kind === 'think' && update.name ? this.#begin(update) : [];
    const child = this.#children.get(toolCallId);
    if (!child) return [{ sessionId, update }];
    const content = update.content && [...update.content, { type: 'session', sessionId: child.sessionId } as const];
    return [
      ...opening,
      ...this.#progress(child, update),
      { sessionId, update: { ...update, ...(content && { content }) } },
    ];
  }

  /** Unset for a subagent that has no session of its own. */
  words({ text, messageId, parentId }: Extract<SessionEvent, { type: 'subagent-text' }>): Addressed[] | undefined {
    const child = this.#children.get(parentId);
    if (!child) return undefined;
    const isNext = (child.lastMessageId ?? messageId) !== messageId;
    child.lastMessageId = messageId;
    const content = { type: 'text', text: isNext ? `\n\n${text}` : text } as const;
    return [{ sessionId: child.sessionId, update: { sessionUpdate: 'agent_message_chunk', messageId, content } }];
  }

  cardRaised(cardId: string, parentId = ''): Addressed[] {
    const cards = this.#children.get(parentId)?.openCards.add(cardId);
    return cards?.size === 1 ? this.#tell(parentId, { state: { state: 'requires_action' } }) : [];
  }

  cardClosed(cardId: string): Addressed[] {
    return [...this.#children].flatMap(([callId, { openCards, isOver }]) => {
      const goesOn = openCards.delete(cardId) && openCards.size === 0 && !isOver;
      return goesOn ? this.#tell(callId, { state: { state: 'running' } }) : [];
    });
  }

  /** Only a subagent that runs in the background can be stopped by itself. */
  stoppable(callIds: (string | undefined)[]): Addressed[] {
    return [...this.#children].flatMap(([callId, child]) => {
      if (child.canCancel === callIds.includes(callId)) return [];
      child.canCancel = !child.canCancel;
      return this.#tell(callId, { capabilities: child.canCancel ? { cancel: {} } : null });
    });
  }

  forget(): void {
    this.#children.clear();
    this.#makers.clear();
  }

  #begin({ toolCallId, title, content }: CallUpdate): Addressed[] {
    const sessionId = `${this.#rootId}/${toolCallId}`;
    this.#children.set(toolCallId, { sessionId, isOver: false, canCancel: false, openCards: new Set() });
    const [task] = content ?? [];
    const told = task?.type === 'content' && task.content.type === 'text' ? task.content.text : '';
    return [
      ...this.#tell(toolCallId, { title, state: { state: 'running' } }),
      ...message(sessionId, 'task', told, {
        senderSessionId: this.#sessionOf(toolCallId),
        recipientSessionId: sessionId,
      }),
    ];
  }

  /** A report can come after its call has ended, and then replaces the one before. */
  #progress(child: Child, { toolCallId, status, rawOutput }: CallUpdate): Addressed[] {
    const parties = { senderSessionId: child.sessionId, recipientSessionId: this.#sessionOf(toolCallId) };
    const report = message(child.sessionId, 'report', asText(asFields(rawOutput).output), parties);
    if (status !== 'completed' && status !== 'failed') return report;
    child.isOver = true;
    // A call that failed with nothing to say was cut off.
    const cutOff: StateUpdate = report.length > 0 ? { state: 'idle' } : { state: 'idle', stopReason: 'cancelled' };
    const state: StateUpdate = status === 'completed' ? { state: 'idle', stopReason: 'end_turn' } : cutOff;
    return [...(status === 'completed' ? report : []), ...this.#tell(toolCallId, { state })];
  }

  #tell(callId: string, news: Omit<SubagentUpdate, 'sessionId'>): Addressed[] {
    const update = { sessionUpdate: 'subagent_update', sessionId: this.sessionUnder(callId), ...news } as const;
    return [{ sessionId: this.#sessionOf(callId), update }];
  }

  #sessionOf(callId: string): string {
    return this.sessionUnder(this.#makers.get(callId));
  }
}

function message(
  sessionId: string,
  messageId: string,
  text: string,
  parties: { senderSessionId: string; recipientSessionId: string },
): Addressed[] {
  if (!text) return [];
  return [
    {
      sessionId,
      update: { sessionUpdate: 'session_message', messageId, ...parties, content: [{ type: 'text', text }] },
    },
  ];
}
