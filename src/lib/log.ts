import { appendFileSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { sizeOf, statePath } from './files.ts';

/** A log and its one predecessor stay under twice this. */
const MAX_LOG_BYTES = 1024 * 1024;
const MAX_LOG_FILES = 50;

let file: string | undefined;

/** Sends this process's log to `logs/<name>.log` in the state folder. Until then nothing is logged. */
export function openLog(name: string): void {
  const folder = statePath('logs');
  file = join(folder, `${name}.log`);
  quietly(() => {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const newestFirst = readdirSync(folder)
      .map((entry) => ({ path: join(folder, entry), time: statSync(join(folder, entry)).mtimeMs }))
      .sort((a, b) => b.time - a.time);
    for (const { path } of newestFirst.slice(MAX_LOG_FILES)) rmSync(path, { force: true });
  });
}

export const log = {
  /** Facts only: never the user's or the model's text, and never a secret. */
  info(message: string): void {
    write('info', message);
  },
  error(message: string, error: unknown): void {
    write('error', `${message}: ${error instanceof Error ? error.stack : String(error)}`);
  },
  /** May hold conversation text, so it is written only under `TANDEM_DEBUG=text`. */
  text(message: string, text: () => string): void {
    if (process.env.TANDEM_DEBUG === 'text') write('text', `${message}: ${text().slice(0, MAX_LOG_BYTES / 16)}`);
  },
};

function write(level: string, message: string): void {
  const path = file;
  if (!path) return;
  quietly(() => {
    if (sizeOf(path) > MAX_LOG_BYTES) renameSync(path, `${path}.1`);
    appendFileSync(path, `${new Date().toISOString()} ${process.pid} ${level} ${message}\n`, { mode: 0o600 });
  });
}

function quietly(action: () => void): void {
  try {
    action();
  } catch {
    // A full disk must not turn a log line into a crash.
  }
}
