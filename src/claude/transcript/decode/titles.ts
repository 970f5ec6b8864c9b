import { asText } from '../../../lib/fields.ts';
import { oneLine } from '../../../lib/text.ts';
import type { TranscriptRecord } from '../file/records.ts';

export const MAX_TITLE_CHARACTERS = 100;

/** A conversation's title: the newest that the user gave, else the newest that Claude Code made up. */
export class Titles {
  #given = '';
  #generated = '';

  get current(): string {
    return this.#given || this.#generated;
  }

  get given(): string | undefined {
    return this.#given || undefined;
  }

  /** The new title, if this record changes it. Claude Code writes the same one again and again. */
  changedBy({ type, customTitle, aiTitle }: TranscriptRecord): string | undefined {
    const before = this.current;
    if (type === 'custom-title') this.#given = oneLine(asText(customTitle), MAX_TITLE_CHARACTERS);
    if (type === 'ai-title') this.#generated = oneLine(asText(aiTitle), MAX_TITLE_CHARACTERS);
    return this.current === before ? undefined : this.current;
  }
}
