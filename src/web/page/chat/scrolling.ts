/** How near the end still counts as being there. */
const SLACK_PX = 48;
/** A tall card stops this far down the screen, so that the text which explains it stays in sight. */
const EXPLANATION_SHARE = 0.4;
/** Earlier rows are drawn before the reader gets to the top. */
const NEAR_TOP_PX = 400;

/** Keeps a conversation at its end while the reader is there, and holds it still while they are not. */
export class Scroller {
  following = true;
  readonly #element: HTMLElement;
  #lastTop = 0;
  #anchor: { row: HTMLElement; offset: number } | undefined;

  constructor(element: HTMLElement) {
    this.#element = element;
  }

  get nearTop(): boolean {
    return this.#element.scrollTop < NEAR_TOP_PX;
  }

  /** Only moving up lets go: content can grow between a scroll of ours and its event. */
  scrolled(): void {
    const top = this.#element.scrollTop;
    if (top >= this.#end() - SLACK_PX) this.following = true;
    else if (top < this.#lastTop) this.following = false;
    this.#lastTop = top;
  }

  /** Call before rows are added above this one. Safari has no scroll anchoring of its own. */
  holdAt(row: HTMLElement): void {
    this.#anchor = { row, offset: row.offsetTop };
  }

  /** Call when the content or the size has changed. */
  settle(): void {
    const element = this.#element;
    if (element.scrollTop !== this.#lastTop) this.scrolled();
    if (this.#anchor && this.#anchor.row.offsetTop !== this.#anchor.offset) {
      element.scrollTop += this.#anchor.row.offsetTop - this.#anchor.offset;
      this.#anchor = undefined;
    }
    if (this.following && element.scrollTop < this.#end()) element.scrollTop = this.#end();
    this.#lastTop = element.scrollTop;
  }

  toEnd(): void {
    this.following = true;
    this.#element.scrollTop = this.#end();
    this.#lastTop = this.#element.scrollTop;
  }

  #end(): number {
    const { scrollHeight, clientHeight } = this.#element;
    const cardTop = this.#element.querySelector<HTMLElement>('.card')?.offsetTop ?? Number.POSITIVE_INFINITY;
    return Math.min(scrollHeight - clientHeight, cardTop - clientHeight * EXPLANATION_SHARE);
  }
}
