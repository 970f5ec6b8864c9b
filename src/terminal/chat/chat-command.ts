import { openSession } from '../../host/client/open.ts';
import type { Viewer } from '../../host/client/viewer.ts';
import type { Lifetime } from '../../lib/lifetime.ts';
import type { SessionOptions, SessionSpec } from '../../model/session.ts';
import { shortSessionId } from '../../model/session-id.ts';
import { applyChoices, findTarget } from '../sessions/session-target.ts';
import { untilInterrupted } from '../tty/interruption.ts';
import { hasTerminal } from '../tty/raw-terminal.ts';
import { Chat } from './chat.ts';
import { pipedChat, readPipedPrompt } from './piped-chat.ts';

export interface ChatOperands {
  session?: string;
  prompt?: string;
}

/** `tandem chat`. Gives the exit code. */
export async function runChat(options: SessionOptions, operands: ChatOperands): Promise<number> {
  const target = await findTarget(options, operands.session);
  const words = operands.prompt ?? target.prompt;
  const resume = `tandem chat --session ${shortSessionId(target.spec.id)}`;
  return untilInterrupted(async (lifetime) => {
    const open = async (): Promise<Viewer> => {
      const viewer = await openChatSession(target.spec, lifetime);
      await applyChoices(viewer, target);
      return viewer;
    };
    if (hasTerminal()) {
      const chat = new Chat({ open, firstPrompt: words }, lifetime);
      await chat.run();
      if (chat.hasConversation) process.stdout.write(`Go on with this conversation: ${resume}\n`);
    } else {
      const prompt = await readPipedPrompt(words);
      const viewer = await open();
      await pipedChat(viewer, prompt, lifetime);
      if (viewer.status.state === 'waiting') process.stderr.write(`To answer: ${resume} "your answer"\n`);
    }
    return 0;
  });
}

/** Joins as a viewer that answers cards where it has a terminal to ask on, and is asked in plain text elsewhere. */
export async function openChatSession(spec: SessionSpec, lifetime: Lifetime): Promise<Viewer> {
  const view = hasTerminal() && spec.questions !== 'text' ? 'cards' : 'chat';
  const viewer = await openSession(spec, { name: 'tandem chat', view });
  lifetime.onEnd(() => viewer.leave());
  return viewer;
}
