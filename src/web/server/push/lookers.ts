/** Which sessions are on a page that is in sight. */
export class Lookers {
  readonly #sessionIds = new Map<object, string>();

  set(page: object, sessionId: string | undefined): void {
    if (sessionId === undefined) this.#sessionIds.delete(page);
    else this.#sessionIds.set(page, sessionId);
  }

  has(sessionId: string): boolean {
    return [...this.#sessionIds.values()].includes(sessionId);
  }
}
