import { defineConfig } from 'vitest/config';

/** These need no build, no Claude Code and no browser. */
const QUICK = 'test/**/*.quick.test.ts';

export default defineConfig({
  test: {
    // Each worker runs a real Claude Code beside Tandem, so more workers only slow each other down.
    maxWorkers: 2,
    projects: [
      { test: { name: 'quick', include: [QUICK], testTimeout: 60_000 } },
      {
        test: {
          name: 'real',
          include: ['test/**/*.test.ts'],
          exclude: [QUICK],
          globalSetup: ['test/support/build-once.ts', 'test/support/provide-browser.ts'],
          // Longer than any one wait in `test/support`, so that a failure names what it waited for.
          testTimeout: 90_000,
          hookTimeout: 30_000,
        },
      },
    ],
  },
});
