import type { Card, Session } from '../../support/index.ts';
import { shownLines } from '../checks/text.ts';

/** A session's conversation as its editor draws it, where each prompt that it sent itself ends a line. */
export class EditorView {
  private readonly prompts: number[] = [];

  constructor(private readonly session: Session) {}

  prompt(words: string) {
    this.prompts.push(this.session.mark());
    return this.session.prompt(words);
  }

  lines(card?: Card) {
    const end = card?.index ?? this.session.mark();
    const starts = [0, ...this.prompts.filter((mark) => mark < end)];
    return starts.flatMap((after, index) =>
      shownLines(this.session.updates(undefined, { after, before: starts[index + 1] ?? end })),
    );
  }
}
