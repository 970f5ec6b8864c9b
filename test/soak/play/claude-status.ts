import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

interface Status {
  pid: number;
  /** `idle`, `shell`, `busy` or `waiting`. It is unset at first. */
  status?: string;
  entrypoint?: string;
}

/** Reads the status file of a home's one interactive Claude, with none of Tandem's code. */
export class ClaudeStatus {
  private last: Status | undefined;

  constructor(private readonly configDir: string) {}

  read() {
    const folder = join(this.configDir, 'sessions');
    try {
      this.last = readdirSync(folder)
        .filter((name) => name.endsWith('.json') && isAlive(Number.parseInt(name, 10)))
        .map((name): Status => JSON.parse(readFileSync(join(folder, name), 'utf8')))
        .find(({ entrypoint }) => entrypoint === 'cli');
    } catch {
      // Not there yet, or half-written.
    }
    return this.last;
  }
}

/** A process counts until its parent has been told of its end. A request sent before that may rightly fail. */
export function isAlive(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
