import { setTimeout as sleep } from 'node:timers/promises';
import { splitClaudeArgs } from '../../../claude/process/arguments.ts';
import { stopSession } from '../../../host/client/connect.ts';
import { joinSession, openSession } from '../../../host/client/open.ts';
import type { Viewer } from '../../../host/client/viewer.ts';
import type { ViewerIdentity } from '../../../host/protocol.ts';
import { hostPid, registeredIds } from '../../../host/registry.ts';
import { hasCode, messageOf, TandemError } from '../../../lib/errors.ts';
import { log } from '../../../lib/log.ts';
import { Serial } from '../../../lib/waiting.ts';
import type { RewindOutcome } from '../../../model/outcomes.ts';
import type { SessionOptions, SessionSpec, View } from '../../../model/session.ts';
import { startingChoices } from '../../../session/control/starting-choices.ts';
import { findConversation, type StoredConversation } from '../../../store/history.ts';
import { lastTurnOf } from '../../../store/outcomes.ts';
import type { Past } from '../../../store/replay.ts';
import { peekRecord } from '../../../store/session-record.ts';
import type { SessionCommand } from '../../protocol/commands.ts';
import { type ComposerStatus, isLive, type SessionListing } from '../../protocol/messages.ts';
import type { PageSocket } from '../http/page-socket.ts';
import { SessionCommandSchema } from '../http/requests.ts';
import type { VisiblePages } from '../push/pusher.ts';
import { promptOf } from '../workspace/prompt.ts';
import { Workspace } from '../workspace/workspace.ts';
import type { Directory } from './directory.ts';
import type { Offers } from './offers.ts';
import { catchUp, relay, sendStored } from './relay.ts';

/** A page that is being reloaded is back within this. */
const RELOAD_MS = 10_000;

const WHY_NOT_REWOUND: Record<Exclude<RewindOutcome, 'rewound'>, string> = {
  busy: 'Claude is working. Stop it, and then go back.',
  'background-work': 'Work goes on in the background. Stop that, and then go back.',
  'not-in-context': 'Claude no longer has this message, as the conversation was compacted or cleared since.',
};

export interface SessionContext {
  directory: Directory;
  offers: Offers;
  visiblePages: VisiblePages;
  options: SessionOptions;
}

/** A host that is killed closes its socket an instant before it is gone. One that lasts this long is ending in order. */
const DYING_MS = 3000;
const POLL_MS = 50;

/** Serves one page's socket for one session: as a viewer while the session lives, and as a reader while it does not. */
export class SessionSocket {
  readonly #page: PageSocket;
  readonly #id: string;
  readonly #context: SessionContext;
  /** Joining, sending and leaving take turns, so that a page has one viewer and a message is not cut off. */
  readonly #turns = new Serial();
  #view: View;
  #viewer: Viewer | undefined;
  #readingOnly = false;
  #lastWorkspace: Workspace | undefined;

  constructor(page: PageSocket, sessionId: string, view: View, context: SessionContext) {
    this.#page = page;
    this.#id = sessionId;
    this.#view = view;
    this.#context = context;
  }

  start(cursor: string | undefined): void {
    this.#page.serve(SessionCommandSchema, (command) => this.#perform(command));
    this.#page.lifetime.onEnd(() => this.#leave());
    this.#page.lifetime.onEnd(this.#context.directory.watch((listing) => this.#joinIfResumed(listing)));
    this.#load(cursor);
  }

  get #identity(): ViewerIdentity {
    return { name: 'the web page', view: this.#view, lingers: true };
  }

  #load(cursor?: string): void {
    const load = async (): Promise<void> => {
      if (this.#viewer || this.#page.lifetime.ended) return;
      try {
        await this.#attach(await joinSession(this.#id, this.#identity), cursor);
      } catch (error) {
        if (!hasCode(error, 'not-found', 'host-closing', 'host-lost')) throw error;
        await sendStored(this.#page, await this.#past(), await this.#storedComposerStatus());
        this.#readingOnly = true;
        void this.#tellIfDied();
      }
    };
    this.#readingOnly = false;
    this.#turns.run(load).catch((error: unknown) => this.#fail(error));
  }

  #joinIfResumed({ sessions }: SessionListing): void {
    if (this.#readingOnly && sessions.some((session) => session.id === this.#id && isLive(session))) this.#load();
  }

  async #attach(viewer: Viewer, cursor?: string): Promise<Viewer> {
    this.#viewer = viewer;
    this.#readingOnly = false;
    const from = await catchUp(this.#page, viewer, cursor).catch(async (error: unknown) => {
      this.#viewer = undefined;
      await viewer.drop();
      throw error;
    });
    // The event of a rewind comes ahead of the answer to it, which must not be cut off.
    relay(this.#page, viewer, from, () => void this.#turns.run(() => viewer.drop()))
      .finally(() => {
        this.#viewer = undefined;
      })
      .then(
        (outcome) => (outcome === 'outdated' ? this.#load() : this.#ended()),
        (error: unknown) => this.#fail(error),
      );
    return viewer;
  }

  #ended(): void {
    this.#readingOnly = true;
    void this.#page.send({ type: 'ended' });
    void this.#tellIfDied();
  }

