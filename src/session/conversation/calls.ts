import { isDeepStrictEqual } from 'node:util';
import { Emitter } from '../../lib/waiting.ts';
import { hasEnded, type ToolCall, type ToolStatus } from '../../model/tools.ts';

/** A call as a hook describes it. */
export interface Attempt {
  name: string;
  input: Record<string, unknown>;
  agentId: string | undefined;
}

/** `asking`: a PermissionRequest has been matched to it. `released`: nothing of ours holds it. `over`: it has run. */
type Stage = 'held' | 'released' | 'asking' | 'allowed' | 'over';

interface Announced extends Attempt {
  stage: Stage;
}

/** The tool calls under way, known from PreToolUse, from the transcript, or both. Viewers see the transcript's. */
export class Calls {
  readonly changed = new Emitter();
  /** A call's last state. */
  readonly ended = new Emitter<ToolCall>();
  readonly #show: (call: ToolCall) => void;
  readonly #announced = new Map<string, Announced>();
  readonly #recorded = new Map<string, ToolCall>();
  readonly #answered = new Set<string>();
  #hasBackgroundWork = false;

  constructor(show: (call: ToolCall) => void) {
    this.#show = show;
  }

  /** Whether a subagent was sent into the background in this turn. */
  get hasBackgroundWork(): boolean {
    return this.#hasBackgroundWork;
  }

  announce(id: string, attempt: Attempt): void {
    this.#announced.set(id, { ...attempt, stage: this.#announced.get(id)?.stage ?? 'held' });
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

  record(told: ToolCall): void {
    const call = told.status === 'pending' ? { ...told, status: this.#statusOf(told.id) } : told;
    // An ended call is kept until the turn ends, without what makes it large.
    this.#recorded.set(call.id, hasEnded(call) ? { ...call, details: [], result: [], shell: undefined } : call);
    if (told.status !== 'pending') {
      this.#answered.add(call.id);
      this.#hasBackgroundWork ||= told.status === 'running';
      this.advance(call.id, 'over');
    }
    this.#show(call);
    if (hasEnded(call)) this.ended.emit(call);
    this.changed.emit();
  }

  get(id: string): ToolCall | undefined {
    return this.#recorded.get(id);
  }

  /** True also for a background subagent's call, which has its result and goes on. */
  hasResult(id: string): boolean {
    return this.#answered.has(id);
  }

  /** The call as PreToolUse had it. */
  attemptOf(id: string): Attempt | undefined {
    return this.#announced.get(id);
  }

  stageOf(id: string): Stage | undefined {
    return this.#announced.get(id)?.stage;
  }

  /** The ids of the announced calls that are at one of these stages. */
  at(...stages: Stage[]): string[] {
    return [...this.#announced].flatMap(([id, { stage }]) => (stages.includes(stage) ? [id] : []));
  }

  /**
   * The call that a PermissionRequest is about, which it does not say. It is the oldest one with the same input, or
   * else, as a user's hook may have rewritten that, the one of the same tool that is most like it.
   */
  match({ name, input, agentId }: Attempt, exactly: boolean): string | undefined {
    const differences = (other: Attempt): number =>
      Object.keys({ ...input, ...other.input }).filter((key) => !isDeepStrictEqual(input[key], other.input[key]))
        .length;
    const [best] = [...this.#announced]
      .filter(([, call]) => call.name === name && call.agentId === agentId && ['held', 'released'].includes(call.stage))
      .map(([id, call]) => ({ id, distance: differences(call) }))
      .sort((a, b) => a.distance - b.distance);
    return best && (best.distance === 0 || !exactly) ? best.id : undefined;
  }

  /** Fails every call that is still open, and forgets them all. */
  closeAll(reason: string): void {
    for (const call of [...this.#recorded.values()].filter((open) => !hasEnded(open))) {
      this.record({ ...call, status: 'failed', result: [{ type: 'markdown', text: reason }] });
    }
    this.#recorded.clear();
    this.#announced.clear();
    this.#answered.clear();
    this.#hasBackgroundWork = false;
    this.changed.emit();
  }

  #statusOf(id: string): ToolStatus {
    const stage = this.stageOf(id);
    return stage === 'released' || stage === 'allowed' || stage === 'over' ? 'running' : 'pending';
  }
}
