/** What requests to the model have used. */
export interface Tokens {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export function totalOf({ input, output, cacheRead, cacheWrite }: Tokens): number {
  return input + output + cacheRead + cacheWrite;
}

/** With a `sign` of -1, the difference. */
export function addTokens(sum: Tokens | undefined, more: Tokens | undefined, sign = 1): Tokens {
  const add = (kind: keyof Tokens): number => (sum?.[kind] ?? 0) + sign * (more?.[kind] ?? 0);
  return { input: add('input'), output: add('output'), cacheRead: add('cacheRead'), cacheWrite: add('cacheWrite') };
}
