import { Emitter } from '../../lib/waiting.ts';
import type { View } from '../../model/session.ts';

interface Member {
  name: string;
  view: View;
  /** The cards that it could not show. */
  abstained: Set<string>;
}

/** The connected viewers, and how each can be asked. */
export class Viewers {
  readonly changed = new Emitter();
  readonly #members = new Map<string, Member>();

  get size(): number {
    return this.#members.size;
  }

  /** The name of a viewer that can answer only with a message. */
  get chatViewer(): string | undefined {
    return [...this.#members.values()].find(({ view }) => view === 'chat')?.name;
  }

  get isAllTerminals(): boolean {
    return this.#all(({ view }) => view === 'terminal');
  }

  haveAllAbstained(cardId: string): boolean {
    return this.#all(({ abstained }) => abstained.has(cardId));
  }

  add(viewerId: string, name: string, view: View): void {
    this.#members.set(viewerId, { name, view, abstained: new Set() });
    this.changed.emit();
  }

  setView(viewerId: string, view: View): void {
    const member = this.#members.get(viewerId);
    if (member) member.view = view;
  }

  abstain(viewerId: string, cardId: string): void {
    this.#members.get(viewerId)?.abstained.add(cardId);
    this.changed.emit();
  }

  remove(viewerId: string): void {
    if (this.#members.delete(viewerId)) this.changed.emit();
  }

  #all(holds: (member: Member) => boolean): boolean {
    return this.size > 0 && [...this.#members.values()].every(holds);
  }
}
