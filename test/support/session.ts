import type {
  ContentBlock,
  LoadSessionResponse,
  PromptResponse,
  SessionUpdate,
  ToolCall,
} from '@agentclientprotocol/sdk';
import type { Card } from './card.ts';
import type { Editor } from './editor.ts';
import { until } from './until.ts';

type UpdateKind = SessionUpdate['sessionUpdate'];

/** Narrows a view to part of the stream. A number is a place in it, from `mark()`. */
interface Span {
  after?: Card | number;
  before?: Card | number;
}

/** One ACP session, as its editor sees it. */
export class Session {
  private cardsTaken = 0;

  constructor(
    readonly editor: Editor,
    readonly id: string,
    /** The response to `session/new` or `session/load`. */
    readonly info: LoadSessionResponse,
  ) {}

  /** Gives only how the turn ended. `request` gives the whole response. */
  prompt(content: string | ContentBlock[]) {
    const prompt = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
    const ended = this.request<PromptResponse>('session/prompt', { prompt }).then(({ stopReason }) => ({ stopReason }));
    ended.catch(() => {}); // A test may end with a prompt still open.
    return ended;
  }

  /** Only notifies: the open cards stay for the agent to withdraw, or for the test to `cancel()`. */
  cancel() {
    this.editor.notify('session/cancel', { sessionId: this.id });
  }

  setMode(modeId: string) {
    return this.request('session/set_mode', { modeId });
  }

  close() {
    return this.request('session/close');
  }

  request<Result = Record<string, unknown>>(method: string, params: object = {}) {
    return this.editor.request<Result>(method, { sessionId: this.id, ...params });
  }

  /** The present place in the stream, for `after` and `before`. */
  mark() {
    return this.editor.frames.length;
  }

  updates<Kind extends UpdateKind>(kind?: Kind, { after, before }: Span = {}) {
    return this.editor.frames
      .slice(placeOf(after), placeOf(before))
      .filter(({ method, params }) => method === 'session/update' && params?.sessionId === this.id)
      .map(({ params }) => params?.update as Extract<SessionUpdate, { sessionUpdate: Kind }>)
      .filter((update) => !kind || update.sessionUpdate === kind);
  }

  /** What Claude wrote. `text({ before: card })` is what the user had read when the card came. */
  text(span?: Span) {
    return joinText(this.updates('agent_message_chunk', span));
  }

  thoughts(span?: Span) {
    return joinText(this.updates('agent_thought_chunk', span));
  }

  /** Each tool call with all its updates applied, in the order in which they began. */
  toolCalls(span?: Span) {
    const calls = new Map<string, ToolCall>();
    for (const update of this.updates(undefined, span)) {
      if (update.sessionUpdate !== 'tool_call' && update.sessionUpdate !== 'tool_call_update') continue;
      const { sessionUpdate: _, ...fields } = update;
      const earlier = calls.get(update.toolCallId);
      const changes = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
      if (earlier?._meta) changes._meta = { ...earlier._meta, ...update._meta };
      calls.set(update.toolCallId, { ...earlier, ...changes } as ToolCall);
    }
    return [...calls.values()].filter(({ toolCallId }) => !toolCallId.startsWith('notice-'));
  }

  /** Every card so far, open or not. */
  cards() {
    return this.editor.cards.filter(({ params }) => params.sessionId === this.id);
  }

  /** The oldest card that this method has not yet given out. */
  nextCard() {
    const position = this.cardsTaken++;
    return until(() => this.cards()[position], `card number ${position + 1}`);
  }
}

function placeOf(place?: Card | number) {
  return typeof place === 'object' ? place.index : place;
}

function joinText(chunks: { content: ContentBlock }[]) {
  return chunks.map(({ content }) => (content.type === 'text' ? content.text : '')).join('');
}
