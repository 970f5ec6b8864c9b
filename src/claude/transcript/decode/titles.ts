import { appendFileSync } from 'node:fs';
import { messageOf, TandemError } from '../../../lib/errors.ts';
import { asText } from '../../../lib/fields.ts';
import { sizeOf } from '../../../lib/files.ts';
import { oneLine } from '../../../lib/text.ts';
import { bytesBefore } from '../file/lines.ts';
import { claudeIdOf } from '../file/locations.ts';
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

/**
 * Names a conversation with the records that `/rename` writes: one for `claude --resume`, and one for the input box.
 * A Claude that is running does not show the name, but keeps it when it exits.
 */
export function appendName(path: string, name: string): void {
  const sessionId = claudeIdOf(path);
  const records = [
    { type: 'custom-title', customTitle: name, sessionId },
    { type: 'agent-name', agentName: name, sessionId },
  ];
  // A write that was cut short leaves no newline.
  const opening = bytesBefore(path, sizeOf(path), 1).toString() === '\n' ? '' : '\n';
  try {
    appendFileSync(path, opening + records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  } catch (error) {
    throw new TandemError('unavailable', `Cannot write the name to ${path}: ${messageOf(error)}`, { cause: error });
  }
}
