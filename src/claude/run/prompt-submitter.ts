import { failureOf } from '../../lib/errors.ts';
import { Emitter } from '../../lib/waiting.ts';
import type { Input } from '../keyboard/prompt-input.ts';
import { cannotBeQueued, type Message } from '../keyboard/prompt-text.ts';
import type { Output } from '../stream/output.ts';
import type { Work } from '../stream/work.ts';
import { STEERING_MS } from '../timing.ts';

interface Dependencies {
  input: Input;
  output: Output;
  work: Work;
}

/** Submits viewers' messages to one Claude, and keeps what has to go with them. */
export class PromptSubmitter {
  readonly #deps: Dependencies;
  readonly #changed = new Emitter();
  #underWay = 0;
  /** What viewers and the terminal have sent into the running turn, and how much has yet to show in Claude's queue. */
  #steered = { texts: [] as string[], announced: [] as string[], unqueued: 0 };
  #lastSent: string | undefined;
  #contexts: Message['context'] = [];

  constructor(deps: Dependencies) {
    this.#deps = deps;
    deps.output.markers.on((marker) => {
      if (marker.type !== 'queue' || !marker.hasGrown) return;
      deps.input.noteVerdict('taken');
      this.#steered.unqueued = Math.max(0, this.#steered.unqueued - 1);
      this.#changed.emit();
    });
    deps.work.ended.on(() => {
      this.#steered = { texts: [], announced: [], unqueued: 0 };
    });
  }

  get isBusy(): boolean {
    return this.#underWay > 0;
  }

  get mayHaveQueued(): boolean {
    this.#deps.output.read();
    return this.#deps.output.queued.length > 0 || this.#steered.unqueued > 0;
  }

  /** Calls `typed` just before the key that submits it. False if `signal` aborted or Claude exited first. */
  async send(message: Message, signal: AbortSignal, typed: () => void): Promise<boolean> {
    const { input, work } = this.#deps;
    if (cannotBeQueued(message)) await work.changed.until(() => !work.isOn || work.phase === 'background', { signal });
    this.#underWay++;
    try {
      return await input.send(message, signal, () => {
        if (work.phase === 'working' || work.phase === 'running') {
          this.#steered.texts.push(message.text);
          this.#steered.unqueued++;
        }
        this.#lastSent = message.text;
        this.#contexts.push(...message.context);
        typed();
        work.tell({ type: 'submitted' });
        work.isCommand = message.isCommand;
      });
    } catch (error) {
      if (work.phase === 'submitted') work.tell({ type: 'abort', outcome: { error: failureOf(error) } });
      throw error;
    } finally {
      this.#underWay--;
      this.#changed.emit();
    }
  }

  /** Claude announces a prompt as it queues it, which is ahead of the queue's record. */
  noteAnnounced(prompt: string): void {
    const { phase } = this.#deps.work;
    const isOurs = this.#lastSent !== undefined && prompt.trim() === this.#lastSent.trim();
    if (this.isBusy || isOurs || (phase !== 'working' && phase !== 'running')) return;
    this.#steered.announced.push(prompt);
    this.#steered.unqueued++;
  }

  /** What the files that this prompt mentions stand for. */
  takeContext(prompt: string): string[] {
    const due = this.#contexts.filter(({ path }) => prompt.includes(path));
    this.#contexts = this.#contexts.filter((context) => !due.includes(context));
    return due.map(({ note }) => note);
  }

  /** Lets a message that is on its way get in before Claude's next request. */
  async awaitQueued(): Promise<void> {
    await this.#changed.until(() => !this.isBusy && this.#steered.unqueued === 0, { timeoutMs: STEERING_MS });
    this.#steered.unqueued = 0;
  }

  dropQueued(): Promise<void> {
    const { texts, announced, unqueued } = this.#steered;
    const unrecorded = unqueued > 0 ? announced.slice(-unqueued) : [];
    return this.#deps.input.dropQueued([...this.#deps.output.queued, ...unrecorded], texts);
  }
}
