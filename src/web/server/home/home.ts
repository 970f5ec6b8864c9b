import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { trustedFolders } from '../../../claude/install/trust.ts';
import { checkPrompt } from '../../../claude/keyboard/prompt-text.ts';
import { stopSession } from '../../../host/client/connect.ts';
import { listSessions } from '../../../host/client/listing.ts';
import { renameSession } from '../../../host/client/names.ts';
import { observeSession } from '../../../host/client/open.ts';
import { removeSessionWorktree } from '../../../host/client/remove.ts';
import { startSession } from '../../../host/client/start.ts';
import { isFolder, realFolder } from '../../../lib/files.ts';
import { checkoutOf, inMainCheckout } from '../../../lib/git/repository.ts';
import type { SessionOptions } from '../../../model/session.ts';
import { findConversation } from '../../../store/history.ts';
import { forgetExactly, restoreAnswer } from '../../../store/preferences.ts';
import { readPreferences } from '../../../store/preferences-file.ts';
import type { HomeCommand, Message, NewSession } from '../../protocol/commands.ts';
import type { PageSocket } from '../http/page-socket.ts';
import { HomeCommandSchema } from '../http/requests.ts';
import type { Subscriptions } from '../push/subscriptions.ts';
import type { Directory } from '../sessions/directory.ts';
import type { Offers } from '../sessions/offers.ts';
import { FileFinder } from '../workspace/file-finder.ts';
import { promptOf } from '../workspace/prompt.ts';

export interface HomeContext {
  build: string;
  options: SessionOptions;
  directory: Directory;
  offers: Offers;
  subscriptions: Subscriptions;
}

/** How many ended sessions lend their folders. */
const RECENT_SESSIONS = 50;

/** Serves the list's socket: the sessions whenever they change, and all that is about no one session's conversation. */
export function serveHome(page: PageSocket, context: HomeContext): void {
  let sent = '';
  const unwatch = context.directory.watch((listing) => {
    const json = JSON.stringify(listing);
    if (json !== sent) void page.send({ type: 'list', build: context.build, listing });
    sent = json;
  });
  page.lifetime.onEnd(unwatch);
  let searching = new AbortController();
  page.serve(HomeCommandSchema, (command) => {
    if (command.type !== 'search') return perform(command, context);
    searching.abort();
    searching = new AbortController();
    return context.directory.search(command.search, AbortSignal.any([searching.signal, page.lifetime.signal]));
  });
}

async function perform(command: Exclude<HomeCommand, { type: 'search' }>, context: HomeContext): Promise<unknown> {
  const { directory, offers, subscriptions } = context;
  switch (command.type) {
    case 'start':
      return start(command, context);
    case 'rename':
      await renameSession(command.sessionId, command.name);
      return directory.refresh();
    case 'end-session':
      return stopSession(command.sessionId);
    case 'remove-worktree':
      return removeSessionWorktree(command.sessionId).finally(() => directory.refresh());
    case 'commands':
      return offers.commands(readFolder(command.folder), undefined);
    case 'files': {
      const folder = readFolder(command.folder);
      return new FileFinder((command.worktree && checkoutOf(folder)?.root) || folder).find(command.search);
    }
    case 'folders':
      return offeredFolders();
    case 'models':
      return offers.models(command.picked);
    case 'stored-answers':
      return readPreferences();
    case 'forget':
      return forgetExactly(command.answer);
    case 'restore':
      return restoreAnswer(command.answer);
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
  const cwd = readFolder(folder);
  // A worktree has files of its own, which Claude finds from its top.
  const prompt = promptOf(asked, worktree ? undefined : cwd);
  checkPrompt(prompt);
  const id = sessionIdFor(messageId);
  if (await findConversation(id)) return id;
  await startSession({ ...options, ...choices, id, cwd, worktree, isWorktreeFromHead: worktree, name });
  const viewer = await observeSession(id);
  await viewer.steer(prompt, messageId).finally(() => viewer.leave());
  return id;
}

/** A page that has dropped off repeats its request, which must come to the same session. */
function sessionIdFor(messageId: string): string {
  const digest = createHash('sha256').update(messageId).digest('hex');
  return digest.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}

/** Where a session could start: the folders last used, the one that the server runs in, then those that Claude trusts. */
async function offeredFolders(): Promise<string[]> {
  const { sessions } = await listSessions({ stored: RECENT_SESSIONS });
  const newestFirst = sessions.toSorted((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt));
  const used = newestFirst.flatMap(({ cwd }) => (isFolder(cwd) ? inMainCheckout(cwd) : []));
  return [...new Set([...used, ...ownFolder(), ...trustedFolders().sort()])].filter(isFolder);
}

/** A path as it is typed or pasted: perhaps in quotes, and from the home folder unless it is absolute. */
function readFolder(typed: string): string {
  if (typed.startsWith('/') && isFolder(typed)) return realFolder(typed);
  const path = typed.trim().replace(/^(["'])(.*)\1$/, '$2');
  return realFolder(resolve(homedir(), path.replace(/^~(\/+|$)/, '')));
}

/** None if it has been deleted since. */
function ownFolder(): string[] {
  try {
    return [process.cwd()];
  } catch {
    return [];
  }
}
