import type { Call } from '../record.ts';
import type { Vigil } from './vigil.ts';

/**
 * Keeps dialogs and typing apart. Keys that meet a dialog answer it, and an editor's message refuses an open card: both
 * are as they should be, and would leave no one right outcome to check.
 */
export class Floor {
  private isTaken = false;
  private writers = 0;

  constructor(
    private readonly vigil: Vigil,
    private readonly mayAsk: () => boolean,
  ) {}

  /** Lets a call go out when nobody writes. */
  beforeCall(call: Call) {
    return this.vigil.until(() => {
      if (this.writers === 0) call.sentAt = performance.now();
      return call.sentAt;
    }, `the writers to let ${call.id} go out`);
  }

  /** Writes when no call can ask. Writers do not wait for each other, but the person has only one pair of hands. */
  async write(who: 'person' | 'editor', action: () => Promise<unknown>) {
    await this.vigil.until(() => {
      if (this.mayAsk() || (who === 'person' && this.isTaken)) return false;
      this.isTaken ||= who === 'person';
      return ++this.writers;
    }, `the calls to settle before the ${who} writes`);
    await action();
    this.writers--;
    if (who === 'person') this.isTaken = false;
  }

  get isPersonTyping() {
    return this.isTaken;
  }
}
