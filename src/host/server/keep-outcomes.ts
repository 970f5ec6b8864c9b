import { log } from '../../lib/log.ts';
import type { SessionEvent } from '../../model/events.ts';
import { isLost, type Message } from '../../model/messages.ts';
import type { EventLog } from '../../session/state/event-log.ts';
import { type Outcome, storeOutcome } from '../../store/outcomes.ts';

/** Stores what no transcript will have, for a viewer that comes later. */
export function keepOutcomes(sessionId: string, eventLog: EventLog): void {
  /** A form or a dialog has no call to be shown after, and is shown at the time that it came. */
  const cardPlaces = new Map<string, Omit<Outcome, 'event'>>();
  const lostIds = new Set<string>();

  const keep = (event: SessionEvent, where?: Partial<Outcome>): void => {
    const source = { feedId: eventLog.id, number: eventLog.next - 1 };
    try {
      storeOutcome(sessionId, { at: Date.now(), ...where, source, event });
    } catch (error) {
      log.error('could not store an outcome', error);
    }
  };
  const keepMessage = (message: Message): void => {
    if (isLost(message)) lostIds.add(message.id);
    // A message that was stored as lost may have been taken after all.
    if (lostIds.has(message.id)) keep({ type: 'message', message });
  };

  eventLog.added.on((event) => {
    if (event.type === 'cut-off') keep(event, { at: event.at });
    else if (event.type === 'input-changed') keep(event, { place: event.callId });
    else if (event.type === 'message') keepMessage(event.message);
    else if (event.type === 'turn-end' && 'error' in event.outcome) keep(event);
    else if (event.type === 'notice' && event.stored) keep(event, { place: event.stored.callId });
    else if (event.type === 'notice' && event.lostReplyTo) keep(event, cardPlaces.get(event.lostReplyTo));
    else if (event.type === 'card-closed') keep({ ...event, viewerId: undefined }, cardPlaces.get(event.cardId));
    else if (event.type === 'card') {
      cardPlaces.set(event.card.id, { at: Date.now(), place: 'call' in event.card ? event.card.call.id : undefined });
    }
  });
}
