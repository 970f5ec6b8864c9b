import { randomUUID } from 'node:crypto';
import { locateClaude } from '../../claude/install/locate.ts';
import { newWorktreeName } from '../../claude/install/worktree.ts';
import { checkPrompt } from '../../claude/keyboard/prompt-text.ts';
import { invalidInput } from '../../lib/errors.ts';
import { isFolder } from '../../lib/files.ts';
import type { Prompt } from '../../model/prompt.ts';
import type { SessionSpec } from '../../model/session.ts';
import { readName } from '../../model/session-name.ts';
import type { Delivery } from '../protocol.ts';
import { stopSession } from './connect.ts';
import { claimingName } from './names.ts';
import { openSession } from './open.ts';

export interface NewSession extends Omit<SessionSpec, 'id' | 'start' | 'keepAlive' | 'worktree'> {
  id?: string;
  /** `true` for a new one, named after the session. */
  worktree?: boolean | string;
  prompt?: Prompt;
}

export interface StartedSession {
  id: string;
  name?: string;
  /** Unset without a prompt. `queued` is behind a card, such as the one that asks to trust the folder. */
  delivery?: Delivery;
}

/** Starts a session that goes on with no viewer. If its prompt cannot be sent, it fails and leaves nothing running. */
export async function startSession({ id = randomUUID(), prompt, ...wanted }: NewSession): Promise<StartedSession> {
  const { cwd, claudePath, env } = wanted;
  if (!isFolder(cwd)) throw invalidInput(`There is no folder ${cwd}. Make it, or start a session in another.`);
  if (prompt) checkPrompt(prompt);
  locateClaude(claudePath, { ...process.env, ...env });
  const name = wanted.name === undefined ? undefined : readName(wanted.name);
  const worktree = wanted.worktree === true ? newWorktreeName({ id, cwd, name }) : wanted.worktree || undefined;
  const spec: SessionSpec = { ...wanted, id, name, worktree, keepAlive: true, start: 'now' };

  const viewer = await (name ? claimingName(name, id, () => openSession(spec)) : openSession(spec));
  try {
    return { id, name, delivery: prompt && (await viewer.send(prompt)) };
  } catch (error) {
    await stopSession(id);
    throw error;
  } finally {
    await viewer.leave();
  }
}
