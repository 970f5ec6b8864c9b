import { printableJson } from '../../lib/text.ts';
import type { SessionEvent } from '../../model/events.ts';
import { describeCardOutcome, problemOf, warningOf } from '../../model/outcomes.ts';
import type { SessionStatus } from '../../model/session.ts';
import { spentFields } from '../../model/tokens.ts';
import { cardEntry } from '../cards/card-entry.ts';

type Place = Pick<SessionStatus, 'id' | 'cwd'>;

/** An event of `log --json`, `chat --json` and the driver. docs/reference/background.md has each type's fields. */
export interface PublicEvent {
  type: string;
  sessionId: string;
  [field: string]: unknown;
}

/** Empty for an event that is no part of the public format. */
export function jsonLine(event: SessionEvent, session: Place): string {
  const fields = publicFields(event, session);
  return fields ? `${printableJson({ type: event.type, sessionId: session.id, ...fields })}\n` : '';
}

/** Each field is named, so that none becomes a promise by being added for a viewer. */
function publicFields(event: SessionEvent, session: Place): object | undefined {
  switch (event.type) {
    case 'user':
      return { text: event.text, images: event.images };
    case 'text':
    case 'thought':
      return { text: event.text, messageId: event.messageId };
    case 'subagent-text':
      return { text: event.text, messageId: event.messageId, parentId: event.parentId };
    case 'message': {
      const text = warningOf(event.message);
      return text === undefined ? undefined : { type: 'notice', level: 'warning', text };
    }
    case 'tool': {
      const { id, name, kind, title, status, input, result, shell, parentId } = event.call;
      return { id, name, kind, title, status, input, result, shell, parentId };
    }
    case 'tasks':
      return { tasks: event.tasks.map(({ title, status }) => ({ title, status })) };
    case 'notice':
      return { level: event.level, text: event.text };
    case 'compaction':
      return { status: event.status, summary: event.summary };
    case 'card':
      return { card: cardEntry(session, event.card) };
    case 'card-closed':
      return { cardId: event.cardId, outcome: describeCardOutcome(event.outcome) };
    case 'turn-end':
      return {
        stopReason: 'error' in event.outcome ? 'error' : event.outcome.stopReason,
        problem: problemOf(event.outcome),
        ...spentFields(event.spent),
      };
    default:
      return undefined;
  }
}
