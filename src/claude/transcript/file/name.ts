import { appendFileSync } from 'node:fs';
import { messageOf, TandemError } from '../../../lib/errors.ts';
import { sizeOf } from '../../../lib/files.ts';
import { bytesBefore } from './lines.ts';
import { claudeIdOf } from './locations.ts';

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
