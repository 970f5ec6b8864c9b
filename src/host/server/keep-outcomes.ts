import { oneLine } from '../../lib/text.ts';
import type { EventLog } from '../../session/state/event-log.ts';
import { messagePlace, type Outcome, START, storeOutcome } from '../../store/outcomes.ts';

/** An outcome can quote a whole message, which the transcript has. */
const OUTCOME_LENGTH = 1000;

/** Stores what came of each card and message, and which stored answers were used, for a viewer that comes later. */
export function keepOutcomes(sessionId: string, eventLog: EventLog): void {
  /** A form or a dialog has no call of its own, and belongs after the last call or message before it. */
  const places = new Map<string, string | undefined>();
  let lastPlace: string | undefined;
  let lastCallId: string | undefined;
  /** Those of startup dialogs go with the first message. Without one the session leaves nothing behind. */
  const unplaced: Outcome['event'][] = [];
  const keep = (event: Outcome['event'], place: string | undefined): void => {
    if (place === undefined) unplaced.push(event);
    else storeOutcome(sessionId, { place, event });
  };

  eventLog.added.on((event) => {
    if (event.type === 'tool') {
      lastPlace = event.call.id;
      if (!event.call.parentId) lastCallId = event.call.id;
    } else if (event.type === 'user') {
      lastPlace = messagePlace(event.text, lastCallId);
      for (const early of unplaced.splice(0)) keep(early, lastPlace);
    } else if (event.type === 'card') places.set(event.card.id, 'call' in event.card ? event.card.call.id : lastPlace);
    else if (event.type === 'message-returned') keep(event, START);
    else if (event.type === 'notice' && event.stored) keep({ ...event, level: 'info' }, event.stored.callId);
    else if (event.type === 'notice' && event.lostReplyTo)
      keep({ ...event, level: 'warning' }, places.get(event.lostReplyTo));
    else if (event.type === 'card-closed') {
      const { type, cardId } = event;
      keep({ type, cardId, outcome: oneLine(event.outcome, OUTCOME_LENGTH) }, places.get(cardId));
    }
  });
}
