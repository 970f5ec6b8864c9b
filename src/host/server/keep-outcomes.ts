import { oneLine } from '../../lib/text.ts';
import type { EventLog } from '../../session/state/event-log.ts';
import { storeOutcome } from '../../store/outcomes.ts';

/** An outcome can quote a whole message, which the transcript has. */
const OUTCOME_LENGTH = 1000;

/** Stores what came of each card and which stored answers were used, for a viewer that loads the session later. */
export function keepOutcomes(sessionId: string, eventLog: EventLog): void {
  /** A form or a dialog has no call of its own, and belongs after the last one before it. */
  const callIds = new Map<string, string | undefined>();
  let lastCallId: string | undefined;
  eventLog.added.on((event) => {
    if (event.type === 'tool') lastCallId = event.call.id;
    else if (event.type === 'user') lastCallId = undefined;
    else if (event.type === 'card') callIds.set(event.card.id, 'call' in event.card ? event.card.call.id : lastCallId);
    else if (event.type === 'notice' && event.stored) {
      const { text, stored } = event;
      storeOutcome(sessionId, { callId: stored.callId, event: { type: 'notice', level: 'info', text, stored } });
    } else if (event.type === 'notice' && event.lostReplyTo) {
      const callId = callIds.get(event.lostReplyTo);
      if (callId) storeOutcome(sessionId, { callId, event: { ...event, level: 'warning' } });
    } else if (event.type === 'card-closed') {
      const { type, cardId } = event;
      const callId = callIds.get(cardId);
      if (callId)
        storeOutcome(sessionId, { callId, event: { type, cardId, outcome: oneLine(event.outcome, OUTCOME_LENGTH) } });
    }
  });
}
