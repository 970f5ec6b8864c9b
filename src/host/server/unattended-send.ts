import { setImmediate } from 'node:timers/promises';
import { TandemError } from '../../lib/errors.ts';
import { isLost, isOnItsWay } from '../../model/messages.ts';
import { describeLoss } from '../../model/outcomes.ts';
import type { Session } from '../../session/session.ts';
import type { Request } from '../../session/turn/messages.ts';
import type { Delivery } from '../protocol.ts';
import type { Presence } from './presence.ts';

/**
 * Sends a message whose sender does not stay, and keeps the session alive until its turn has ended. Resolves as soon as
 * Claude has it or something stands in its way, and fails if Claude did not take it.
 */
export async function sendUnattended(session: Session, presence: Presence, request: Request): Promise<Delivery> {
  const { eventLog, messages, cards, status } = session;
  const isBehindTurn = status.current.state === 'working';
  const isNew = !messages.get(request.id);
  session.send(request);
  if (isNew) {
    const release = presence.hold();
    const stopListening = eventLog.added.on((event) => {
      if (event.type !== 'turn-end' || !event.messageIds.includes(request.id)) return;
      stopListening();
      release();
    });
  }
  const isSettled = (): boolean => !isOnItsWay(messages.get(request.id) ?? { state: 'taken' });
  await eventLog.added.until(() => isBehindTurn || cards.all.length > 0 || isSettled());
  // The card that a command opens is also its receipt, which must win.
  await setImmediate();
  const message = messages.get(request.id);
  if (message && isLost(message))
    throw new TandemError(
      message.setback.type === 'failed' ? message.setback.error.code : 'unavailable',
      describeLoss(message),
    );
  return isSettled() ? 'sent' : 'queued';
}
