import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/build-once.ts', 'test/support/provide-browser.ts'],
    // Each worker runs a real Claude Code beside Tandem, so more workers only slow each other down.
    maxWorkers: 2,
    // Longer than any one wait in `test/support`, so that a failure names what it waited for.
    testTimeout: 90_000,
    hookTimeout: 30_000,
    retry: 0,
  },
});
