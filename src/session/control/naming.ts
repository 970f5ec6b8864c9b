import { renaming } from '../../claude/hooks/labels.ts';
import type { Hook } from '../../claude/hooks/payloads.ts';
import type { HookReply } from '../../claude/hooks/replies.ts';
import { appendName } from '../../claude/transcript/file/name.ts';
import { summarize } from '../../claude/transcript/summary.ts';
import type { Conversation } from '../conversation/conversation.ts';
import type { Status } from '../state/status.ts';

interface Uses {
  status: Status;
  conversation: Conversation;
}

/** Keeps the session's name the same as Claude's, whichever of the two is renamed. */
export class Naming {
  readonly #uses: Uses;
  /** What Claude may still call the session. It hears of a new name only with its next prompt. */
  readonly #outdated = new Set<string | undefined>();
  #wasRenamedHere = false;

  constructor(uses: Uses) {
    this.#uses = uses;
    uses.conversation.markers.on(({ type }) => type === 'title' && this.#readName());
  }

  rename(name: string): void {
    const { status } = this.#uses;
    if (name === status.current.name) return;
    this.#writeName(name);
    this.#wasRenamedHere = true;
    this.#outdated.add(status.current.name);
    status.update({ name });
  }

  /** The reply to a hook, with the name if Claude has yet to hear of it. */
  passOn(hook: Hook, reply: HookReply | Promise<HookReply>): HookReply | Promise<HookReply> {
    const { name } = this.#uses.status.current;
    if (!name || this.#outdated.size === 0) return reply;
    return Promise.resolve(reply).then((settled) => renaming(hook, settled, name));
  }

  /** Takes what Claude calls the session now. */
  noteTitle(title: string | undefined): void {
    if (title === this.#uses.status.current.name) this.#outdated.clear();
  }

  /** A Claude that finds the new name in its transcript before a prompt brings it keeps the old one for its input box. */
  noteExit(): void {
    this.#readName();
    const { name } = this.#uses.status.current;
    if (name && this.#wasRenamedHere) this.#writeName(name);
    this.#wasRenamedHere = false;
  }

  get #path(): string | undefined {
    return this.#uses.conversation.transcripts.spans.at(-1)?.path;
  }

  #readName(): void {
    const { status } = this.#uses;
    const { name } = status.current;
    const recorded = this.#path && summarize(this.#path)?.name;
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
    const path = this.#path;
    if (path && summarize(path)) appendName(path, name);
  }
}
