import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type * as acp from '@agentclientprotocol/sdk/unstable';
import { hasEnded, isInResult, type ToolCall, type ToolContent, type ToolStatus } from '../../model/tools.ts';
import type { Abilities } from '../client.ts';
import { fitsTitle, toolContent, withOutcome } from './content.ts';

const STATUSES: Record<ToolStatus, acp.ToolCallStatus> = {
  pending: 'pending',
  running: 'in_progress',
  completed: 'completed',
  failed: 'failed',
};

/** A row is sent whole at each word, so it has only this much of the end of what a subagent wrote. */
const NOTES_LENGTH = 4000;

/** A call with all that it does and all that came of it. */
function describeCall(call: ToolCall, notes: ToolContent[] = []): acp.ToolCall {
  const noted = { ...call, result: [...notes, ...call.result] };
  const { title, content } = call.question ? questionRow(noted, call.question.answer) : plainRow(noted);
  return {
    toolCallId: call.id,
    name: call.name,
    title,
    kind: call.kind,
    status: STATUSES[call.status],
    content: content.map(toolContent),
    locations: call.locations,
    rawInput: call.input,
    rawOutput: hasEnded(call) ? rawOutput(call) : undefined,
    _meta: { claudeCode: { toolName: call.name, parentToolUseId: call.parentId } },
  };
}

interface Row {
  title: string;
  content: ToolContent[];
}

/** A command of one short line is its own title, and stands there alone. */
function plainRow({ title, details, result }: ToolCall): Row {
  return { title, content: [...withoutCode(title, details), ...result] };
}

/** Its card shows the options. The row holds the question once, and then the answer beside it. */
function questionRow({ title, details, result }: ToolCall, answer: string | undefined): Row {
  if (answer === undefined) return { title, content: result };
  const answered = withOutcome(title, answer);
  const saysAll = details.length === 1 && answered.includes(title) && fitsTitle(answered);
  return { title: answered, content: saysAll ? [] : result };
}

function withoutCode(text: string, details: ToolContent[]): ToolContent[] {
  return details.filter((part) => part.type !== 'code' || part.text !== text);
}

/** Always an object: older clients drop the whole update over anything else. */
function rawOutput({ shell, result }: ToolCall): Record<string, unknown> {
  const output = shell?.output ?? result.flatMap((part) => ('text' in part ? part.text : [])).join('\n');
  return { output, exitCode: shell?.exitCode };
}

interface OpenCall {
  /** What the client has now. */
  shown: acp.ToolCall;
  /** Set for a command in a terminal block: how much of its output the client has. */
  terminal?: { sent: number };
}

/** Tells the client of each call once, then only of what changes, and of its end once. */
export class ToolCalls {
  readonly #can: Abilities;
  readonly #open = new Map<string, OpenCall>();
  /** Only a digest of each ended call's content is kept, so that a long history costs little. */
  readonly #ended = new Map<string, string>();
  /** Calls of which a card's own rows have told all. */
  readonly #stoodInFor = new Set<string>();
  /** The calls that more can be noted under: the open ones, and those that start a subagent. */
  readonly #notable = new Map<string, { call: ToolCall; notes: Map<string, string> }>();

  constructor(can: Abilities) {
    this.#can = can;
  }

  /** The updates that bring the client to this state of the call. */
  update(call: ToolCall): acp.SessionUpdate[] {
    this.#notable.set(call.id, { call, notes: this.#notable.get(call.id)?.notes ?? new Map() });
    const updates = this.#update(call);
    if (hasEnded(call) && call.kind !== 'think') this.#notable.delete(call.id);
    return updates;
  }

  /** Adds Markdown to a call's row, joined to what has the same `noteId`. Unset if there is no such call. */
  note(callId: string, noteId: string, text: string): acp.SessionUpdate[] | undefined {
    const { call, notes } = this.#notable.get(callId) ?? {};
    notes?.set(noteId, (notes.get(noteId) ?? '') + text);
    return call && this.#update(call);
  }

