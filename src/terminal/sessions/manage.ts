import { EXIT_HOOKS } from '../../claude/hooks/session-end.ts';
import { describeSession, dismissCutOff, stopSession, withHost } from '../../host/client/connect.ts';
import { renameSession } from '../../host/client/names.ts';
import { removeSessionWorktree } from '../../host/client/remove.ts';
import { hostPid, lingersUntil, liveSessionIds } from '../../host/registry.ts';
import { invalidInput, messageOf } from '../../lib/errors.ts';
import { printable, quoted } from '../../lib/text.ts';
import { describeUnsent } from '../../model/outcomes.ts';
import { shortSessionId } from '../../model/session.ts';
import { peekRecord } from '../../store/session-record.ts';
import { findSession, fittingSessions } from './find-session.ts';
import { sessionLabel } from './session-rows.ts';

/** An ordinary end is over by then. */
const EXPLAIN_AFTER_MS = 3000;

/** Needs nothing of the host but its pid, so it also ends one that is frozen or of another version. */
export async function stop(operand: string | undefined, { all }: { all?: boolean }): Promise<void> {
  if (all && operand !== undefined) throw invalidInput('Give a session or --all, not both.');
  if (all) {
    // A shell inside a session would end itself before it had ended the others.
    const ids = liveSessionIds().filter((id) => id !== process.env.TANDEM_SESSION);
    if (ids.length === 0) console.log('There are no live sessions.');
    await Promise.all(ids.map(stopOne));
    return;
  }
  const [meant = ''] = operand === undefined ? [] : await fittingSessions(operand, 'any');
  const id =
    meant && peekRecord(meant).work && hostPid(meant) === undefined ? meant : await findSession(operand, 'live');
  await stopOne(id);
}

async function stopOne(id: string): Promise<void> {
  const { work } = peekRecord(id);
  const explaining = setTimeout(() => explainWait(id), EXPLAIN_AFTER_MS);
  await stopSession(id).finally(() => clearTimeout(explaining));
  dismissCutOff(id);
  console.log(`Stopped session ${id}.`);
  if (work?.activity.type === 'pending')
    console.error(printable(`That has ended its pending work: ${work.activity.about}`));
  else if (work)
    for (const message of peekRecord(id).lastTurn?.unsent ?? []) console.error(printable(describeUnsent(message)));
}

function explainWait(id: string): void {
  const seconds = Math.ceil((lingersUntil(id) - Date.now()) / 1000);
  if (seconds > 0) console.error(`Waiting up to ${seconds} s for your ${EXIT_HOOKS}.`);
}

/** `tandem rm`. One session's refusal does not keep the others' worktrees. Gives the exit code. */
export async function remove(operands: string[]): Promise<number> {
  let code = 0;
  for (const operand of operands) {
    try {
      console.log(printable(await removeSessionWorktree(await findSession(operand, 'any'))));
    } catch (error) {
      console.error(printable(`tandem: ${operand}: ${messageOf(error)}`));
      code = 1;
    }
  }
  return code;
}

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

/** `tandem rename` */
export async function rename(operand: string, name: string): Promise<void> {
  const id = await findSession(operand, 'any');
  console.log(`Session ${shortSessionId(id)} is now named ${quoted(await renameSession(id, name))}.`);
}
