import { RequestError } from '@agentclientprotocol/sdk';
import * as z from 'zod/mini';
import { type ErrorCode, failureOf, TandemError } from '../lib/errors.ts';
import { log } from '../lib/log.ts';

const INTERNAL_ERROR = -32603;
const RPC_CODES: Partial<Record<ErrorCode, number>> = {
  'login-required': -32000,
  'not-found': -32002,
  'invalid-input': -32602,
};

/** Most clients show only an error's message, so that is where the cause goes. */
export function toRequestError(error: unknown): RequestError {
  if (!(error instanceof TandemError)) log.error('request failed', error);
  const { code, message } = failureOf(error);
  return new RequestError(RPC_CODES[code] ?? INTERNAL_ERROR, message, { reason: code });
}

/** Parses what the SDK has no schema for: our extensions and the contents of `_meta`. */
export function parseParams<T>(schema: z.ZodMiniType<T>, value: unknown, name = 'params'): T {
  const result = z.safeParse(schema, value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => `${[name, ...path].join('.')}: ${message}`);
  throw new TandemError('invalid-input', problems.join('; '));
}
