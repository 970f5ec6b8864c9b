import { appendName } from '../../claude/transcript/decode/titles.ts';
import { summarize } from '../../claude/transcript/summary.ts';
import type { Status } from '../state/status.ts';
import type { Transcripts } from '../state/transcripts.ts';

interface Dependencies {
  status: Status;
  transcripts: Transcripts;
}

/** Keeps the session's name the same as Claude's, whichever of the two is renamed. */
export class Naming {
  readonly #deps: Dependencies;
  /** What Claude may still call the session. It hears of a new name only with its next prompt. */
  readonly #outdated = new Set<string | undefined>();
  #handedOver: string | undefined;
  #wasRenamedHere = false;

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  rename(name: string): void {
    const { status } = this.#deps;
    if (name === status.current.name) return;
    this.#writeName(name);
    this.#wasRenamedHere = true;
    this.#outdated.add(status.current.name);
    status.update({ name });
  }

  /** The name, if Claude has yet to hear of it. */
  takeNewName(): string | undefined {
    this.#handedOver = this.#outdated.size > 0 ? this.#deps.status.current.name : undefined;
    return this.#handedOver;
  }

  /** By now Claude writes the name that came with the turn's prompt. */
  noteTurnEnd(): void {
    if (this.#handedOver && this.#handedOver === this.#deps.status.current.name) this.#outdated.clear();
  }

  noteTitle(title: string): void {
    this.#readName();
    this.#deps.status.update({ title });
  }

  /** A Claude that finds the new name in its transcript before a prompt brings it keeps the old one for its input box. */
  noteExit(): void {
    this.#readName();
    const { name } = this.#deps.status.current;
    if (name && this.#wasRenamedHere) this.#writeName(name);
    this.#wasRenamedHere = false;
  }

  #readName(): void {
    const { status, transcripts } = this.#deps;
    const { name } = status.current;
    const recorded = transcripts.path && summarize(transcripts.path)?.name;
    if (!recorded || recorded === name) return;
    // Claude writes the name that it knows again and again.
    if (name && this.#outdated.has(recorded)) this.#writeName(name);
    else {
      this.#outdated.clear();
      status.update({ name: recorded });
    }
  }

  /** Before the first prompt there is no conversation to name. */
  #writeName(name: string): void {
    const { path } = this.#deps.transcripts;
    if (path && summarize(path)) appendName(path, name);
  }
}
