import { defineConfig } from 'vitest/config';

/** `npm run test:clients`. These need programs that `npm install` does not bring, so `npm test` leaves them out. */
export default defineConfig({
  test: {
    include: ['test/clients/*.client.ts'],
    globalSetup: ['test/support/build-once.ts'],
    // It names each client that was not found.
    reporters: ['verbose'],
    testTimeout: 600_000,
    hookTimeout: 30_000,
  },
});
