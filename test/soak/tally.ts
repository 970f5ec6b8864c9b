import type { Setup } from './draw/setup.ts';
import type { Message, Turn } from './record.ts';

const DELAYS = ['after text', 'with no text', "an agent's"] as const;

/** What a run has done, and how long its cards took. */
export class Tally {
  readonly counts = new Map<string, number>();
  private readonly delays = new Map(DELAYS.map((kind) => [kind, [] as number[]]));

  count(what: string, times = 1) {
    if (times > 0) this.counts.set(what, (this.counts.get(what) ?? 0) + times);
  }

  addSession(setup: Setup, turns: Turn[], messages: Message[]) {
    this.count('sessions');
    const { subscription, screenReader, vim, terminal, defaultMode, keybindings } = setup;
    const traits = {
      'on a subscription': subscription,
      'in screen reader mode': screenReader,
      'in vim mode': vim,
      'with a terminal': terminal,
      'with a default mode': defaultMode,
      'with key bindings': keybindings !== 'none',
    };
    for (const [trait, has] of Object.entries(traits)) if (has) this.count(`sessions ${trait}`);
    for (const turn of turns) this.addTurn(turn, messages);
    for (const message of messages) this.addMessage(message);
  }

  /** The counts, and the delay from the end of a stream to its message's first card. */
  describe() {
    const counts = [...this.counts].map(([what, count]) => `${what}: ${count}`);
    const delays = [...this.delays].map(([kind, values]) => {
      const figures = `median ${percentile(values, 0.5)} ms, 99th percentile ${percentile(values, 0.99)} ms`;
      return `  ${kind}: ${values.length > 0 ? `${figures}, of ${values.length}` : 'none'}`;
    });
    return [counts.sort().join(', '), "A message's first card, from the end of its stream:", ...delays].join('\n');
  }

  private addTurn(turn: Turn, messages: Message[]) {
    const { prompt, disruption, wake } = turn.step;
    if (prompt.lines > 8 || prompt.characters > 640) this.count('prompts taller than the box at 80×24');
    if (turn.isDisrupted && disruption) this.count(disruption.act);
    const wasWoken = messages.some((message) => message.turn === turn && message.thread === 'self-started');
    if (wasWoken && wake) this.count(`turns begun by a ${wake.by}`);
  }

  private addMessage({ calls, request, thread, isFaulted, isDiscarded }: Message) {
    if (isFaulted) this.count(isDiscarded ? 'faults retried' : 'faults not retried');
    const asked = calls.filter(({ card }) => card);
    this.count('cards', asked.length);
    this.count(
      'cards answered by permit',
      asked.filter((call) => call.isAnswered && call.shape.answeredBy === 'permit').length,
    );
    // A later card of the message also waits for the answer to this one.
    const [first] = asked;
    if (!first?.card) return;
    const delay = first.card.at - (request.endedAt ?? Number.POSITIVE_INFINITY);
    const kind = thread === 'agent' ? "an agent's" : first.explanation ? 'after text' : 'with no text';
    if (delay < 0) this.count('first cards that came in mid-stream');
    else this.delays.get(kind)?.push(delay);
  }
}

export function percentile(values: number[], share: number) {
  const sorted = values.toSorted((one, other) => one - other);
  return Math.round(sorted[Math.ceil(share * sorted.length) - 1] ?? Number.NaN);
}
