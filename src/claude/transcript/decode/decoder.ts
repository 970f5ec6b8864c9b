import { asCount, asFields, asFieldsList, asText, type Fields } from '../../../lib/fields.ts';
import { codeBlock } from '../../../lib/text.ts';
import { addTokens, type Tokens, totalOf } from '../../../model/tokens.ts';
import { blocksOf, bounded, textsOf, withoutReminders } from '../../tools/content.ts';
import type { TranscriptRecord } from '../file/records.ts';
import { OpenCalls, type TaskReport, taskReportsIn } from './calls.ts';
import { saying } from './causes.ts';
import { apiErrorKind, type TranscriptEntry } from './entries.ts';
import { notice, noticesOf } from './notices.ts';
import { Titles } from './titles.ts';
import { type Utterance, utteranceOf } from './user-words.ts';

/** Claude Code writes this in the model's name to close a turn that was cut off. Nobody ever saw it. */
const FILLER_REPLY = 'No response requested.';
/** These tags mark what the model took from its memory files. Claude Code hides them, also from the streaming hook. */
export const MEMORY_TAGS = /<\/?cc-memory\b[^<>]*>/g;

/** Releases up to 0.1.0 wrote this after a rewind, only so that there was a record. */
const REWIND_ANCHOR = '/reload-skills (keeps the rewind)';

/** Turns the records of one transcript into entries, for live output and replay alike. It does no I/O. */
export class TranscriptDecoder {
  readonly #calls: OpenCalls;
  readonly #titles = new Titles();
  #counted: { messageId: unknown; tokens: Tokens } | undefined;
  #isInAnchor = false;
  /** The last reply came from the mod, and may be later than the file's next prompt or end of a turn. */
  #isAheadOfFile = false;
  #lastWords = '';
  #queue: string[] = [];

  constructor(cwd: string) {
    this.#calls = new OpenCalls(cwd);
  }

