import { RequestError } from '@agentclientprotocol/sdk/unstable';
import * as z from 'zod/mini';
import { type ErrorCode, failureOf, invalidInput, TandemError } from '../lib/errors.ts';
import { log } from '../lib/log.ts';

const INTERNAL_ERROR = -32603;
const REQUEST_CANCELLED = -32800;
const RPC_CODES: Partial<Record<ErrorCode, number>> = {
  'login-required': -32000,
  'not-found': -32002,
  'invalid-input': -32602,
};

/** Does a request's work. Most clients show only an error's message, so that is where a failure's cause goes. */
export async function respond<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof TandemError)) log.error('request failed', error);
    const { code, message } = failureOf(error);
    throw new RequestError(RPC_CODES[code] ?? INTERNAL_ERROR, message, { reason: code });
  }
}

/** Whether a request was aborted because the client took it back, and not because the client has gone. */
export function isWithdrawal(reason: unknown): boolean {
  return reason instanceof RequestError && reason.code === REQUEST_CANCELLED;
}

/** Parses what the SDK has no schema for: our extensions and the contents of `_meta`. */
export function parseParams<T>(schema: z.ZodMiniType<T>, value: unknown, name = 'params'): T {
  const result = z.safeParse(schema, value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => `${[name, ...path].join('.')}: ${message}`);
  throw invalidInput(problems.join('; '));
}
