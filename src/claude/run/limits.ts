import { formatCost } from '../../model/tokens.ts';
import type { ClaudeArguments } from '../process/arguments.ts';
import type { Sources } from './sources.ts';

/** Enforces `--max-budget-usd` and `--max-turns`, which Claude Code itself heeds only under `--print`. */
export class Limits {
  readonly #given: ClaudeArguments['limits'];
  readonly #sources: Pick<Sources, 'measure'>;
  readonly #costUsd: () => number | undefined;
  /** The main conversation's requests since the last prompt. */
  #requests = 0;

  constructor(given: ClaudeArguments['limits'], sources: Pick<Sources, 'measure'>, costUsd: () => number | undefined) {
    this.#given = given;
    this.#sources = sources;
    this.#costUsd = costUsd;
  }

  get hasBudget(): boolean {
    return this.#given.budgetUsd !== undefined;
  }

  notePrompt(): void {
    this.#requests = 0;
  }

  /** Counts a request whose calls have all ended, and says why no further one may follow, if none may. */
  async afterCalls(isSubagent: boolean): Promise<string | undefined> {
    const { turns = Number.POSITIVE_INFINITY } = this.#given;
    if (!isSubagent && ++this.#requests >= turns) return `Stopped at the limit of --max-turns ${turns}.`;
    return this.budgetProblem();
  }

  async budgetProblem(): Promise<string | undefined> {
    const { budgetUsd } = this.#given;
    if (budgetUsd === undefined) return undefined;
    if (!(await this.#sources.measure()))
      return "The budget of --max-budget-usd cannot be kept, as Claude Code tells its cost only to Tandem's mod. Use --max-turns.";
    const cost = this.#costUsd() ?? 0;
    if (cost < budgetUsd) return undefined;
    return `The session has used its budget of $${budgetUsd}: Claude Code estimates ${formatCost(cost)}. End it, and go on with a higher --max-budget-usd.`;
  }
}
