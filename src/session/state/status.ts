import { parseCommand } from '../../claude/install/slash-commands.ts';
import { realFolder } from '../../lib/files.ts';
import { branchOf } from '../../lib/git/repository.ts';
import { oneLine } from '../../lib/text.ts';
import type { SessionSpec, SessionStatus, Usage } from '../../model/session.ts';
import type { StoredConversation } from '../../store/history.ts';
import type { EventLog } from './event-log.ts';

const TITLE_LENGTH = 80;

type Facts = Omit<SessionStatus, 'state'>;

type FolderStatus = Pick<SessionStatus, 'cwd' | 'branch'>;

/** The session's status, sent to the event log whenever it changes. */
export class Status {
  readonly #eventLog: EventLog;
  #status: SessionStatus;
  #activity = { isInTurn: false, hasCards: false };
  #awaitsMessage = false;
  #context: Usage = { contextUsed: 0, contextSize: 0 };

  constructor(facts: Facts, eventLog: EventLog) {
    this.#eventLog = eventLog;
    this.#status = { ...facts, title: facts.name ?? facts.title, state: 'idle' };
  }

  get current(): SessionStatus {
    return this.#status;
  }

  update(facts: Partial<Facts> = {}): void {
    const { isInTurn, hasCards } = this.#activity;
    const state = hasCards || (this.#awaitsMessage && !isInTurn) ? 'waiting' : isInTurn ? 'working' : 'idle';
    const spinner = state === 'working' ? {} : { doing: undefined, thinking: undefined };
    const status: SessionStatus = { ...this.#status, ...facts, ...spinner, state };
    status.title = status.name ?? status.title;
    if (JSON.stringify(status) === JSON.stringify(this.#status)) return;
    this.#status = status;
    this.#eventLog.add({ type: 'status', status });
  }

  /** There is no usage to show until the size of the context is known. */
  noteContext(news: Partial<Pick<Usage, 'contextUsed' | 'contextSize'>>): void {
    this.#context = { ...this.#context, ...this.#status.usage, ...news };
    if (this.#context.contextSize > 0) this.update({ usage: this.#context });
  }

  /** The first prompt is the title until Claude has a better one. */
  suggestTitle(prompt: string): void {
    if (!this.#status.title && !parseCommand(prompt)) this.update({ title: oneLine(prompt, TITLE_LENGTH) });
  }

  setActivity(isInTurn: boolean, hasCards: boolean): void {
    this.#activity = { isInTurn, hasCards };
    this.update();
  }

  /** A question was asked in plain text, so the session waits for the user although its turn ends. */
  awaitMessage(awaits: boolean): void {
    this.#awaitsMessage = awaits;
    this.update();
  }
}

/** For a Claude that works in `folder`. The session's own folder keeps its spelling, by which a viewer knows it. */
export function folderStatus({ cwd: startedIn }: SessionSpec, folder: string): FolderStatus {
  const cwd = realFolder(folder) === realFolder(startedIn) ? startedIn : folder;
  return { cwd, branch: branchOf(cwd) };
}

/** A conversation that was in a worktree goes back into it. */
export function initialFolderStatus(spec: SessionSpec, stored: StoredConversation | undefined): FolderStatus {
  return folderStatus(spec, stored && stored.workingFolder !== stored.cwd ? stored.workingFolder : spec.cwd);
}
