/** A page retries only the message in its box, so a few are plenty. */
const REMEMBERED = 1000;

/** A page that dropped off cannot know whether its message arrived. It sends it again, and Claude gets it once. */
export class Deliveries {
  readonly #byId = new Map<string, Promise<unknown>>();

  once(messageId: string, deliver: () => Promise<unknown>): Promise<unknown> {
    const known = this.#byId.get(messageId);
    if (known) return known;
    const delivery = deliver();
    this.#byId.set(messageId, delivery);
    delivery.catch(() => this.#byId.delete(messageId));
    const [oldest = ''] = this.#byId.keys();
    if (this.#byId.size > REMEMBERED) this.#byId.delete(oldest);
    return delivery;
  }
}
