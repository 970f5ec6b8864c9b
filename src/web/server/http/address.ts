import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import * as z from 'zod/mini';
import { hasCode, messageOf, TandemError } from '../../../lib/errors.ts';
import { readJsonIfAny, statePath, writePrivateFile } from '../../../lib/files.ts';

const FORMAT_VERSION = 1;
/** Below the ports that the system lends to outgoing connections, so the one chosen is likely free the next time. */
const FIRST_CHOICE = { from: 20_000, to: 32_000, attempts: 10 };

export interface Address {
  port: number;
  token: string;
}

export interface AddressOptions {
  /** 0 is any free port. */
  port?: number;
  newToken?: boolean;
}

const Stored = z.object({
  version: z.literal(FORMAT_VERSION),
  port: z.int().check(z.gte(1), z.lte(65_535)),
  token: z.string().check(z.regex(/^[\w-]{32,}$/)),
});

export function pageUrl(origin: string, token: string): string {
  return `${origin}/?token=${token}`;
}

export function localUrl({ port, token }: Address): string {
  return pageUrl(`http://127.0.0.1:${port}`, token);
}

/** Listens on loopback, with the port and the token of the last time, so that a bookmark keeps working. */
export async function listenAtLastingAddress(server: Server, options: AddressOptions): Promise<Address> {
  const file = statePath('web.json');
  const stored = readStored(file);
  const wanted = options.port ?? stored?.port;
  const port = await (wanted === undefined ? listenAnywhere(server) : listen(server, wanted)).catch((error) => {
    throw cannotListen(error, wanted, wanted === stored?.port && !options.newToken ? stored : undefined);
  });
  const token = stored && !options.newToken ? stored.token : randomBytes(24).toString('base64url');
  const lastingPort = options.port === 0 ? (stored?.port ?? port) : port;
  writePrivateFile(file, `${JSON.stringify({ version: FORMAT_VERSION, port: lastingPort, token })}\n`);
  return { port, token };
}

function readStored(file: string): Address | undefined {
  const content = readJsonIfAny(file);
  if (z.object({ version: z.number().check(z.gt(FORMAT_VERSION)) }).safeParse(content).success)
    throw new TandemError(
      'unavailable',
      `${file} was written by a newer Tandem. Use that version, or delete the file.`,
    );
  return Stored.safeParse(content).data;
}

async function listen(server: Server, port: number): Promise<number> {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

async function listenAnywhere(server: Server, attempts: number = FIRST_CHOICE.attempts): Promise<number> {
  if (attempts === 0) return listen(server, 0);
  return listen(server, randomInt(FIRST_CHOICE.from, FIRST_CHOICE.to)).catch(() =>
    listenAnywhere(server, attempts - 1),
  );
}

function cannotListen(error: unknown, port: number | undefined, usual: Address | undefined): TandemError {
  const cause = hasCode(error, 'EADDRINUSE') ? `Port ${port} is in use` : `Cannot listen (${messageOf(error)})`;
  const remedy = usual
    ? `If "tandem web" is running already, open ${localUrl(usual)}\nIf not, choose another port with --port.`
    : 'Stop what uses it, such as another "tandem web", or choose another port with --port.';
  return new TandemError('unavailable', `${cause}. ${remedy}`, { cause: error });
}
