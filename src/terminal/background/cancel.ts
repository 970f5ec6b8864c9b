import { describeSession, withHost } from '../../host/client/connect.ts';
import { findSession } from '../sessions/find-session.ts';
import { sessionLabel } from '../sessions/session-rows.ts';

/** `tandem cancel` */
export async function cancel(operand: string | undefined): Promise<void> {
  const session = await describeSession(await findSession(operand, 'live'));
  const { id, state, cards, queued } = session;
  const label = sessionLabel(session);
  await withHost(id, async (host) => {
    if (state !== 'working' && cards.length === 0) {
      // After a usage limit Claude may be set to go on by itself.
      await host.call('cancel');
      return console.log(`${label} has no turn to cancel.`);
    }
    await host.call('stopTurn');
    const dropped = queued > 0 ? `, and dropped ${queued} queued message${queued > 1 ? 's' : ''}` : '';
    console.log(`Cancelled the turn of ${label}${dropped}.`);
  });
}
