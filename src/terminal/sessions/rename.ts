import { renameSession } from '../../host/client/names.ts';
import { quoted } from '../../lib/text.ts';
import { shortSessionId } from '../../model/session-id.ts';
import { findSession } from './find-session.ts';

/** `tandem rename` */
export async function rename(operand: string, name: string): Promise<void> {
  const id = await findSession(operand, 'any');
  console.log(`Session ${shortSessionId(id)} is now named ${quoted(await renameSession(id, name))}.`);
}
