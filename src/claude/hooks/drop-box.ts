import { rmSync, watch } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder, namesIn, readJsonIfAny } from '../../lib/files.ts';
import type { Lifetime } from '../../lib/lifetime.ts';
import { log } from '../../lib/log.ts';
import { shellQuote } from '../../lib/text.ts';
import { systemProgram } from '../install/locate.ts';

/** A folder for the hooks that Claude gives only to a command. A Node process for each would delay the start by 40 ms and more. */
export class DropBox {
  readonly #folder: string;
  readonly #receive: (payload: unknown) => void;

  constructor(folder: string, receive: (payload: unknown) => void, lifetime: Lifetime) {
    this.#folder = folder;
    this.#receive = receive;
    makePrivateFolder(folder);
    try {
      const watcher = watch(folder, () => this.collect()).on('error', () => undefined);
      lifetime.onEnd(() => watcher.close());
    } catch (error) {
      log.error('cannot watch the drop box, so it is read only at hooks', error);
    }
  }

  /** A command that drops its stdin here. */
  get command(): string {
    const file = `${shellQuote(join(this.#folder, 'hook'))}.$$`;
    return `{ ${systemProgram('cat')} >${file} && ${systemProgram('mv')} ${file} ${file}.json; } 2>/dev/null; exit 0`;
  }

  collect(): void {
    for (const name of namesIn(this.#folder).filter((file) => file.endsWith('.json'))) {
      const path = join(this.#folder, name);
      const payload = readJsonIfAny(path);
      rmSync(path, { force: true });
      this.#receive(payload);
    }
  }
}