  #update(call: ToolCall): acp.SessionUpdate[] {
    const next = this.#describe(call);
    const open = this.#open.get(call.id);
    if (open) return this.#change(open, next, call.shell);
    // Buttons bring rows of their own, so there a question gets this one only if it ends without having had any.
    const awaitsButtons = call.question && !this.#can.forms && !hasEnded(call);
    if (awaitsButtons || this.#stoodInFor.has(call.id)) return [];
    if (this.#ended.has(call.id)) return this.#amend(next);
    if (!this.#can.terminalOutput || !call.shell) return this.#announce({ shown: next });
    // A terminal block must exist before it can take output, also for a command that has ended already.
    const begun = hasEnded(call) ? this.#describe({ ...call, status: 'running' }) : next;
    return [...this.#announce({ shown: begun, terminal: { sent: 0 } }), ...this.#update(call)];
  }

  output(toolCallId: string, data: string): acp.SessionUpdate[] {
    const open = this.#open.get(toolCallId);
    if (!open?.terminal) return [];
    open.terminal.sent += data.length;
    const _meta = { ...open.shown._meta, terminal_output: { terminal_id: toolCallId, data } };
    return [{ sessionUpdate: 'tool_call_update', toolCallId, _meta }];
  }

  /** All that must be read before the call is allowed. A terminal block has nothing to show yet. */
  describeForCard(call: ToolCall): acp.ToolCall {
    const described = describeCall({ ...call, question: undefined });
    if (!call.shell) return described;
    // CodeCompanion shows nothing but the title. Only a client with terminal blocks is sure to show a long one whole.
    const title = call.shell.command;
    if (!this.#can.terminalOutput) return { ...described, title };
    return { ...described, title, content: withoutCode(title, call.details).map(toolContent) };
  }

  standInFor(callId: string): void {
    this.#stoodInFor.add(callId);
  }

  /** Comes before a card: some clients want a call that they have seen, and most let the card overwrite it. */
  showCard(call: acp.ToolCall): acp.SessionUpdate[] {
    const open = this.#open.get(call.toolCallId);
    if (open) open.shown = { ...open.shown, ...call };
    return open || this.#ended.has(call.toolCallId) ? [] : this.#announce({ shown: call });
  }

  /** Ends a call that the session will not end: one that stood for a card, or one that was cut off. */
  end(toolCallId: string, last: { status: 'completed' | 'failed' } & Partial<acp.ToolCall>): acp.SessionUpdate[] {
    const open = this.#open.get(toolCallId);
    return open ? this.#change(open, { ...open.shown, ...last }) : [];
  }

  forget(): void {
    this.#open.clear();
    this.#ended.clear();
    this.#stoodInFor.clear();
    this.#notable.clear();
  }

  failAll({ background }: { background: boolean }): acp.SessionUpdate[] {
    const lost = [...this.#open.keys()].filter((id) => background || !this.#notable.get(id)?.call.isBackground);
    return lost.flatMap((id) => this.end(id, { status: 'failed' }));
  }

  #describe(call: ToolCall): acp.ToolCall {
    const notes = this.#notesOf(call);
    const described = describeCall(call, notes);
    if (!this.#can.terminalOutput || !call.shell) return described;
    // A command that never ran would be an empty terminal, and its result says why.
    if (call.status === 'failed' && call.shell.output === undefined && !this.#open.get(call.id)?.terminal?.sent)
      return { ...described, title: call.shell.command, content: [...notes, ...call.result].map(toolContent) };
    const rest = [...notes, ...(call.shell.output === undefined ? call.result : [])].map(toolContent);
    // A terminal block shows its title as the command.
    return { ...described, title: call.shell.command, content: [{ type: 'terminal', terminalId: call.id }, ...rest] };
  }

  #notesOf(call: ToolCall): ToolContent[] {
    const notes = [...(this.#notable.get(call.id)?.notes.values() ?? [])].filter((note) => !isInResult(call, note));
    const text = notes.join('\n\n');
    const end = text.length > NOTES_LENGTH ? `…${text.slice(-NOTES_LENGTH).replace(/^\S{1,40}/, '')}` : text;
    return end ? [{ type: 'markdown', text: end }] : [];
  }

  #announce(open: OpenCall): acp.SessionUpdate[] {
    const { shown, terminal } = open;
    this.#remember(open);
    const _meta = terminal ? { ...shown._meta, terminal_info: { terminal_id: shown.toolCallId } } : shown._meta;
    return [{ sessionUpdate: 'tool_call', ...shown, _meta }];
  }

  #change({ shown, terminal }: OpenCall, next: acp.ToolCall, shell?: ToolCall['shell']): acp.SessionUpdate[] {
    const { toolCallId, _meta } = next;
    const changed = changedFields(shown, next);
    const exits = terminal && isOver(next);
    const rest = exits ? shell?.output?.slice(terminal.sent) : undefined;
    const updates = rest ? this.output(toolCallId, rest) : [];
    this.#remember({ shown: next, terminal });
    if (Object.keys(changed).length === 0) return updates;
    const exit_code = shell?.exitCode ?? (next.status === 'completed' ? 0 : 1);
    const exit = exits ? { terminal_exit: { terminal_id: toolCallId, exit_code, signal: null } } : {};
    return [...updates, { sessionUpdate: 'tool_call_update', toolCallId, ...changed, _meta: { ..._meta, ...exit } }];
  }

  /** A subagent's report can come after its call has ended. */
  #amend({ toolCallId, content, rawOutput, _meta }: acp.ToolCall): acp.SessionUpdate[] {
    const digest = digestOf(content);
    if (this.#ended.get(toolCallId) === digest) return [];
    this.#ended.set(toolCallId, digest);
    return [{ sessionUpdate: 'tool_call_update', toolCallId, content, rawOutput, _meta }];
  }

  #remember(call: OpenCall): void {
    const { toolCallId, content } = call.shown;
    if (isOver(call.shown)) {
      this.#open.delete(toolCallId);
      this.#ended.set(toolCallId, digestOf(content));
    } else {
      this.#open.set(toolCallId, call);
    }
  }
}

function isOver({ status }: acp.ToolCall): boolean {
  return status === 'completed' || status === 'failed';
}

function changedFields(before: acp.ToolCall, after: acp.ToolCall): Partial<acp.ToolCall> {
  const known: Record<string, unknown> = before;
  return Object.fromEntries(Object.entries(after).filter(([name, value]) => !isDeepStrictEqual(known[name], value)));
}

function digestOf(content: acp.ToolCall['content']): string {
  return createHash('sha1')
    .update(JSON.stringify(content ?? []))
    .digest('base64');
}
