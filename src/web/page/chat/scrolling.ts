/** How near the end still counts as being there. */
const SLACK_PX = 48;
/** A position can be a fraction, and a height cannot. */
const ROUNDING_PX = 2;
/** A tall card stops this far down the screen, so that the text which explains it stays in sight. */
const EXPLANATION_SHARE = 0.4;
/** On a short screen a card gets this much, and its explanation what is left, down to its last lines. */
const ROOM_PX = { card: 300, explanation: 44 };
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

  get isAtEnd(): boolean {
    return this.#element.scrollTop >= this.#end() - SLACK_PX;
  }

  /** Only moving up lets go: content can grow between a scroll of ours and its event. */
  scrolled(): void {
    const top = this.#element.scrollTop;
    if (top === this.#lastTop) return;
    if (top < this.#lastTop && top < this.#end() - ROUNDING_PX) this.following = false;
    else if (this.isAtEnd) this.following = true;
    this.#lastTop = top;
  }

  /** Call before rows are added above this one. Safari has no scroll anchoring of its own. */
  holdAt(row: HTMLElement): void {
    this.#anchor = { row, offset: row.offsetTop };
  }

  /** Call when the content or the size has changed. */
  settle(): void {
    const element = this.#element;
    this.scrolled();
    if (this.#anchor && this.#anchor.row.offsetTop !== this.#anchor.offset) {
      this.#scrollTo(element.scrollTop + this.#anchor.row.offsetTop - this.#anchor.offset);
      this.#anchor = undefined;
    }
    if (this.following && element.scrollTop < this.#end()) this.#scrollTo(this.#end());
    this.#lastTop = element.scrollTop;
  }

  toEnd(): void {
    this.following = true;
    this.#scrollTo(this.#end());
    this.#lastTop = this.#element.scrollTop;
  }

  /** Brings a card into view, with what stands above it. */
  toCard(card: HTMLElement): void {
    this.#scrollTo(this.#placeFor(card));
  }

  /** The count lets a card tell being moved by the page from being scrolled by the reader. */
  #scrollTo(top: number): void {
    const { dataset, scrollTop } = this.#element;
    this.#element.scrollTop = top;
    if (this.#element.scrollTop !== scrollTop) dataset.ownScrolls = String(Number(dataset.ownScrolls ?? 0) + 1);
  }

  #placeFor(card: HTMLElement): number {
    const { clientHeight } = this.#element;
    const left = Math.max(ROOM_PX.explanation, clientHeight - ROOM_PX.card);
    // Nothing above explains a dialog, so as much of it shows as can.
    const above = card.matches('.dialog-card') ? 0 : Math.min(clientHeight * EXPLANATION_SHARE, left);
    return card.offsetTop - above;
  }

  #end(): number {
    const { scrollHeight, clientHeight } = this.#element;
    const card = this.#element.querySelector<HTMLElement>('.card');
    return Math.min(scrollHeight - clientHeight, card ? this.#placeFor(card) : scrollHeight);
  }
}
