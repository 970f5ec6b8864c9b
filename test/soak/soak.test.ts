import { expect, test } from 'vitest';
import { IS_THOROUGH, TANDEM } from '../support/index.ts';
import { CAST } from './draw/setup.ts';
import { soak } from './soak.ts';

/** Picked because its few rounds have one of everything that is asserted below. */
const SEED = 683;
/** Other tests run beside this one. It still tells a late card from one that waits for a timeout, or never comes. */
const SLACK_MS = 10_000;

test.runIf(IS_THOROUGH)(
  'an editor, a person, a script, hooks and a mod act on four sessions at once',
  { timeout: 600_000 },
  async () => {
    const { tally, findings } = await soak({
      seed: SEED,
      stretches: [1, 2, 3, 4].map((session) => ({ session, first: 1, last: 7 })),
      atOnce: 4,
      cast: CAST,
      tandem: TANDEM,
      slackMs: SLACK_MS,
    });

    expect(findings.map(({ summary, details }) => `${summary}\n${details}`).join('\n\n')).toBe('');
    expect([...tally.counts.keys()]).toEqual(
      expect.arrayContaining([
        ...['editor', 'steering', 'script', 'person', 'draft'].map((writer) => `prompts by ${writer}`),
        ...['editor', 'person', 'hook'].map((answerer) => `answers by ${answerer}`),
        ...['sessions with mods on', 'sessions with mods off', "cards of a mod's question"],
        ...['cancel', 'prompts blocked', 'stops blocked', 'looks at subagent'],
      ]),
    );
  },
);
