import { closeSync, lstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { namesIn, sizeOf } from '../../lib/files.ts';
import { temporaryFolder } from '../transcript/file/locations.ts';
import type { Calls } from './calls.ts';
import type { Emit } from './events.ts';

/** Often enough to look live, and seldom enough that a fast command sends only its result. */
const READ_EVERY_MS = 200;

/** A viewer gets this much of a command while it runs. Its result tells the rest. */
const MAX_LIVE_BYTES = 1024 * 1024;

/** Sends the output of running commands as it grows. */
export class LiveOutput {
  readonly #calls: Calls;
  readonly #emit: Emit;
  readonly #commands = new Map<string, CommandOutput>();
  #timer: NodeJS.Timeout | undefined;

  constructor(calls: Calls, emit: Emit) {
    this.#calls = calls;
    this.#emit = emit;
  }

  /** Call it before the command can start. */
  watch(callId: string, transcriptPath: string, env: NodeJS.ProcessEnv): void {
    this.#commands.set(callId, new CommandOutput(transcriptPath, env));
    this.#timer ??= setInterval(() => this.#read(), READ_EVERY_MS);
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #read(): void {
    const calls = this.#calls;
    const isRunning = (id: string): boolean => ['released', 'allowed'].includes(calls.stageOf(id) ?? '');
    for (const id of this.#commands.keys()) if ((calls.stageOf(id) ?? 'over') === 'over') this.#commands.delete(id);

    // Two commands that start together cannot be told apart, and show only their results.
    const [unfound, ...others] = [...this.#commands].filter(([id, output]) => isRunning(id) && !output.isFound);
    if (others.length === 0) unfound?.[1].find();
    for (const [callId, output] of this.#commands) {
      const data = calls.get(callId) && output.read();
      if (data) this.#emit({ type: 'tool-output', callId, data });
    }
    if (this.#commands.size === 0) this.stop();
  }
}

/** Reads the file in which a command's output grows. Nothing names it, so it is the one that appears after this. */
class CommandOutput {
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