  async #tellIfDied(): Promise<void> {
    if ((await hasDied(this.#id)) && this.#readingOnly) await this.#page.send({ type: 'died' });
  }

  #fail(error: unknown): void {
    if (!(error instanceof TandemError)) log.error('could not show a session', error);
    void this.#page.send({ type: 'failed', message: messageOf(error) });
  }

  async #perform(command: SessionCommand): Promise<unknown> {
    const { visiblePages, offers } = this.#context;
    switch (command.type) {
      case 'send':
        return this.#turns.run(async () => {
          const viewer = await this.#joined();
          return viewer.steer(promptOf(command, viewer.status.cwd), command.messageId);
        });
      case 'rewind': {
        const outcome = await this.#turns.run(async () => (await this.#joined()).rewind(command.recordId));
        if (outcome !== 'rewound') throw new TandemError('unavailable', WHY_NOT_REWOUND[outcome]);
        return null;
      }
      case 'resume':
        return this.#turns.run(async () => void (await this.#joined()));
      case 'reply':
        return this.#live().reply(command.cardId, command.reply);
      case 'cancel':
        return this.#live().cancel();
      case 'stop-task':
        return this.#live().stopTask(command.taskId);
      case 'choose':
        return this.#turns.run(async () => (await this.#joined()).choose(command.choices));
      case 'view':
        this.#view = command.view;
        return this.#viewer?.setView(command.view);
      case 'looking':
        return visiblePages.set(this.#page, command.isLooking ? this.#id : undefined);
      case 'end':
        return stopSession(this.#id);
      case 'commands':
        return offers.commands((await this.#workspace()).folder, this.#viewer?.commands);
      case 'files':
        return (await this.#workspace()).findFiles(command.search);
      case 'changes':
        return (await this.#workspace('own')).changes(command.baseline);
      case 'file-diff':
        return (await this.#workspace('own')).fileDiff(command.baseline, command.path);
      case 'terminal-open':
        return this.#live().openTerminal(command.size, {
          output: (data) => void this.#page.send({ type: 'terminal-output', data }),
          exit: () => void this.#page.send({ type: 'terminal-exit' }),
        });
      case 'terminal-resize':
        return this.#live().resize(command.size);
      case 'terminal-input':
        return this.#live().type(command.data);
      case 'terminal-close':
        return this.#live().closeTerminal();
    }
  }

  /** A session whose worktree has gone goes on in the main checkout, whose changes are not its `own`. */
  async #workspace(which?: 'own'): Promise<Workspace> {
    const stored = this.#viewer ? await findConversation(this.#id) : await this.#conversation();
    if (which && stored?.hasLostWorktree)
      throw new TandemError('not-found', "This session's worktree has been removed, and its changes with it.");
    const folder = this.#viewer?.status.cwd ?? stored?.workingFolder ?? '';
    if (this.#lastWorkspace?.folder !== folder)
      this.#lastWorkspace = new Workspace(folder, (root) => peekRecord(this.#id).startCommits?.[root]);
    return this.#lastWorkspace;
  }

  /** How an ended session would go on. */
  async #storedComposerStatus(): Promise<ComposerStatus | undefined> {
    const stored = await findConversation(this.#id);
    if (!stored) return undefined;
    const { choices, context } = peekRecord(this.#id);
    const spec = this.#specFor(stored.cwd);
    const { shown } = startingChoices(spec, splitClaudeArgs(spec.claudeArgs, spec.cwd), stored, choices);
    return { ...shown, usage: context, spent: stored.spent };
  }

  /** No editor holds a session that the page resumes, and its work must go on while the phone sleeps. */
  #specFor(cwd: string): SessionSpec {
    return { ...this.#context.options, keepAlive: true, hasStandingArgs: true, id: this.#id, cwd, start: 'on-demand' };
  }

  /** Resumes the session if it has ended. */
  async #joined(): Promise<Viewer> {
    if (this.#viewer) return this.#viewer;
    const { cwd } = await this.#conversation();
    return this.#attach(await openSession(this.#specFor(cwd), this.#identity));
  }

  /** A session that has no conversation may have a message that it never sent. */
  async #past(): Promise<Past> {
    const record = peekRecord(this.#id);
    const isUnbegun = lastTurnOf(record) && !(await findConversation(this.#id));
    return isUnbegun ? { id: this.#id, cwd: record.cwd ?? '/', transcripts: [] } : this.#conversation();
  }

  async #conversation(): Promise<StoredConversation> {
    const conversation = await findConversation(this.#id);
    if (conversation) return conversation;
    throw new TandemError('not-found', 'This session is not live and has no stored conversation. Choose another one.');
  }

  #live(): Viewer {
    if (this.#viewer) return this.#viewer;
    throw new TandemError('not-found', 'This session has ended. Send a message to resume it.');
  }

  /** A glance at the list must not end work in progress, so only a session at rest hears the goodbye. */
  async #leave(): Promise<void> {
    const { departure } = this.#page;
    this.#context.visiblePages.set(this.#page, undefined);
    if (departure === 'unloaded' && this.#viewer) {
      // Meanwhile a page that has gone must not steer how questions are asked, or size the terminal.
      this.#viewer.setView('cards');
      this.#viewer.closeTerminal();
      await sleep(RELOAD_MS);
    }
    await this.#turns.run(() => {
      const viewer = this.#viewer;
      const isAtRest = viewer?.status.state === 'idle' && !viewer.status.background;
      return departure !== 'dropped' && isAtRest ? viewer.leave() : viewer?.drop();
    });
  }
}

/** For a session that has just stopped answering. Only a host that was killed or crashed leaves its files behind. */
export async function hasDied(sessionId: string): Promise<boolean> {
  for (const deadline = Date.now() + DYING_MS; hostPid(sessionId) !== undefined; await sleep(POLL_MS))
    if (Date.now() > deadline) return false;
  return registeredIds().includes(sessionId) || !!peekRecord(sessionId).work;
}
