import { asFields, asText } from '../../lib/fields.ts';
import { parseJsonIfAny, sizeOf } from '../../lib/files.ts';
import { type Choices, isMode } from '../../model/session.ts';
import { readLines } from './file/lines.ts';

/** Claude Code writes the mode again as a transcript grows, so that it is always this near the end. */
const END_BYTES = 256 * 1024;

export interface LastChoices extends Choices {
  /** When the reply with that model and effort was written, in milliseconds since the epoch. */
  repliedAt?: number;
}

/** The mode, the model and the effort that the conversation was last in, as far as its end tells. */
export function lastChoices(path: string): LastChoices {
  const choices: LastChoices = {};
  for (const { bytes } of readLines(path, { from: Math.max(0, sizeOf(path) - END_BYTES) })) {
    const record = asFields(parseJsonIfAny(bytes.toString()));
    if (record.isSidechain) continue;
    if (isMode(record.permissionMode)) choices.mode = record.permissionMode;
    const model = asText(asFields(record.message).model);
    if (!/^\w/.test(model)) continue;
    // Only the name that was asked for has the `[1m]` of a larger context.
    choices.model = asText(record.requestedModel) || model;
    choices.effort = asText(record.effort) || undefined;
    choices.repliedAt = Date.parse(asText(record.timestamp)) || undefined;
  }
  return choices;
}
