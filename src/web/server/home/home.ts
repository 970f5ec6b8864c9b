import { checkPrompt } from '../../../claude/keyboard/prompt-text.ts';
import { stopSession } from '../../../host/client/connect.ts';
import { renameSession } from '../../../host/client/names.ts';
import { observeSession } from '../../../host/client/open.ts';
import { startSession } from '../../../host/client/start.ts';
import type { SessionOptions } from '../../../model/session.ts';
import { readPreferences, updatePreferences } from '../../../store/preferences-file.ts';
import type { HomeCommand, Message, NewSession } from '../../protocol/commands.ts';
import type { PageSocket } from '../http/page-socket.ts';
import { HomeCommandSchema } from '../http/requests.ts';
import type { Subscriptions } from '../push/subscriptions.ts';
import { type Deliveries, promptOf } from '../sessions/deliveries.ts';
import type { Directory } from '../sessions/directory.ts';
import type { Offers } from '../sessions/offers.ts';
import { offeredFolders, readFolder } from './folders.ts';

export interface HomeContext {
  build: string;
  options: SessionOptions;
  directory: Directory;
  deliveries: Deliveries;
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
function start(asked: NewSession & Message, { options, deliveries }: HomeContext): Promise<string> {
  const { folder, worktree, name, choices } = asked;
  checkPrompt(promptOf(asked));
  return deliveries.hand(asked, async (steer) => {
    const { id } = await startSession({ ...options, ...choices, cwd: readFolder(folder), worktree, name });
    const viewer = await observeSession(id);
    return steer(viewer).finally(() => viewer.leave());
  });
}
