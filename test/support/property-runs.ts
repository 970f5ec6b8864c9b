/** How often to try a property. `npm run test:quick` tries a twentieth, so that it ends in seconds. */
export function runs(full: number) {
  return process.env.TANDEM_TEST_QUICK === '1' ? Math.ceil(full / 20) : full;
}
