import { isDeepStrictEqual } from 'node:util';
import { Emitter } from '../../lib/waiting.ts';
import { hasEnded, type ToolCall, type ToolStatus } from '../../model/tools.ts';
import type { Attempt } from '../hooks/events.ts';
import { askedFor, isQuestionTool, isTaskTool, withInput } from '../tools/tools.ts';
import type { Emit, OutputEvent } from './events.ts';

/** A call that a mod makes, such as a question of its own, is in no transcript. */
const MODS_CALL = 'toolu_plugin_';

/** `asking`: it waits for a person. `released`: nothing of ours holds it. `over`: it has run. */
type Stage = 'held' | 'released' | 'asking' | 'allowed' | 'over';

interface Announced {
  attempt: Attempt;
  stage: Stage;
  checkedInput?: ToolCall['input'];
  /** What it really ran with. The transcript has only what the model wrote. */
  changedInput?: ToolCall['input'];
  /** The call has outlasted one end of work as a call of the next. */
  wasAhead?: true;
  /** To be shown once the call is. */
  notice?: OutputEvent;
}

export function isModsCall(id: string): boolean {
  return id.startsWith(MODS_CALL);
}

/** The tool calls under way, known from their hooks, from the transcript, or both. Viewers see the transcript's. */
export class Calls {
  readonly changed = new Emitter();
  /** A call's last state. */
  readonly ended = new Emitter<ToolCall>();
  readonly #cwd: () => string;
  readonly #emit: Emit;
  readonly #announced = new Map<string, Announced>();
  readonly #recorded = new Map<string, ToolCall>();
  /** The ids of the calls that have their result. */
  readonly #answered = new Set<string>();
  /** Shown as failed when the last turn ended. Claude may yet record that they did. */
  readonly #givenUp = new Set<string>();
  /** Whether a subagent was sent into the background since Claude was last at rest. */
  hasStartedAgents = false;

  constructor(cwd: () => string, emit: Emit) {
    this.#cwd = cwd;
    this.#emit = emit;
  }

  get hasRunningAgents(): boolean {
    return this.#inBackground.some(({ isBackground }) => !isBackground);
  }

  /** The ids of the calls that have their result, and whose work goes on. */
  get running(): string[] {
    return this.#inBackground.map(({ id }) => id);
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
    if (isDeepStrictEqual(announced.changedInput ?? announced.attempt.input, input)) return;
    announced.changedInput = input;
    this.#emit({ type: 'input-changed', callId: id, input });
  }

  /** A notice about a call, which goes after the text that led to it. */
  noticeAt(id: string, notice: OutputEvent): void {
    const announced = this.#announced.get(id);
    if (announced && !this.#recorded.has(id)) announced.notice = notice;
    else this.#emit(notice);
  }

  record(written: ToolCall): void {
    if (written.status === 'failed' && this.#givenUp.has(written.id)) return;
    const announced = this.#announced.get(written.id);
    const told = announced?.changedInput ? withInput(written, announced.changedInput, this.#cwd()) : written;
    const call = told.status === 'pending' ? { ...told, status: this.#statusOf(told.id) } : told;
    // An ended call is kept until the turn ends, without what makes it large.
    this.#recorded.set(call.id, hasEnded(call) ? { ...call, details: [], result: [], shell: undefined } : call);
    this.#emit({ type: 'tool', call });
    if (announced?.notice) {
      this.#emit(announced.notice);
      announced.notice = undefined;
    }
    if (hasEnded(call)) this.ended.emit(call);
    if (told.status !== 'pending') {
      this.#answered.add(call.id);
      this.hasStartedAgents ||= told.status === 'running' && !told.isBackground;
      this.advance(call.id, 'over');
    }
    this.changed.emit();
  }

  get(id: string): ToolCall | undefined {
    return this.#recorded.get(id);
  }

  /** Whether viewers have been shown it, or never will be. */
  isOut(id: string): boolean {
    return this.#recorded.has(id) || isModsCall(id) || isTaskTool(this.attemptOf(id)?.name ?? '');
  }

  /** Ends a call whose end no record will tell. */
  fail(id: string, text: string): void {
    const call = this.#recorded.get(id);
    if (!call || hasEnded(call)) return;
    this.record({ ...call, status: 'failed', result: [{ type: 'markdown', text }] });
    this.#givenUp.add(id);
  }

  failAll(): void {
    for (const id of this.#recorded.keys()) this.fail(id, 'Claude Code ended before it did.');
  }

  /** The input that Claude Code decides on, after any hook has rewritten it. */
  noteChecked(id: string, input: ToolCall['input']): void {
    const announced = this.#announced.get(id);
    if (announced) announced.checkedInput = input;
    this.changed.emit();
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
      .map(([id, { attempt, checkedInput }]) => ({ id, distance: differences(checkedInput ?? attempt.input) }))
      .sort((a, b) => a.distance - b.distance);
    return best && (best.distance === 0 || !exactly) ? best.id : undefined;
  }

  /** Fails the open calls, and forgets them. Background commands go on, and other agents' calls unless it was cut short. */
  endWork(wasCutShort: boolean, hooksMayBeAhead: boolean): void {
    const commands = this.#inBackground.flatMap(({ id, isBackground }) => (isBackground ? id : []));
    const goesOn = (id: string): boolean =>
      commands.includes(id) || (!wasCutShort && this.stageOf(id) !== 'over' && !!this.attemptOf(id)?.agentId);
    this.#givenUp.clear();
    for (const id of [...this.#recorded.keys(), ...this.#announced.keys()].filter((known) => !goesOn(known))) {
      const announced = this.#announced.get(id);
      // The mod tells of every call before its turn's end, so one that only a hook has told of is the next turn's.
      if (hooksMayBeAhead && announced && !announced.wasAhead && !this.#recorded.has(id)) {
        announced.wasAhead = true;
        continue;
      }
      this.fail(id, wasCutShort ? 'Stopped before it ended.' : 'Claude Code recorded no result.');
      this.#recorded.delete(id);
      this.#announced.delete(id);
      this.#answered.delete(id);
    }
    this.hasStartedAgents = false;
    this.changed.emit();
  }

  get #inBackground(): ToolCall[] {
    return [...this.#recorded.values()].filter((call) => this.#answered.has(call.id) && !hasEnded(call));
  }

  #statusOf(id: string): ToolStatus {
    const stage = this.stageOf(id);
    return stage === 'released' || stage === 'allowed' || stage === 'over' ? 'running' : 'pending';
  }
}
