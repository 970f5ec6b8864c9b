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

/** What a session has used in all its runs, subagents included. The cost is Claude Code's estimate. */
export interface Spent {
  costUsd?: number;
  tokens?: number;
}

/** `$0.04`. An amount that would round to nothing keeps more digits. */
export function formatCost(usd: number): string {
  return `$${usd > 0 && usd < 0.01 ? usd.toPrecision(1) : usd.toFixed(2)}`;
}

export function describeSpent({ costUsd, tokens }: Spent): string {
  const count = tokens ? `${tokens.toLocaleString('en-US')} tokens` : undefined;
  return [costUsd !== undefined && `${formatCost(costUsd)} by Claude Code's estimate`, count]
    .filter(Boolean)
    .join(', ');
}

/** The fields of `ls --json`, `wait --json` and the `turn-end` event. */
export function spentFields({ costUsd, tokens }: Spent = {}): { costUsd: number | null; tokens: number | null } {
  return { costUsd: costUsd ?? null, tokens: tokens ?? null };
}

export function sumSpent(parts: (Spent | undefined)[]): Spent {
  const sum = (key: keyof Spent): number | undefined => {
    const known = parts.flatMap((part) => part?.[key] ?? []);
    // Sums of floats would show as 0.030000000000000002.
    return known.length > 0 ? Number(known.reduce((a, b) => a + b).toFixed(8)) : undefined;
  };
  return { costUsd: sum('costUsd'), tokens: sum('tokens') };
}

/** Of two counts that can each have missed some, the fuller. */
export function fullerCount(a: Spent = {}, b: Spent = {}): Spent {
  const larger = (key: keyof Spent): number | undefined => ((a[key] ?? -1) > (b[key] ?? -1) ? a[key] : b[key]);
  return { costUsd: larger('costUsd'), tokens: larger('tokens') };
}
