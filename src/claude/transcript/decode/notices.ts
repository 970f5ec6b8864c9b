import { stripVTControlCharacters } from 'node:util';
import { asFields, asText, asTexts, type Fields } from '../../../lib/fields.ts';
import { bounded } from '../../tools/content.ts';
import type { TranscriptRecord } from '../file/records.ts';
import type { TranscriptEntry } from './entries.ts';

/** The prompt that follows is shown as its turn's cause, which says the same. */
const LIMIT_IS_OVER = 'Usage limit reset · Continuing';

/** What Claude Code is told when Tandem stops it at a limit. Viewers have the turn's error, which says more. */
export const LIMIT_REACHED = 'A limit of this session was reached.';

/** Tandem's own fail when its host has died, which is told in other words. */
const OWN_HOOK = /^http:\/\/127\.0\.0\.1:\d+\/$/;

/** What Claude Code itself tells the user in a record, including what the user's hooks did. */
export function noticesOf(record: TranscriptRecord): TranscriptEntry[] {
  const { type, hookName, content, message } = asFields(record.attachment);
  if (type === 'hook_system_message') return notice('info', asText(content));
  if (type === 'hook_stopped_continuation' && message !== LIMIT_REACHED) {
    return notice('warning', `The ${asText(hookName)} hook stopped the turn: ${asText(message)}`);
  }
  if (type === 'hook_non_blocking_error' || type === 'hook_cancelled') return failedHook(asFields(record.attachment));
  if (record.type !== 'system' || asText(record.content).startsWith(LIMIT_IS_OVER)) return [];
  if (record.subtype === 'stop_hook_summary') {
    return asTexts(record.hookErrors).flatMap((error) => notice('warning', `Stop hook: ${error}`));
  }
  const { level, subtype } = record;
  const isSerious = level === 'warning' || level === 'error';
  return isSerious || subtype === 'informational' ? notice(isSerious ? level : 'info', asText(record.content)) : [];
}

/** Claude goes on as if a hook that fails had agreed. A Stop hook's failure is in its summary too. */
function failedHook({ type, hookName, hookEvent, command, stderr, timedOut }: Fields): TranscriptEntry[] {
  if (hookEvent === 'Stop' || OWN_HOOK.test(asText(command)) || (type === 'hook_cancelled' && !timedOut)) return [];
  const cause = timedOut ? 'It timed out.' : asText(stderr).replace(/^Failed with non-blocking status code: /, '');
  const text = `Your ${asText(hookName)} hook failed, so its check was not made and Claude went on: ${asText(command)}\n${cause}`;
  return notice('warning', text.trim()).map((entry) => ({ ...entry, isHookFailure: true }));
}

export function notice(level: 'info' | 'warning' | 'error', text: string): TranscriptEntry[] {
  return text.trim() ? [{ type: 'notice', level, text: stripVTControlCharacters(bounded(text)) }] : [];
}
