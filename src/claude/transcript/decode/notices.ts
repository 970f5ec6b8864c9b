import { stripVTControlCharacters } from 'node:util';
import { asFields, asText, asTexts } from '../../../lib/fields.ts';
import { bounded } from '../../tools/content.ts';
import type { TranscriptRecord } from '../file/records.ts';
import type { TranscriptEntry } from './entries.ts';

/** The prompt that follows is shown as its turn's cause, which says the same. */
const LIMIT_IS_OVER = 'Usage limit reset · Continuing';

/** What Claude Code itself tells the user in a record, including what the user's hooks did. */
export function noticesOf(record: TranscriptRecord): TranscriptEntry[] {
  const { type, hookName, content, message } = asFields(record.attachment);
  if (type === 'hook_system_message') return notice('info', asText(content));
  if (type === 'hook_stopped_continuation') {
    return notice('warning', `The ${asText(hookName)} hook stopped the turn: ${asText(message)}`);
  }
  if (record.type !== 'system' || asText(record.content).startsWith(LIMIT_IS_OVER)) return [];
  if (record.subtype === 'stop_hook_summary') {
    return asTexts(record.hookErrors).flatMap((error) => notice('warning', `Stop hook: ${error}`));
  }
  const { level, subtype } = record;
  const isSerious = level === 'warning' || level === 'error';
  return isSerious || subtype === 'informational' ? notice(isSerious ? level : 'info', asText(record.content)) : [];
}

export function notice(level: 'info' | 'warning' | 'error', text: string): TranscriptEntry[] {
  return text.trim() ? [{ type: 'notice', level, text: stripVTControlCharacters(bounded(text)) }] : [];
}
