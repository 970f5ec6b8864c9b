import { log } from '../../lib/log.ts';
import { oneLine } from '../../lib/text.ts';
import type { SessionEvent } from '../../model/events.ts';
import { isLost, isOnItsWay, type Message } from '../../model/messages.ts';
import type { SessionStatus } from '../../model/session.ts';
import type { EventLog } from '../../session/state/event-log.ts';
import { type Outcome, outcomesOfLeftWork, storeOutcome, storeWork } from '../../store/outcomes.ts';

/** More of a message than any viewer quotes. */
const MESSAGE_LENGTH = 1000;

/** Stores what no transcript will have, for a viewer that comes later. */
export function keepOutcomes(sessionId: string, eventLog: EventLog): void {
  /** A form or a dialog has no call to be shown after, and is shown at the time that it came. */
  const cardPlaces = new Map<string, Omit<Outcome, 'event'>>();
  const onTheirWay = new Map<string, Message>();
  const lostIds = new Set<string>();
  let state: SessionStatus['state'] = 'idle';
  let isBusy = false;

  const keep = (event: SessionEvent, where?: Partial<Outcome>): void => {
    const source = { feedId: eventLog.id, number: eventLog.next - 1 };
    safely(() => storeOutcome(sessionId, { at: Date.now(), ...where, source, event }));
  };
  const keepWork = (): void => safely(() => storeWork(sessionId, { isBusy, messages: [...onTheirWay.values()] }));
  const keepMessage = (message: Message): void => {
    if (isLost(message)) lostIds.add(message.id);
    // One that was stored as lost may have been taken after all.
    if (lostIds.has(message.id)) keep({ type: 'message', message });
    if (isOnItsWay(message)) onTheirWay.set(message.id, message);
    else onTheirWay.delete(message.id);
    keepWork();
  };

  for (const outcome of outcomesOfLeftWork(sessionId)) safely(() => storeOutcome(sessionId, outcome));
  keepWork();
  eventLog.added.on((event) => {
    if (event.type === 'cut-off') keep(event, { at: event.at });
    else if (event.type === 'message') keepMessage({ ...event.message, text: shortened(event.message.text) });
    else if (event.type === 'turn-end' && 'error' in event.outcome) keep(event);
    else if (event.type === 'notice' && event.stored) keep(event, { place: event.stored.callId });
    else if (event.type === 'notice' && event.lostReplyTo) keep(event, cardPlaces.get(event.lostReplyTo));
    else if (event.type === 'card-closed') keep({ ...event, viewerId: undefined }, cardPlaces.get(event.cardId));
    else if (event.type === 'card') {
      cardPlaces.set(event.card.id, { at: Date.now(), place: 'call' in event.card ? event.card.call.id : undefined });
    }
    if (event.type === 'status') state = event.status.state;
    else if (event.type !== 'turn-end') return;
    // A session waits both in mid-turn, for a card, and after a turn that asked in plain text.
    const wasBusy = isBusy;
    isBusy = state === 'working' || (state === 'waiting' && isBusy && event.type === 'status');
    if (isBusy !== wasBusy) keepWork();
  });
}

function shortened(text: string): string {
  return text.length > MESSAGE_LENGTH ? oneLine(text, MESSAGE_LENGTH) : text;
}

function safely(write: () => void): void {
  try {
    write();
  } catch (error) {
    log.error('could not store an outcome', error);
  }
}
