import fc from 'fast-check';

/** Ways in which a prompt has been lost or mistyped in a terminal. `$` stands for the turn's tag. */
export const PROMPTS = {
  plain: 'Please do $.',
  lines: 'First line of $\n\n\tindented\nthird\nfourth\nfifth',
  backslash: 'Look at $ in C:\\',
  shell: '!echo $',
  path: '/etc/hosts is named in $',
  scripts: '$ auf Deutsch, по-русски, 日本語で 🙂',
  long: `$ ${'and so on '.repeat(2000)}to the end`,
};

const sometimes = <T>(arbitrary: fc.Arbitrary<T>, oneIn: number) =>
  fc.oneof({ arbitrary, weight: 1 }, { arbitrary: fc.constant(undefined), weight: oneIn - 1 });

const disruption = fc.record({
  act: fc.constantFrom('cancel', 'cancel', 'cancel', 'kill claude', 'kill host'),
  /** Where the turn has no card or command, its text stands in. */
  after: fc.constantFrom('prompt', 'text', 'card', 'command'),
  delayMs: fc.oneof(fc.constant(0), fc.nat(40), fc.nat(400)),
  /** Whether the model holds the turn open for it. If not, it races with the turn's end. */
  held: fc.boolean(),
});

const step = fc.record({
  mode: sometimes(fc.constantFrom('default', 'acceptEdits', 'plan', 'auto'), 5),
  prompt: fc.constantFrom(...(Object.keys(PROMPTS) as (keyof typeof PROMPTS)[])),
  thinks: fc.boolean(),
  lines: fc.integer({ min: 1, max: 12 }),
  /** The size of the model's deltas, which cut its lines anywhere. */
  deltaLength: fc.integer({ min: 7, max: 200 }),
  /** How long the stream stays open after the call, as it does for Auto mode's verdict. */
  lateEndMs: fc.constantFrom(0, 0, 30, 300),
  call: fc.constantFrom('none', 'read', 'write', 'command', 'command', 'question', 'question', 'plan'),
  answeredBy: fc.constantFrom('editor', 'editor', 'editor', 'permit'),
  allows: fc.boolean(),
  pick: fc.nat(2),
  disruption: sometimes(disruption, 3),
});

export type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;

/** One session's turns. The same seed gives the same steps, and a shorter run is the start of a longer one. */
export function stepsFor(seed: number, session: number, turns: number): Step[] {
  return fc.sample(step, { seed: seed * 100 + session, numRuns: turns, unbiased: true });
}
