import { isIPv4 } from 'node:net';
import { homedir, networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { isRecord } from '../../lib/fields.ts';
import { readJsonIfAny } from '../../lib/files.ts';

/** What Paseo tells an agent that it launches. */
export interface PaseoLaunch {
  agentId: string;
  home: string;
  password: string | undefined;
}

export type DaemonAddress = { path: string } | { host: string; port: number };

/**
 * Unset unless Paseo itself launched this process. What a Claude under Paseo runs inherits Paseo's variables too, but
 * along with `CLAUDECODE`, which Paseo removes from the agents that it launches.
 */
export function paseoLaunch(env: NodeJS.ProcessEnv): PaseoLaunch | undefined {
  if (!env.PASEO_AGENT_ID || env.CLAUDECODE) return undefined;
  const home = (env.PASEO_HOME || '~/.paseo').replace(/^~(?=\/|$)/, () => homedir());
  return { agentId: env.PASEO_AGENT_ID, home, password: env.PASEO_PASSWORD || undefined };
}

/** Where the daemon listens now. Throws where it does not say, or names another machine. */
export function daemonAddress({ home }: PaseoLaunch): DaemonAddress {
  const path = join(home, 'paseo.pid');
  const record = readJsonIfAny(path);
  if (!isRecord(record) || typeof record.listen !== 'string') throw new Error(`${path} names no address`);
  const address = localAddress(record.listen);
  if (!address) throw new Error(`${record.listen} is not an address of this machine`);
  return address;
}

/** Reads Paseo's `listen` setting: a socket's path, a port, or `host:port`. A name is never looked up. */
export function localAddress(listen: string): DaemonAddress | undefined {
  const path = /^(?:unix:\/\/)?(\/.+)$/.exec(listen)?.[1];
  if (path) return { path };
  const [, named = '', port] = /^(?:\[?(.*?)\]?:)?(\d{1,5})$/.exec(listen.trim()) ?? [];
  const host = LOOPBACK_FOR.get(named) ?? named;
  return port && isThisMachine(host) ? { host, port: Number(port) } : undefined;
}

const LOOPBACK_FOR = new Map([
  ['', '127.0.0.1'],
  ['0.0.0.0', '127.0.0.1'],
  ['::', '::1'],
]);

function isThisMachine(host: string): boolean {
  if (host === 'localhost' || host === '::1' || (isIPv4(host) && host.startsWith('127.'))) return true;
  return Object.values(networkInterfaces()).some((addresses) => addresses?.some(({ address }) => address === host));
}
