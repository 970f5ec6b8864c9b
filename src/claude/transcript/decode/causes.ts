import { asFields, asText, type Fields } from '../../../lib/fields.ts';
import { parseJsonIfAny } from '../../../lib/files.ts';
import { withoutReminders } from '../../tools/content.ts';

// Why Claude goes to work when the user has said nothing, in words for the user.

/** A teammate's message has no mark but its markup, which can come after a line of introduction. */
const FROM_TEAMMATE = /^(?:.*:\n)?<teammate-message /;
const TEAMMATE_MESSAGE = /^<teammate-message teammate_id="([^"]*)".*>\n([\s\S]*?)\n<\/teammate-message>$/gm;
const WRAPPED = /^<([a-z-]+)(?: [^\n]*)?>\n?([\s\S]*?)\n?<\/\1>$/m;

export function isFromTeammate(text: string): boolean {
  return FROM_TEAMMATE.test(text);
}

export function teammateCauses(text: string): string[] {
  return [...text.matchAll(TEAMMATE_MESSAGE)].map(([, name, body = '']) => {
    // A team's own signals travel as JSON in place of words.
    const { type, result, failureReason, summary } = asFields(parseJsonIfAny(body));
    if (type === 'idle_notification') {
      const failure = asText(failureReason);
      return saying(`Teammate ${name} has ${failure ? 'failed' : 'finished'}`, failure || asText(result ?? summary));
    }
    if (type === 'shutdown_approved') return `Teammate ${name} has shut down.`;
    return saying(`Message from teammate ${name}`, body);
  });
}

/** From the record that comes just before a scheduled prompt, also where that is a slash command. */
export function scheduleCause({ prompt }: Fields): string {
  return saying('Running a scheduled prompt', asText(prompt));
}

/** The cause of a message that is not the user's, unless it only accompanies another. */
export function messageCause({ origin, turnOrigin }: Fields, text: string): string | undefined {
  const { kind, name, body, server, senderTaskId, handback } = asFields(origin);
  const words = asText(body) || (WRAPPED.exec(text)?.[2] ?? withoutReminders(text));
  if (kind === 'auto-continuation')
    return /usage limit/.test(text)
      ? 'The usage limit has reset, and Claude goes on.'
      : saying('Claude goes on', words);
  if (kind === 'channel') return saying(`Message through ${asText(server) || 'a channel'}`, words);
  if (kind === 'peer') {
    // The report itself is the result of the subagent's call.
    if (handback) return 'A subagent has reported.';
    const sender = senderTaskId ? 'a subagent' : 'another session';
    return saying(`Message from ${sender}${asText(name) && ` (${name})`}`, words);
  }
  return turnOrigin && turnOrigin !== 'scheduled' && turnOrigin !== 'human'
    ? saying('Claude Code began this turn', words)
    : undefined;
}

/** `heading` as a sentence, or as the introduction of `words`. */
export function saying(heading: string, words: string): string {
  return words.trim() ? `${heading}:\n${words.trim()}` : `${heading}.`;
}
