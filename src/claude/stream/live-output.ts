import type { Calls } from './calls.ts';
import { CommandOutput } from './command-output.ts';
import type { Emit } from './events.ts';

/** Often enough to look live, and seldom enough that a fast command sends only its result. */
const READ_EVERY_MS = 200;

/** Sends the output of running commands as it grows. */
export class LiveOutput {
  readonly #calls: Calls;
  readonly #emit: Emit;
  readonly #commands = new Map<string, CommandOutput>();
  #timer: NodeJS.Timeout | undefined;

  constructor(calls: Calls, emit: Emit) {
    this.#calls = calls;
    this.#emit = emit;
  }

  /** Call it before the command can start. */
  watch(callId: string, transcriptPath: string, env: NodeJS.ProcessEnv): void {
    this.#commands.set(callId, new CommandOutput(transcriptPath, env));
    this.#timer ??= setInterval(() => this.#read(), READ_EVERY_MS);
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #read(): void {
    const calls = this.#calls;
    const isRunning = (id: string): boolean => ['released', 'allowed'].includes(calls.stageOf(id) ?? '');
    for (const id of this.#commands.keys()) if ((calls.stageOf(id) ?? 'over') === 'over') this.#commands.delete(id);

    // Two commands that start together cannot be told apart, and show only their results.
    const [unfound, ...others] = [...this.#commands].filter(([id, output]) => isRunning(id) && !output.isFound);
    if (others.length === 0) unfound?.[1].find();
    for (const [callId, output] of this.#commands) {
      const data = calls.get(callId) && output.read();
      if (data) this.#emit({ type: 'tool-output', callId, data });
    }
    if (this.#commands.size === 0) this.stop();
  }
}
