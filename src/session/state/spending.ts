import { log } from '../../lib/log.ts';
import { fullerCount, type Spent, sumSpent } from '../../model/tokens.ts';
import type { RecordKeeper } from '../../store/session-record.ts';
import type { Status } from './status.ts';

/** Counts what the session spends, across `/clear`, restarts and resumes, none of which Claude Code's own total outlasts for sure. */
export class Spending {
  readonly #status: Status;
  readonly #record: RecordKeeper;
  /** Claude Code's last total for each conversation of the running process. */
  readonly #readings = new Map<string, number>();
  #spent: Spent;

  constructor(status: Status, record: RecordKeeper, stored: Spent | undefined) {
    this.#status = status;
    this.#record = record;
    this.#spent = stored ?? {};
    status.update({ spent: stored, usage: record.current.context });
  }

  /** Each start of Claude restores a total of its own. `recorded` is what the earlier ones have written down. */
  noteStart(recorded: Spent | undefined): void {
    this.#readings.clear();
    this.#spent = fullerCount(this.#spent, recorded);
  }

  addTokens(count: number): void {
    this.#add({ tokens: count });
  }

  noteCost(conversationId: string, usd: number): void {
    const last = this.#readings.get(conversationId) ?? usd;
    this.#readings.set(conversationId, Math.max(last, usd));
    this.#add({ costUsd: Math.max(0, usd - last) });
  }

  store(): void {
    const { usage } = this.#status.current;
    const context = usage && { contextUsed: usage.contextUsed, contextSize: usage.contextSize };
    try {
      if (this.#spent.tokens) this.#record.save({ spent: this.#spent, context });
    } catch (error) {
      log.error('could not store the cost', error);
    }
  }

  #add(more: Spent): void {
    this.#spent = sumSpent([this.#spent, more]);
    // Without the mod the cost is not known until Claude has exited.
    this.#status.update({ spent: this.#readings.size > 0 ? this.#spent : { tokens: this.#spent.tokens } });
  }
}
