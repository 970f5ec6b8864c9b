import { createJSONRPCErrorResponse, JSONRPCErrorException, JSONRPCServer } from 'json-rpc-2.0';
import { type Failure, failureOf, TandemError } from './errors.ts';

/** The JSON-RPC code under which a `Failure` travels as the error's data. */
const FAILURE = 1;

/** A server whose callers get what a method throws as a `Failure`. `onBug` hears of any error that is not for users. */
export function rpcServer(onBug: (message: string, error: unknown) => void): JSONRPCServer {
  const server = new JSONRPCServer({
    errorListener: (message, error) => error instanceof TandemError || onBug(message, error),
  });
  server.mapErrorToJSONRPCErrorResponse = (id, error: unknown) =>
    createJSONRPCErrorResponse(id, FAILURE, 'failed', failureOf(error));
  return server;
}

/** What such a server's method threw, if that is why a request failed. */
export function remoteError(error: unknown): TandemError | undefined {
  if (!(error instanceof JSONRPCErrorException) || error.code !== FAILURE) return undefined;
  const { code, message }: Failure = error.data;
  return new TandemError(code, message);
}