  decode(record: TranscriptRecord): TranscriptEntry[] {
    const utterance = utteranceOf(record);
    if (record.type === 'assistant') this.#isAheadOfFile = !record.timestamp;
    const isBetweenTurns =
      record.subtype === 'turn_duration' || (record.type === 'user' && utterance?.type === 'words');
    const lost = isBetweenTurns && !this.#isAheadOfFile ? this.#calls.abandon({ background: false }) : [];
    return [...lost, ...(utterance ? this.#utterance(utterance, record) : this.#record(record))];
  }

  /** Ends the call that started a background subagent, whose report is known from elsewhere. */
  completeSubagent(callId: string): TranscriptEntry[] {
    return this.#calls.report({ callId, status: 'completed', summary: '', result: '' });
  }

  /** Ends the calls that are still open, for a transcript that will not go on. */
  end(): TranscriptEntry[] {
    return this.#calls.abandon({ background: true });
  }

  #record(record: TranscriptRecord): TranscriptEntry[] {
    if (record.type === 'assistant') return this.#assistant(record);
    if (record.type === 'user') return record.isCompactSummary ? [compaction(record)] : this.#results(record);
    if (record.type === 'queue-operation') return this.#queued(record);
    if (record.subtype === 'turn_duration') {
      const subagents =
        (asCount(record.pendingBackgroundAgentCount) ?? 0) + (asCount(record.pendingWorkflowCount) ?? 0);
      return [{ type: 'turn-over', subagents }];
    }
    const title = this.#titles.changedBy(record);
    if (title) return [{ type: 'title', title }];
    if (record.type === 'relocated') return [{ type: 'moved', folder: asText(record.relocatedCwd) }];
    const words = record.type === 'system' ? asText(record.content) : '';
    const isUnknownCommand = words.startsWith('Unknown command:');
    const isRejection = isUnknownCommand || /^UserPrompt\w+ operation blocked|^Operation stopped by hook/.test(words);
    return isRejection
      ? [...noticesOf(record), { type: 'prompt-rejected', words, isUnknownCommand }]
      : noticesOf(record);
  }

  #utterance(utterance: Utterance, record: TranscriptRecord): TranscriptEntry[] {
    const messageId = asText(record.uuid);
    // A message that has joined a running turn is an attachment, and begins nothing.
    const recordId = (record.type === 'user' && messageId) || undefined;
    const followsAnchor = this.#isInAnchor;
    this.#isInAnchor = utterance.type === 'command' && utterance.text === REWIND_ANCHOR;
    if (this.#isInAnchor || (followsAnchor && utterance.type === 'command-output')) return [];
    switch (utterance.type) {
      case 'words':
        this.#lastWords = utterance.text;
        return [
          {
            type: 'user',
            text: utterance.text,
            recordId,
            ...(utterance.images.length > 0 && { images: utterance.images }),
          },
        ];
      case 'command': {
        // Older versions write `/compact` twice: as it was typed, and as a command.
        const isRepeat = utterance.text === this.#lastWords;
        this.#lastWords = '';
        return isRepeat ? [] : [{ type: 'user', text: utterance.text }];
      }
      case 'command-output':
        return [...output('printed', commandOutput(utterance.text), messageId), { type: 'command-over' }];
      case 'shell-output':
        return output('printed', utterance.text && codeBlock(bounded(utterance.text)), messageId);
      case 'interruption':
        return [{ type: 'interrupted' }];
      case 'notifications':
        return [...taskReportsIn(utterance.text).flatMap((report) => this.#told(report)), { type: 'self-started' }];
      case 'causes':
        return [...utterance.texts.flatMap((text) => notice('info', text)), { type: 'self-started' }];
    }
  }

  /** A report that no call has shown, as of a subagent that the user resumed, goes into the notice. */
  #told(report: TaskReport): TranscriptEntry[] {
    const { taskId, callId, status, summary, result } = report;
    const ended = this.#calls.report(report);
    const heading = summary.replace(/\.$/, '') || 'Background work has ended';
    const cause = notice('info', saying(heading, this.#calls.takeReported(callId) ? '' : result));
    return status ? [...ended, { type: 'task-reported', taskId }, ...cause] : cause;
  }

  /** A subagent's report is queued as it ends, which can be long before Claude is told. */
  #queued({ content, operation }: TranscriptRecord): TranscriptEntry[] {
    const reports = taskReportsIn(asText(content));
    if (reports.length === 0) return [this.#changeQueue(operation, asText(content))];
    return reports.flatMap((report): TranscriptEntry[] => {
      const isOver = report.status && operation === 'enqueue';
      return isOver ? [...this.#calls.report(report), { type: 'task-finished', taskId: report.taskId }] : [];
    });
  }

  /** A `dequeue` does not say what it took, and people's messages go first. */
  #changeQueue(operation: unknown, text: string): TranscriptEntry {
    const hasGrown = operation === 'enqueue';
    const leaving = Math.max(0, this.#queue.indexOf(text));
    if (hasGrown) this.#queue = [...this.#queue, text];
    else this.#queue = this.#queue.toSpliced(leaving, 1);
    return { type: 'queue', texts: this.#queue, hasGrown };
  }

  #assistant(record: TranscriptRecord): TranscriptEntry[] {
    const message = asFields(record.message);
    const blocks = blocksOf(message.content);
    if (record.isApiErrorMessage) {
      const kind = message.stop_reason === 'refusal' ? 'refusal' : apiErrorKind(record.error);
      return [{ type: 'api-error', kind, message: textsOf(blocks).join('\n') }];
    }
    // At a cancel it also writes the last thought that it had on its screen again, even one of an earlier turn.
    const isFiller = textsOf(blocks).join('') === FILLER_REPLY || blocks.every(({ type }) => type === 'thinking');
    if (message.model === '<synthetic>' && isFiller) return [];
    const entries = blocks.flatMap((block, index) => this.#block(block, `${asText(record.uuid)}:${index}`));
    return [...entries, ...this.#usage(message, record)];
  }

  #block(block: Fields, messageId: string): TranscriptEntry[] {
    // The API runs a server tool itself, and the call and its result are blocks of one reply.
    if (asText(block.type).endsWith('tool_use')) return this.#calls.begin(block);
    if (asText(block.type).endsWith('tool_result')) return this.#calls.finish(serverResult(block), undefined);
    if (block.type === 'text') return output('text', asText(block.text).replace(MEMORY_TAGS, ''), messageId);
    const thought = block.type === 'thinking' ? asText(block.thinking) : '';
    return thought ? [{ type: 'thought', text: thought, messageId }] : [];
  }

  /** Each block of a message has a record, and each of those the message's count so far. */
  #usage({ id: messageId, usage }: Fields, { requestedModel, effort }: Fields): TranscriptEntry[] {
    const tokens = tokensIn(usage);
    const spent = addTokens(tokens, this.#counted?.messageId === messageId ? this.#counted?.tokens : undefined, -1);
    if (totalOf(spent) <= 0) return [];
    this.#counted = { messageId, tokens };
    const ranOn = { model: asText(requestedModel) || undefined, effort: asText(effort) || undefined };
    return [{ type: 'context-used', tokens: totalOf(tokens), spent, ...ranOn }];
  }

  #results({ message, toolUseResult }: TranscriptRecord): TranscriptEntry[] {
    const results = blocksOf(asFields(message).content).filter(({ type }) => type === 'tool_result');
    return results.flatMap((result) => this.#calls.finish(result, results.length === 1 ? toolUseResult : undefined));
  }
}

/** Reads the `usage` of an API message. */
export function tokensIn(usage: unknown): Tokens {
  const count = (field: string): number => asCount(asFields(usage)[field]) ?? 0;
  return {
    input: count('input_tokens'),
    output: count('output_tokens'),
    cacheRead: count('cache_read_input_tokens'),
    cacheWrite: count('cache_creation_input_tokens'),
  };
}

function serverResult({ tool_use_id, content, is_error }: Fields): Fields {
  const { text, stdout, error_code: error } = asFields(content);
  const lines = asFieldsList(content).map(
    (part) => asText(part.text) || `${asText(part.title)} ${asText(part.url)}`.trim(),
  );
  const said = asText(error) || asText(text) || asText(stdout) || asText(content) || lines.join('\n');
  return { tool_use_id, content: said, is_error: is_error === true || error !== undefined };
}

function output(type: 'text' | 'printed', text: string, messageId: string): TranscriptEntry[] {
  return text ? [{ type, text, messageId }] : [];
}

/** A command's output is laid out for a terminal, so more than a line of it needs a fixed-width block. */
function commandOutput(text: string): string {
  if (text.startsWith('Compacted (')) return 'Compacted.';
  if (text === '(no content)') return '';
  return text.includes('\n') ? codeBlock(bounded(text)) : bounded(text.trim());
}

/** The summary comes wrapped in instructions for the model. */
function compaction({ uuid, message }: TranscriptRecord): TranscriptEntry {
  const summary = withoutReminders(textsOf(blocksOf(asFields(message).content)).join('\n'))
    .replace(/^This session is being continued.*\s+(<tools-used-before-summary>.*\s+)?(Summary:\n)?/, '')
    .replace(/\n\nIf you need specific details from before compaction.*$/s, '');
  return { type: 'compaction', id: asText(uuid), status: 'completed', summary: bounded(summary.trim()) };
}
