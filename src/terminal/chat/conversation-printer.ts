import { isQuestionTool } from '../../claude/tools/tools.ts';
import { oneLine, printable } from '../../lib/text.ts';
import { COMPACTION_TEXTS, type SessionEvent } from '../../model/events.ts';
import { describeCardOutcome, warningOf } from '../../model/outcomes.ts';
import type { SessionStatus } from '../../model/session.ts';
import { hasEnded, type Task, type ToolCall } from '../../model/tools.ts';
import type { Paint } from '../tty/style.ts';
import { SubagentLines } from './subagent-lines.ts';

export const USER_PROMPT = '› ';

const TOOL_LINE_LIMIT = 200;

const NOTICE_COLOURS = { info: 'dim', warning: 'yellow', error: 'red' } as const;

export interface PrinterOutput {
  /** What Claude wrote. */
  reply(text: string): void;
  /** Everything else. */
  aside(text: string): void;
  paint: Paint;
  /** The reply goes elsewhere than the rest, so what a subagent does meanwhile must leave its lines whole. */
  isReplyApart?: boolean;
}

/** Turns events into lines: Claude's text as it streams, a line for each tool once it has ended, and notices. */
export class ConversationPrinter {
  readonly #output: PrinterOutput;
  readonly #subagents: SubagentLines;
  readonly #running = new Map<string, ToolCall>();
  readonly #ended = new Set<string>();
  /** The calls whose card's outcome was shown. */
  readonly #asked = new Set<string>();
  #lastMessageId: string | undefined;
  #inMidLine = false;
  #currentTask: string | undefined;

  constructor(output: PrinterOutput) {
    this.#output = output;
    this.#subagents = new SubagentLines({
      write: output.aside,
      endReplyLine: () => output.isReplyApart || this.#endReplyLine(),
      paint: output.paint,
    });
  }

  get isInMidLine(): boolean {
    return this.#inMidLine || this.#subagents.isInMidLine;
  }

  /** One line on what Claude is doing: the newest call that has yet to end, or else what its spinner says. */
  activity({ doing }: Pick<SessionStatus, 'doing'>, limit = TOOL_LINE_LIMIT): string {
    const tool = [...this.#running.values()].findLast(({ isBackground }) => !isBackground)?.title;
    return printable(oneLine(tool ? `… ${tool}` : (doing ?? '… Working'), limit));
  }

  print(event: SessionEvent): void {
    const { paint } = this.#output;
    switch (event.type) {
      case 'text':
        this.#printText(event.text, event.messageId);
        break;
      case 'subagent-text':
        this.#subagents.print({ ...event, title: this.#running.get(event.parentId)?.title ?? 'A subagent' });
        break;
      case 'message': {
        const warning = warningOf(event.message);
        if (warning) this.notice(warning, 'warning');
        break;
      }
      case 'card-closed':
        // A question's card is named after its call.
        this.#asked.add(event.cardId.replace(/-questions$/, ''));
        this.notice(describeCardOutcome(event.outcome));
        break;
      case 'user':
        this.aside(paint('bold', USER_PROMPT + printable(event.text.trimEnd()).replaceAll('\n', '\n  ')));
        break;
      case 'tool':
        this.#printTool(event.call);
        break;
      case 'tasks':
        this.#printTasks(event.tasks);
        break;
      case 'notice':
        this.notice(event.text, event.level);
        break;
      case 'compaction':
        this.notice(COMPACTION_TEXTS[event.status]);
        break;
      case 'turn-end':
        for (const { id, isBackground } of this.#running.values()) if (!isBackground) this.#running.delete(id);
        this.endLine();
        break;
    }
  }

  notice(text: string, level: keyof typeof NOTICE_COLOURS = 'info'): void {
    this.aside(this.#output.paint(NOTICE_COLOURS[level], printable(text)));
  }

  /** Prints lines that are safe to print already. */
  aside(lines: string): void {
    this.endLine();
    this.#output.aside(lines.endsWith('\n') ? lines : `${lines}\n`);
  }

  endLine(): void {
    this.#endReplyLine();
    this.#subagents.end();
  }

  #endReplyLine(): void {
    if (this.#inMidLine) this.#output.reply('\n');
    this.#inMidLine = false;
  }

  #printText(text: string, messageId: string): void {
    if (text === '') return;
    if (!this.#output.isReplyApart) this.#subagents.giveWay();
    if (messageId !== this.#lastMessageId && this.#lastMessageId !== undefined) {
      this.#endReplyLine();
      this.#output.reply('\n');
    }
    this.#lastMessageId = messageId;
    this.#output.reply(printable(text));
    this.#inMidLine = !text.endsWith('\n');
  }

  #printTool(call: ToolCall): void {
    if (this.#ended.has(call.id)) return;
    const { paint } = this.#output;
    if (!hasEnded(call)) {
      const before = this.#running.get(call.id);
      this.#running.set(call.id, call);
      if (!before && !call.parentId) this.#endReplyLine();
      if (call.isBackground && call.status === 'running' && !(before?.isBackground && before.status === 'running'))
        this.#printCallLine(call, '…', `${oneLine(call.title, TOOL_LINE_LIMIT)} (in the background)`);
      return;
    }
    this.#running.delete(call.id);
    this.#ended.add(call.id);
    const failed = call.status === 'failed';
    const mark = failed ? paint('red', '✗') : paint('green', '✓');
    const answers = isQuestionTool(call.name) && !failed && !this.#asked.has(call.id) ? resultText(call) : undefined;
    const summary = oneLine([call.title, failed && failureReason(call)].filter(Boolean).join(': '), TOOL_LINE_LIMIT);
    for (const line of answers?.replace(/^- /gm, '').split('\n') ?? [summary]) this.#printCallLine(call, mark, line);
  }

  #printCallLine({ parentId }: ToolCall, mark: string, line: string): void {
    const { aside, paint, isReplyApart } = this.#output;
    if (!parentId || !isReplyApart) this.#endReplyLine();
    this.#subagents.end();
    aside(`${parentId ? '  ' : ''}${mark} ${paint('dim', printable(line))}\n`);
  }

  #printTasks(tasks: Task[]): void {
    const index = tasks.findIndex(({ status }) => status === 'in_progress');
    const title = tasks[index]?.title;
    if (title && title !== this.#currentTask) this.notice(`Task ${index + 1} of ${tasks.length}: ${title}`);
    this.#currentTask = title;
  }
}

function failureReason(call: ToolCall): string | undefined {
  return call.shell?.exitCode ? `exit code ${call.shell.exitCode}` : resultText(call);
}

function resultText({ result }: ToolCall): string | undefined {
  return result.find((content) => 'text' in content)?.text;
}
