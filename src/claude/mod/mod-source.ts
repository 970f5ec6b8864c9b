import { asFields, asText } from '../../lib/fields.ts';
import { log } from '../../lib/log.ts';
import { Serial } from '../../lib/waiting.ts';
import { CANCELLED, END_TURN, type TurnOutcome } from '../../model/outcomes.ts';
import { totalOf } from '../../model/tokens.ts';
import type { HookEvent } from '../hooks/events.ts';
import type { Emit, Source, TextBefore } from '../stream/events.ts';
import type { Output } from '../stream/output.ts';
import type { Work } from '../stream/work.ts';
import { RECORD_STALLED_MS, REPORT_DUE_MS } from '../timing.ts';
import { tokensIn } from '../transcript/decode/decoder.ts';
import { apiErrorOutcome, type TranscriptMarker } from '../transcript/decode/entries.ts';
import type { TranscriptRecord } from '../transcript/file/records.ts';
import type { ModLink } from './link.ts';
import type { Report } from './protocol.ts';

type ReportOf<Type extends Report['type']> = Extract<Report, { type: Type }>;
type ApiError = Extract<TranscriptMarker, { type: 'api-error' }>;

interface Dependencies {
  link: ModLink;
  output: Output;
  work: Work;
  emit: Emit;
  /** Whether Claude will start again by itself once this turn is over. */
  isMoreComing(): boolean;
}

/** One agent's request to the model, and the results of its calls that have yet to be recorded. */
interface Step {
  id: string;
  results: string[];
}

/**
 * Turns the mod's reports into output and work. Their order is the true one. Where a row needs its record, later
 * reports wait for that, and the transcript is never read past a reply that the mod has yet to tell of.
 */
