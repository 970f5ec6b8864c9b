import { expect, test } from 'vitest';
import { TANDEM } from '../support/index.ts';
import { shareOut, soak } from './soak.ts';

/** Picked because its few turns have one of everything that is asserted below. */
const SEED = 6384;
/** Other tests run beside this one. It still tells a late card from one that waits for a timeout, or never comes. */
const SLACK_MS = 10_000;

test('four users come through lifelike turns, faults, cancels and kills', { timeout: 600_000 }, async () => {
  const { tally, findings } = await soak({
    seed: SEED,
    stretches: shareOut(60, 4),
    atOnce: 4,
    tandem: TANDEM,
    slackMs: SLACK_MS,
  });

  expect(findings.map(({ summary, details }) => `${summary}\n${details}`).join('\n\n')).toBe('');
  expect(tally.counts.get('turns')).toBe(60);
  expect([...tally.counts.keys()]).toEqual(
    expect.arrayContaining([
      ...['cancel', 'kill claude', 'kill host', 'mode changes', 'cards answered by permit'],
      ...['faults retried', 'faults not retried', 'prompts taller than the box at 80×24'],
      ...['background command', 'subagent', 'workflow', 'schedule'].map((cause) => `turns begun by a ${cause}`),
      ...['on a subscription', 'in screen reader mode', 'in vim mode'].map((trait) => `sessions ${trait}`),
      ...['a terminal', 'a default mode', 'key bindings'].map((trait) => `sessions with ${trait}`),
    ]),
  );
});
