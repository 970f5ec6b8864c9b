import { closeSync, lstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { namesIn, sizeOf } from '../../lib/files.ts';
import { temporaryFolder } from '../transcript/file/temporary-folder.ts';

/** A viewer gets this much of a command while it runs. Its result tells the rest. */
const MAX_LIVE_BYTES = 1024 * 1024;

/** Reads the file in which a command's output grows. Nothing names it, so it is the one that appears after this. */
export class CommandOutput {
  readonly #folder: string;
  readonly #before: Set<string>;
  readonly #decoder = new StringDecoder('utf8');
  #path: string | undefined;
  #offset = 0;

  constructor(transcriptPath: string, env: NodeJS.ProcessEnv) {
    this.#folder = temporaryFolder('tasks', transcriptPath, env);
    this.#before = new Set(namesIn(this.#folder));
  }

  get isFound(): boolean {
    return this.#path !== undefined;
  }

  /** Looks for the file. Call it only while no other command could have made one. */
  find(): void {
    const fresh = namesIn(this.#folder)
      .filter((name) => name.endsWith('.output') && !this.#before.has(name))
      .map((name) => join(this.#folder, name))
      // A subagent's is a link to its transcript.
      .filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isFile());
    if (fresh.length === 1) this.#path = fresh[0];
  }

  /** What is new since the last call. */
  read(): string {
    const size = this.#path ? sizeOf(this.#path) : 0;
    const buffer = Buffer.alloc(Math.max(0, Math.min(size, MAX_LIVE_BYTES) - this.#offset));
    if (!this.#path || buffer.length === 0) return '';
    try {
      const file = openSync(this.#path, 'r');
      const length = readSync(file, buffer, 0, buffer.length, this.#offset);
      closeSync(file);
      this.#offset += length;
      return this.#decoder.write(buffer.subarray(0, length));
    } catch {
      // Claude removes the file when the command ends.
      return '';
    }
  }
}
