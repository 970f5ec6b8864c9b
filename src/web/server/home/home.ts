import { createHash } from 'node:crypto';
import { checkPrompt } from '../../../claude/keyboard/prompt-text.ts';
import { stopSession } from '../../../host/client/connect.ts';
import { renameSession } from '../../../host/client/names.ts';
import { observeSession } from '../../../host/client/open.ts';
import { startSession } from '../../../host/client/start.ts';
import type { SessionOptions } from '../../../model/session.ts';
import { findConversation } from '../../../store/history.ts';
import { readPreferences, updatePreferences } from '../../../store/preferences-file.ts';
import { type HomeCommand, type Message, type NewSession, promptOf } from '../../protocol/commands.ts';
import type { PageSocket } from '../http/page-socket.ts';
import { HomeCommandSchema } from '../http/requests.ts';
import type { Subscriptions } from '../push/subscriptions.ts';
import type { Directory } from '../sessions/directory.ts';
import type { Offers } from '../sessions/offers.ts';
import { offeredFolders, readFolder } from './folders.ts';

export interface HomeContext {
  build: string;
  options: SessionOptions;
  directory: Directory;
  offers: Offers;
  subscriptions: Subscriptions;
}

/** Serves the list's socket: the sessions whenever they change, and all that is about no one session's conversation. */
export function serveHome(page: PageSocket, context: HomeContext): void {
  let sent = '';
  const unwatch = context.directory.watch((listing) => {
    const json = JSON.stringify(listing);
    if (json !== sent) void page.send({ type: 'list', build: context.build, listing });
    sent = json;
  });
  page.lifetime.onEnd(unwatch);
  page.serve(HomeCommandSchema, (command) => perform(command, context));
}

async function perform(command: HomeCommand, context: HomeContext): Promise<unknown> {
  const { directory, offers, subscriptions } = context;
  switch (command.type) {
    case 'start':
      return start(command, context);
    case 'rename':
      await renameSession(command.sessionId, command.name);
      return directory.refresh();
    case 'end-session':
      return stopSession(command.sessionId);
    case 'search':
      return directory.search(command.search);
    case 'folders':
      return offeredFolders();
    case 'models':
      return offers.models(command.picked);
    case 'stored-answers':
      return readPreferences();
    case 'forget':
      return updatePreferences((stored) =>
        stored.filter(({ question, project }) => question !== command.question || project !== command.project),
      );
    case 'push-key':
      return subscriptions.keys().publicKey;
    case 'push-on':
      return subscriptions.add(command.target);
    case 'push-off':
      return subscriptions.remove(command.endpoint);
    case 'push-is-on':
      return subscriptions.has(command.endpoint);
  }
}

/** The prompt goes in as any message from the page does, so that it comes back if the folder is not trusted. */
async function start(asked: NewSession & Message, { options }: HomeContext): Promise<string> {
  const { folder, worktree, name, choices, messageId } = asked;
  checkPrompt(promptOf(asked));
  const id = sessionIdFor(messageId);
  if (await findConversation(id)) return id;
  await startSession({ ...options, ...choices, id, cwd: readFolder(folder), worktree, name });
  const viewer = await observeSession(id);
  await viewer.steer(promptOf(asked), messageId).finally(() => viewer.leave());
  return id;
}

/** A page that has dropped off repeats its request, which must come to the same session. */
function sessionIdFor(messageId: string): string {
  const digest = createHash('sha256').update(messageId).digest('hex');
  return digest.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}
