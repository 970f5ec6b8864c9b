import type { Prompt } from '../../model/prompt.ts';
import type { Tokens } from '../../model/tokens.ts';
import type { TurnState } from './turn-state.ts';

export interface Request {
  prompt: Prompt;
  promptId?: string;
  viewerId?: string;
  /** From a sender that wants a receipt. */
  messageId?: string;
  /** Tandem's own, and shown to nobody. */
  isHidden?: boolean;
}

/** All that belongs to one turn, and ends with it. */
export class Turn {
  state: TurnState;
  /** The prompts whose responses are due at its end. */
  readonly promptIds: string[] = [];
  /** Since when Claude has looked idle. */
  idleSince: number | undefined;

  /** Its prompt has yet to reach Claude, which then has nothing to stop. */
  isUnsent = false;
  /** The transcript has got as far as its prompt, so what that says of an end is no longer about the turn before. */
  isRecorded = false;
  /** It is a slash command, whose panel is its output. */
  isCommand = false;
  /** Its prompt, if that is a slash and a name with more after them. */
  wordsAfterName: Request | undefined;
  /** What to tell Claude beside each message that is on its way, oldest first. */
  readonly contexts: string[][] = [];

  /** Messages that were sent into it, and are not in Claude's own queue yet. */
  unqueued = 0;
  /** One of them may be waiting in that queue. */
  mayHaveQueued = false;
  /** The retry that viewers were last told of. */
  retry: string | undefined;
  cancelledAt: number | undefined;
  tokens: Tokens | undefined;

  readonly #life = new AbortController();

  constructor(state: TurnState) {
    this.state = state;
  }

  get isAllOut(): boolean {
    return this.state.phase === 'stopping' && !!this.state.isAllOut;
  }

  /** Aborts with the reason `cancelled` or `ended`, whichever it is first. */
  get signal(): AbortSignal {
    return this.#life.signal;
  }

  abort(reason: 'cancelled' | 'ended'): void {
    this.#life.abort(reason);
  }
}
