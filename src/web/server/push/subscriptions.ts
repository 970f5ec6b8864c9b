import { createHash, ECDH } from 'node:crypto';
import { generateVAPIDKeys, type VapidKeys } from 'web-push';
import * as z from 'zod/mini';
import { invalidInput, TandemError } from '../../../lib/errors.ts';
import { asFields } from '../../../lib/fields.ts';
import { readJsonIfAny, statePath, writePrivateFile } from '../../../lib/files.ts';
import { Emitter } from '../../../lib/waiting.ts';
import type { PushTarget } from '../../protocol/commands.ts';

const FORMAT_VERSION = 1;
const AUTH_SECRET_BYTES = 16;

const Stored = z.object({
  keys: z.object({ publicKey: z.string(), privateKey: z.string() }),
  /** Of the page's token when the browsers subscribed. */
  tokenDigest: z.string(),
  targets: z.array(z.object({ endpoint: z.string(), keys: z.object({ p256dh: z.string(), auth: z.string() }) })),
});

/** The browsers that want notifications, and the keys that sign for them. There is no file until one does. */
export class Subscriptions {
  readonly changed = new Emitter();
  readonly #file = statePath('push.json');
  readonly #tokenDigest: string;

  /** A browser that had another token is to hear nothing more. */
  constructor(token: string) {
    this.#tokenDigest = createHash('sha256').update(token).digest('hex');
    const stored = this.#read();
    if (stored && stored.tokenDigest !== this.#tokenDigest) this.#write(stored.keys, []);
  }

  get targets(): PushTarget[] {
    const stored = this.#read();
    return stored?.tokenDigest === this.#tokenDigest ? stored.targets : [];
  }

  keys(): VapidKeys {
    return this.#read()?.keys ?? this.#write(generateVAPIDKeys(), []);
  }

  add(target: PushTarget): void {
    if (!isUsable(target)) throw invalidInput("This browser's push subscription cannot be used.");
    this.#write(this.keys(), [...this.#targetsBut(target.endpoint), target]);
  }

  remove(endpoint: string): void {
    if (this.has(endpoint)) this.#write(this.keys(), this.#targetsBut(endpoint));
  }

  has(endpoint: string): boolean {
    return this.targets.some((target) => target.endpoint === endpoint);
  }

  #targetsBut(endpoint: string): PushTarget[] {
    return this.targets.filter((target) => target.endpoint !== endpoint);
  }

  #read(): z.infer<typeof Stored> | undefined {
    return this.#isNewer() ? undefined : Stored.safeParse(readJsonIfAny(this.#file)).data;
  }

  #write(keys: VapidKeys, targets: PushTarget[]): VapidKeys {
    if (this.#isNewer())
      throw new TandemError('unavailable', `${this.#file} is from a newer Tandem. Use that, or delete the file.`);
    const content = { version: FORMAT_VERSION, keys, tokenDigest: this.#tokenDigest, targets };
    writePrivateFile(this.#file, `${JSON.stringify(content, null, 2)}\n`);
    this.changed.emit();
    return keys;
  }

  #isNewer(): boolean {
    return Number(asFields(readJsonIfAny(this.#file)).version) > FORMAT_VERSION;
  }
}

/** A push service is reached over TLS, unless it runs on this machine. */
function isUsable({ endpoint, keys }: PushTarget): boolean {
  try {
    const { protocol, hostname } = new URL(endpoint);
    ECDH.convertKey(keys.p256dh, 'prime256v1', 'base64url');
    const isSafe = protocol === 'https:' || (protocol === 'http:' && hostname === '127.0.0.1');
    return isSafe && Buffer.from(keys.auth, 'base64url').length >= AUTH_SECRET_BYTES;
  } catch {
    return false;
  }
}
