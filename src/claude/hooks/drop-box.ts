import { rmSync, watch } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder, namesIn, readJsonIfAny } from '../../lib/files.ts';
import type { Lifetime } from '../../lib/lifetime.ts';
import { log } from '../../lib/log.ts';
import { shellQuote } from '../../lib/text.ts';
import { systemProgram } from '../install/system-programs.ts';

/** What Claude gives only to a command's stdin. */
export type Parcel = 'session-start' | 'status-line';

/** A folder that shell commands drop JSON into. A Node process for each would delay the start by 40 ms and more. */
export class DropBox {
  readonly #folder: string;
  readonly #receive: (kind: Parcel, payload: unknown) => void;

  constructor(folder: string, receive: (kind: Parcel, payload: unknown) => void, lifetime: Lifetime) {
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

  /** A command that drops its stdin here, and then gives it to `next`. */
  command(kind: Parcel, next?: string): string {
    const file = `${shellQuote(join(this.#folder, kind))}.$$`;
    const drop = `printf '%s\\n' "$input" >${file} && ${systemProgram('mv')} ${file} ${file}.json`;
    const passOn = next ? `; printf '%s\\n' "$input" | {\n${next}\n}` : '';
    return `input=$(${systemProgram('cat')}); { ${drop}; } 2>/dev/null${passOn || '; exit 0'}`;
  }

  collect(): void {
    for (const name of namesIn(this.#folder).filter((file) => file.endsWith('.json'))) {
      const path = join(this.#folder, name);
      const payload = readJsonIfAny(path);
      rmSync(path, { force: true });
      this.#receive(name.startsWith('session-start') ? 'session-start' : 'status-line', payload);
    }
  }
}
