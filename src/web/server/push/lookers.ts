import type { PageSocket } from '../http/page-socket.ts';

/** Which sessions are on a page that is in sight. */
export class Lookers {
  readonly #sessionIds = new Map<PageSocket, string>();

  set(page: PageSocket, sessionId: string | undefined): void {
    if (sessionId === undefined) this.#sessionIds.delete(page);
    else this.#sessionIds.set(page, sessionId);
  }

  /** By each page's last word. A phone that was put away may have had no time for another. */
  has(sessionId: string): boolean {
    return this.#pagesOn(sessionId).length > 0;
  }

  /** Whether one of those pages is still there. */
  async confirm(sessionId: string): Promise<boolean> {
    return (await Promise.all(this.#pagesOn(sessionId).map((page) => page.responds()))).includes(true);
  }

  #pagesOn(sessionId: string): PageSocket[] {
    return [...this.#sessionIds].flatMap(([page, id]) => (id === sessionId ? page : []));
  }
}
