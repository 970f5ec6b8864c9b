import { isDeepStrictEqual } from 'node:util';
import type { Attempt } from '../../claude/hooks/happenings.ts';
import { withInput } from '../../claude/tools/describe.ts';
import { isQuestionTool } from '../../claude/tools/questions.ts';
import { askedFor } from '../../claude/tools/roles.ts';
import { Emitter } from '../../lib/waiting.ts';
import type { SessionEvent } from '../../model/events.ts';
import type { StoredAnswer } from '../../model/questions.ts';
import { hasEnded, type ToolCall, type ToolStatus } from '../../model/tools.ts';
import type { EventLog } from '../state/event-log.ts';

/** `asking`: it waits for a person. `released`: nothing of ours holds it. `over`: it has run. */
type Stage = 'held' | 'released' | 'asking' | 'allowed' | 'over';

interface Announced {
  attempt: Attempt;
  stage: Stage;
  /** What it really ran with. The transcript has only what the model wrote. */
  changedInput?: ToolCall['input'];
  /** To be shown once the call is. */
  notice?: SessionEvent;
}

/** The tool calls under way, known from their hooks, from the transcript, or both. Viewers see the transcript's. */
export class Calls {
  readonly changed = new Emitter();
  /** A call's last state. */
  readonly ended = new Emitter<ToolCall>();
  readonly #cwd: () => string;
  readonly #eventLog: EventLog;
  readonly #announced = new Map<string, Announced>();
  readonly #recorded = new Map<string, ToolCall>();
  readonly #answered = new Set<string>();
  /** Shown as failed when the last turn ended. Claude may yet record that they did. */
  #givenUp = new Set<string>();
  #hasBackgroundWork = false;

  constructor(cwd: () => string, eventLog: EventLog) {
    this.#cwd = cwd;
    this.#eventLog = eventLog;
  }

  /** Whether a subagent was sent into the background in this turn. */
  get hasBackgroundWork(): boolean {
    return this.#hasBackgroundWork;
  }

  announce(id: string, attempt: Attempt): void {
    this.#announced.set(id, { stage: 'held', ...this.#announced.get(id), attempt });
    this.changed.emit();
  }

  advance(id: string, stage: Stage): void {
    const announced = this.#announced.get(id);
    if (!announced || announced.stage === 'over' || (stage === 'released' && announced.stage !== 'held')) return;
    announced.stage = stage;
    const call = this.#recorded.get(id);
    if (call && !hasEnded(call) && stage !== 'over' && call.status !== this.#statusOf(id))
      this.record({ ...call, status: 'pending' });
    this.changed.emit();
  }

  /** A user's hook, or the user, may have changed the call. A question's and a plan's input change with every answer. */
  noteInput(id: string, input: ToolCall['input']): void {
    const announced = this.#announced.get(id);
    if (!announced || isQuestionTool(announced.attempt.name) || askedFor(announced.attempt) === 'plan') return;
    if (!isDeepStrictEqual(announced.attempt.input, input)) announced.changedInput = input;
  }

  /** A notice about a call, which goes after the text that led to it. */
  noticeAt(id: string, text: string, answers?: StoredAnswer[]): void {
    const notice: SessionEvent = { type: 'notice', level: 'info', text, stored: answers && { callId: id, answers } };
    const announced = this.#announced.get(id);
    if (announced && !this.#recorded.has(id)) announced.notice = notice;
    else this.#eventLog.add(notice);
  }

  record(written: ToolCall): void {
    if (written.status === 'failed' && this.#givenUp.has(written.id)) return;
    const announced = this.#announced.get(written.id);
    const told = announced?.changedInput ? withInput(written, announced.changedInput, this.#cwd()) : written;
    const call = told.status === 'pending' ? { ...told, status: this.#statusOf(told.id) } : told;
    // An ended call is kept until the turn ends, without what makes it large.
    this.#recorded.set(call.id, hasEnded(call) ? { ...call, details: [], result: [], shell: undefined } : call);
    this.#eventLog.add({ type: 'tool', call });
    if (announced?.notice) {
      this.#eventLog.add(announced.notice);
      announced.notice = undefined;
    }
    if (hasEnded(call)) this.ended.emit(call);
    if (told.status !== 'pending') {
      this.#answered.add(call.id);
      this.#hasBackgroundWork ||= told.status === 'running';
      this.advance(call.id, 'over');
    }
    this.changed.emit();
  }

  get(id: string): ToolCall | undefined {
    return this.#recorded.get(id);
  }

  /** True also for a background subagent's call, which has its result and goes on. */
  hasResult(id: string): boolean {
    return this.#answered.has(id);
  }

  /** The call as its first hook had it. */
  attemptOf(id: string): Attempt | undefined {
    return this.#announced.get(id)?.attempt;
  }

  stageOf(id: string): Stage | undefined {
    return this.#announced.get(id)?.stage;
  }

  /** The ids of the announced calls that are at one of these stages. */
  at(...stages: Stage[]): string[] {
    return [...this.#announced].flatMap(([id, { stage }]) => (stages.includes(stage) ? [id] : []));
  }

  /**
   * The call that a request for permission is about, which it does not say. It is the oldest one with the same input,
   * or else, as a user's hook may have rewritten that, the one of the same tool that is most like it.
   */
  match({ name, input, agentId }: Attempt, exactly: boolean): string | undefined {
    const differences = (other: Attempt['input']): number =>
      Object.keys({ ...input, ...other }).filter((key) => !isDeepStrictEqual(input[key], other[key])).length;
    const [best] = [...this.#announced]
      .filter(([, { stage }]) => stage === 'held' || stage === 'released')
      .filter(([, { attempt }]) => attempt.name === name && attempt.agentId === agentId)
      .map(([id, { attempt }]) => ({ id, distance: differences(attempt.input) }))
      .sort((a, b) => a.distance - b.distance);
    return best && (best.distance === 0 || !exactly) ? best.id : undefined;
  }

  /** Fails the turn's open calls, and forgets them. Another agent's work goes on, unless the turn was cut short. */
  endTurn(wasCutShort: boolean): void {
    const goesOn = (id: string): boolean =>
      !wasCutShort && this.stageOf(id) !== 'over' && !!this.attemptOf(id)?.agentId;
    const open = [...this.#recorded.values()].filter((call) => !hasEnded(call) && !goesOn(call.id));
    const text = wasCutShort ? 'Stopped before it ended.' : 'Claude Code recorded no result.';
    for (const call of open) this.record({ ...call, status: 'failed', result: [{ type: 'markdown', text }] });
    this.#givenUp = new Set(open.map(({ id }) => id));
    for (const id of [...this.#recorded.keys(), ...this.#announced.keys()].filter((known) => !goesOn(known))) {
      this.#recorded.delete(id);
      this.#announced.delete(id);
    }
    this.#answered.clear();
    this.#hasBackgroundWork = false;
    this.changed.emit();
  }

  #statusOf(id: string): ToolStatus {
    const stage = this.stageOf(id);
    return stage === 'released' || stage === 'allowed' || stage === 'over' ? 'running' : 'pending';
  }
}
