/** Messages that viewers have been shown, and whose records are still to come. */
export class Echoes {
  #awaited: string[] = [];
  /** Those of a turn that was cut short. Claude records such a message late or never, so it is known by its words. */
  #stragglers: string[] = [];

  get areAwaited(): boolean {
    return this.#awaited.length > 0;
  }

  expect(text: string): void {
    this.#awaited.push(text.trim());
  }

  /** The message that was last sent goes in again. */
  expectAgain(): void {
    this.#awaited = [this.#awaited.at(-1) ?? ''];
  }

  beginTurn(): void {
    this.#stragglers.push(...this.#awaited.splice(0));
  }

  /** For when no record of what was sent before can still come. */
  forgetStragglers(): void {
    this.#stragglers = [];
  }

  forget(): void {
    this.#awaited = [];
    this.forgetStragglers();
  }

  /** What a record of the user's words is: of a message of this turn, of an earlier one, or of one that no viewer sent. */
  take(text: string): 'echo' | 'straggler' | 'new' {
    const words = text.trim();
    const straggler = this.#stragglers.indexOf(words);
    if (straggler >= 0 && this.#awaited[0] !== words) {
      this.#stragglers.splice(0, straggler + 1);
      return 'straggler';
    }
    // Records keep their order, so only one with the same words can be an earlier turn's in this one's place.
    if (straggler < 0) this.forgetStragglers();
    return this.#awaited.shift() === undefined ? 'new' : 'echo';
  }
}