export class ModSource implements Source {
  readonly #deps: Dependencies;
  readonly #inOrder = new Serial();
  /** By agent. */
  readonly #steps = new Map<string | undefined, Step>();
  /** Records that came before any report of them. True once it is sure that none will come. */
  readonly #unreported = new Map<string, boolean>();
  /** The transcript's length when a record last failed to come. Nothing waits for one until it grows. */
  #stalledAt: number | undefined;
  #inUse = new AbortController();
  #error: ApiError | undefined;
  #failure: TurnOutcome | undefined;
  #awaitsSummary = false;

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  take(report: Report): void {
    const { signal } = this.#inUse;
    this.#inOrder
      .run(() => this.#handle(report, signal))
      .catch((error: unknown) => log.error('a report failed', error));
  }

  /** The transcript takes over, and would be repeated or undone by the reports that still wait for their turn. */
  standDown(): void {
    this.#inUse.abort();
    this.#inUse = new AbortController();
    this.#steps.clear();
    this.#error = this.#failure = undefined;
    this.#awaitsSummary = false;
  }

  /** Resolves once all that had happened by now has gone out. */
  async sync(): Promise<void> {
    await this.#deps.link.sync();
    await this.#inOrder.run(() => undefined);
  }

  isEarly({ type, uuid, message, promptSource }: TranscriptRecord): boolean {
    const id = asText(uuid);
    const mayHaveRow = type === 'assistant' ? asFields(message).model !== '<synthetic>' : promptSource !== undefined;
    if (!mayHaveRow || this.#unreported.get(id)) return false;
    if (!this.#unreported.has(id)) setTimeout(() => this.#letPass(id), REPORT_DUE_MS);
    this.#unreported.set(id, false);
    return true;
  }

  noteHook(event: HookEvent): void {
    if (event.type === 'failed') this.#failure = apiErrorOutcome(event.kind, event.message);
  }

  noteMarker(marker: TranscriptMarker): void {
    if (marker.type === 'turn-over') this.#awaitsSummary = false;
    if (marker.type !== 'api-error') return;
    this.#error = marker;
    // After a stream that failed, Claude goes on with the calls that it had.
    if (this.#deps.output.calls.at('held', 'released', 'asking', 'allowed').length > 0) this.#tellError();
  }

  awaitText(): TextBefore {
    const { calls } = this.#deps.output;
    let isSynced = false;
    const isOut = (callIds: string[] | undefined): unknown => callIds?.length && callIds.every((id) => calls.get(id));
    const asking = setTimeout(async () => {
      await this.sync();
      isSynced = true;
    }, REPORT_DUE_MS);
    return (callIds) => {
      if (isOut(callIds)) clearTimeout(asking);
      return isSynced || isOut(callIds) ? 'whole' : 'awaited';
    };
  }

  async #handle(report: Report, stoodDown: AbortSignal): Promise<void> {
    const { output, emit } = this.#deps;
    const { agentId } = report;
    if (stoodDown.aborted) return;
    if (report.type === 'step-end') {
      const tokens = tokensIn(report.usage);
      if (totalOf(tokens) > 0) emit({ type: 'spent', tokens, contextUsed: agentId ? undefined : totalOf(tokens) });
    }
    if (agentId && !(await this.#isShown(agentId))) return;
    if (report.type === 'step' || report.type === 'turn-end') await this.#awaitResults(agentId);
    // What a Stop hook has complained of is only in the summary, just before the turn's last record.
    if (report.type === 'turn-end') await this.#await(() => !this.#awaitsSummary);
    if (stoodDown.aborted) return;
    switch (report.type) {
      case 'step':
        return this.#beginStep(report);
      case 'piece':
        return this.#stream(report);
      case 'retry':
        return output.discard(agentId);
      case 'row':
        return this.#takeRow(report);
      case 'record':
        return this.#expectRecord(report);
      case 'checked':
        return output.calls.noteChecked(report.callId, asFields(report.input));
      case 'turn-end':
        return this.#endTurn(report);
      case 'rewound':
        return emit(report);
    }
  }

  /** A subagent's news wait until the call that started it is known. */
  async #isShown(agentId: string): Promise<boolean> {
    const subagents = this.#deps.output.follower?.subagents;
    if (!subagents?.isFollowed(agentId)) return false;
    return this.#await(() => subagents.ifDue(agentId));
  }

  #beginStep({ stepId, agentId, effort }: ReportOf<'step'>): void {
    const { output, work, emit } = this.#deps;
    this.#steps.set(agentId, { id: stepId, results: [] });
    output.discard(agentId);
    if (agentId) return;
    this.#tellError();
    work.tell({ type: 'step' });
    emit({ type: 'model', effort });
  }

  #stream({ kind, block, text, at, agentId }: ReportOf<'piece'>): void {
    const { output } = this.#deps;
    const piece = { messageId: `${this.#steps.get(agentId)?.id}:${block}`, text, at };
    const parentId = agentId && output.follower?.subagents.ifDue(agentId)?.parentId;
    if (!agentId) output.stream(kind, piece);
    else if (parentId && kind === 'text') output.stream(kind, piece, { agentId, parentId });
  }

  async #takeRow({ uuid, agentId, role, content }: ReportOf<'row'>): Promise<void> {
    const { output, work } = this.#deps;
    if (role === 'user') work.tell({ type: 'submitted' });
    this.#unreported.delete(uuid);
    const message = { id: this.#steps.get(agentId)?.id, content };
    output.read();
    output.follower
      ?.tailOf(agentId)
      ?.give({ type: role, uuid, message, ...(role === 'user' && { promptSource: 'typed' }) });
    await this.#awaitRecord(uuid, agentId);
  }

  /** A quick call's result is written only with the rest of its message, which must not wait for it. */
  async #expectRecord({ uuid, agentId, kind }: ReportOf<'record'>): Promise<void> {
    this.#awaitsSummary ||= kind === 'hook-error' && !agentId;
    this.#unreported.set(uuid, true);
    if (kind === 'result') this.#steps.get(agentId)?.results.push(uuid);
    else if (!agentId) await this.#awaitRecord(uuid);
    this.#unreported.delete(uuid);
  }

  #endTurn({ reason }: ReportOf<'turn-end'>): void {
    const { output, work, isMoreComing } = this.#deps;
    const failure = this.#error ? apiErrorOutcome(this.#error.kind, this.#error.message) : this.#failure;
    const outcome: TurnOutcome = {
      answer: this.#error?.kind === 'max_tokens' ? apiErrorOutcome('max_tokens') : END_TURN,
      aborted: CANCELLED,
      refusal: apiErrorOutcome('refusal'),
      error: failure ?? apiErrorOutcome('other'),
    }[reason];
    if ('error' in outcome && !isMoreComing()) this.#error = undefined;
    this.#tellError();
    this.#failure = undefined;
    this.#awaitsSummary = false;
    // Claude records what it has of a reply that is stopped, but not of an attempt that had failed by then.
    if (reason === 'aborted') output.discard(undefined, 'stopped');
    else output.cutOff();
    work.tell({ type: 'complete', outcome, isMoreComing: isMoreComing() });
  }

  /** For an error that does not end the work, and so is no outcome. */
  #tellError(): void {
    if (this.#error) this.#deps.emit({ type: 'notice', level: 'warning', text: this.#error.message });
    this.#error = undefined;
  }

  async #awaitResults(agentId: string | undefined): Promise<void> {
    for (const uuid of this.#steps.get(agentId)?.results.splice(0) ?? []) await this.#awaitRecord(uuid, agentId);
  }

  async #awaitRecord(uuid: string, agentId?: string): Promise<void> {
    const { output } = this.#deps;
    output.read();
    await this.#await(() => {
      const tail = output.follower?.tailOf(agentId);
      // The main conversation may be held up for this very subagent's last rows. One that has ended has no tail.
      return agentId ? !tail || tail.has(uuid) : output.follower?.isThrough && tail?.has(uuid);
    });
  }

  async #await(isThere: () => unknown): Promise<boolean> {
    const { output } = this.#deps;
    const length = (): number | undefined => output.follower?.tailOf()?.bytes;
    if (isThere()) return true;
    if (this.#stalledAt === length()) return false;
    // A file that does not exist yet has no watcher.
    const looking = setInterval(() => output.read(), RECORD_STALLED_MS / 50);
    const hasCome = await output.changed.until(isThere, { timeoutMs: RECORD_STALLED_MS });
    clearInterval(looking);
    if (hasCome) return true;
    log.info('went on without a record');
    this.#stalledAt = length();
    return false;
  }

  async #letPass(uuid: string): Promise<void> {
    if (!this.#unreported.has(uuid)) return;
    await this.sync();
    this.#unreported.set(uuid, true);
    this.#deps.output.read();
  }
}
