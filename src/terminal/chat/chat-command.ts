import { describeSession } from '../../host/client/connect.ts';
import { openSession } from '../../host/client/open.ts';
import type { Viewer } from '../../host/client/viewer.ts';
import type { Lifetime } from '../../lib/lifetime.ts';
import type { SessionSpec } from '../../model/session.ts';
import { shortSessionId } from '../../model/session.ts';
import { inline } from '../cards/card-text.ts';
import { assertNoOpenCard, openTarget } from '../sessions/open-target.ts';
import { findTarget, type TargetOptions } from '../sessions/session-target.ts';
import { untilInterrupted } from '../tty/exit.ts';
import { hasTerminal } from '../tty/raw-terminal.ts';
import { Chat } from './chat.ts';
import type { TurnFlags } from './piped-chat.ts';
import { pipedChat } from './piped-chat.ts';
import { readPipedPrompt } from './piped-prompt.ts';

export interface ChatOperands extends TurnFlags {
  prompt?: string;
}

/** `tandem chat`. Gives the exit code. */
export async function runChat(options: TargetOptions, { prompt, ...flags }: ChatOperands): Promise<number> {
  const target = await findTarget(options);
  const words = prompt ?? target.prompt;
  const resume = `tandem chat --session ${shortSessionId(target.spec.id)}`;
  const isInteractive = hasTerminal() && !flags.json && !flags.last && flags.timeout === undefined;
  return untilInterrupted(async (lifetime) => {
    const join = (spec: SessionSpec): Promise<Viewer> => openChatSession(spec, lifetime, isInteractive);
    const piped = isInteractive ? undefined : await readPipedPrompt(words);
    const viewer = await openTarget(target, join);
    if (piped || words) assertNoOpenCard(viewer);
    if (piped) {
      const code = await pipedChat(viewer, piped, lifetime, flags);
      if (viewer.status.state === 'waiting') process.stderr.write(`To answer: ${resume} "your answer"\n`);
      return code;
    }
    // The session may have been renamed since.
    const rejoin = (): Promise<Viewer> => join({ ...target.spec, name: undefined });
    const chat = new Chat({ viewer, rejoin, firstPrompt: words }, lifetime);
    await chat.run();
    if (chat.hasConversation) process.stdout.write(`Go on with this conversation: ${resume}\n`);
    return 0;
  });
}

/** Joins as a viewer that answers cards where it has a terminal to ask on, and is asked in plain text elsewhere. */
export async function openChatSession(spec: SessionSpec, lifetime: Lifetime, canAsk = hasTerminal()): Promise<Viewer> {
  const view = canAsk && spec.questions !== 'text' ? 'cards' : 'chat';
  const viewer = await openSession(spec, { name: 'tandem chat', view });
  lifetime.onEnd(() => viewer.leave());
  lifetime.onEnd(() => viewer.status.background && sayWhatEnds(spec.id));
  return viewer;
}

/** A background command may be a server that never ends, so it is not waited for. */
async function sayWhatEnds(sessionId: string): Promise<void> {
  const { background = [], viewers, outlivesViewers } = await describeSession(sessionId);
  if (outlivesViewers || viewers > 1 || background.length === 0) return;
  for (const { kind, title } of background)
    process.stderr.write(`This background ${kind} was ended with the session: ${inline(title)}\n`);
  process.stderr.write('To let such work finish, add --keep-alive, or use "tandem start".\n');
}
