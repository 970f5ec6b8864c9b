import { parseCommand } from '../../../claude/install/slash-commands.ts';
import { messageOf } from '../../../lib/errors.ts';
import type { SessionEvent } from '../../../model/events.ts';
import { isLost, isOnItsWay } from '../../../model/messages.ts';
import { describeLoss } from '../../../model/outcomes.ts';
import type { SessionStatus, View } from '../../../model/session.ts';
import type { Message, ResultOf, SessionCommand } from '../../protocol/commands.ts';
import type { ComposerStatus, SessionMessage } from '../../protocol/messages.ts';
import { CardDrafts } from '../state/card-drafts.ts';
import { Draft } from '../state/draft.ts';
import { Observable } from '../state/observable.ts';
import { Sent } from '../state/sent.ts';
import { Disconnected, Link } from './link.ts';
import type { UserEntry } from './timeline.ts';
import { Timeline } from './timeline.ts';

export type Phase = 'loading' | 'live' | 'ended' | 'offline' | 'failed';

const UNSURE = 'Tandem cannot tell whether Claude got this, so look at the conversation before you send it again.';

export interface TerminalListener {
  output(data: string): void;
  exit(): void;
}

/** The session that the page shows: its conversation as the server tells it, and the way to act on it. */
export class RemoteSession extends Observable {
  readonly id: string;
  readonly draft: Draft;
  readonly cardDrafts: CardDrafts;
  phase: Phase = 'loading';
  timeline = new Timeline();
  /** Unset for a session that has ended. */
  status: SessionStatus | undefined;
  /** What the message box shows of `status`, and of the record once the session has ended. */
  composerStatus: ComposerStatus | undefined;
  /** The session has ended because its host was killed or crashed. */
  hasDied = false;
  /** The last thing that went wrong, until the user does something else or the page joins anew. */
  problem: string | undefined;
  /** Goes up at each joining, after which a terminal has to be opened anew. */
  joinings = 0;
  /** Goes up with each message sent from this page. */
  sendings = 0;
  terminal: TerminalListener | undefined;

  readonly #link: Link<SessionMessage>;
  /** The page is a new viewer at each joining. */
  readonly #viewerIds = new Set<string>();
  readonly #sent: Sent;
  /** The messages whose request has no answer yet. */
  readonly #beingSent = new Set<string>();
  #view: View;
  #cursor: string | undefined;
  #incoming = new Timeline();
  #frame: number | undefined;

  constructor(id: string, view: View) {
    super();
    this.id = id;
    this.#view = view;
    this.#link = new Link({
      path: '/session',
      query: () => ({ id, view: this.#view, ...(this.#cursor && { cursor: this.#cursor }) }),
      receive: (message) => this.#receive(message),
      lost: () => this.#lose(),
    });
    this.draft = new Draft(id);
    this.cardDrafts = new CardDrafts(id);
    this.#sent = new Sent(id);
  }

  get isConnected(): boolean {
    return this.phase === 'live' || this.phase === 'ended';
  }

  /** Without one, a session that ends cannot be resumed. */
  get hasConversation(): boolean {
    return this.timeline.entries.some(({ type }) => type === 'user' || type === 'text');
  }

  /** The messages that Claude does not have yet, whoever sent them. */
  get waiting(): Message[] {
    const { messages } = this.timeline;
    const known = [...messages.values()].filter(isOnItsWay);
    const unheardOf =
      this.phase === 'loading' ? [] : this.#sent.all.filter(({ messageId }) => !messages.has(messageId));
    return [...known.map(({ id, text }) => this.#sent.find(id) ?? { messageId: id, text }), ...unheardOf];
  }

  /** A message is never sent again by itself: by then that may no longer be what the user wants. */
  async send(message: Message): Promise<void> {
    const { messageId } = message;
    this.sendings++;
    this.#sent.add(message);
    this.#beingSent.add(messageId);
    this.changed();
    try {
      await this.request({ type: 'send', ...message });
      this.#sent.markHanded(messageId);
    } catch (error) {
      if (!(error instanceof Disconnected)) this.#giveBack(messageId, messageOf(error));
    } finally {
      this.#beingSent.delete(messageId);
    }
  }

  /** Rejects with a message for the user. */
  request<Asked extends SessionCommand>(command: Asked): Promise<ResultOf<Asked>> {
    return this.#link.request(command);
  }

  /** For a command that has no place of its own to show a failure. */
  async act(command: SessionCommand): Promise<void> {
    this.report(undefined);
    await this.request(command).catch((error: unknown) => this.report(messageOf(error)));
  }

  /** Has Claude forget this message and all after it, and puts it into the box. */
  async goBackTo({ recordId = '', text, images }: UserEntry): Promise<void> {
    this.report(undefined);
    try {
      await this.request({ type: 'rewind', recordId });
      this.draft.add({ text, attachments: images });
    } catch (error) {
      this.report(messageOf(error));
    }
  }

  /** For a command that the next joining makes up for. */
  tell(command: SessionCommand): void {
    this.request(command).catch(() => undefined);
  }

  report(problem: string | undefined): void {
    this.problem = problem;
    this.changed();
  }

  setView(view: View): void {
    this.#view = view;
    this.tell({ type: 'view', view });
  }

  retry(): void {
    this.problem = undefined;
    this.#link.reconnect();
  }

  close(): void {
    this.#link.close();
  }

  #receive(message: SessionMessage): void {
    switch (message.type) {
      case 'history':
        for (const event of message.events) {
          this.#incoming.add(event);
          if (event.type === 'card-closed') this.cardDrafts.noteClosed(event.cardId, event.outcome);
        }
        return;
      case 'terminal-output':
        this.terminal?.output(message.data);
        return;
      case 'terminal-exit':
        this.terminal?.exit();
        return;
      case 'loaded':
        [this.timeline, this.#incoming] = [this.#incoming, new Timeline()];
        this.status = message.live?.status;
        this.composerStatus = this.status ?? message.stored;
        this.#cursor = message.live?.cursor;
        this.#arrive(message.live?.viewerId);
        this.#reviewSent();
        break;
      case 'resumed':
        this.#arrive(message.viewerId);
        break;
      case 'event':
        this.#take(message.event);
        this.#cursor = message.cursor;
        break;
      case 'ended':
        this.#end();
        break;
      case 'died':
        this.hasDied = true;
        break;
      case 'failed':
        this.#end();
        this.phase = 'failed';
        this.problem = message.message;
        for (const { messageId } of this.waiting) this.#giveBack(messageId, `${message.message} ${UNSURE}`);
    }
    this.#drawSoon();
  }

  #take(event: SessionEvent): void {
    if (event.type === 'status') this.composerStatus = this.status = event.status;
    if (event.type === 'card-closed') this.cardDrafts.noteClosed(event.cardId, event.outcome);
    const isOthers =
      event.type === 'card-closed' && event.viewerId !== undefined && !this.#viewerIds.has(event.viewerId);
    this.timeline.add(event, isOthers);
    if (event.type === 'message') {
      this.#sent.markHanded(event.message.id);
      if (isLost(event.message)) this.#giveBack(event.message.id, describeLoss(event.message));
    }
    // Until its turn is over, a stop can still take a message back.
    if (event.type !== 'turn-end') return;
    for (const id of event.messageIds) {
      const { text = '', attachments } = this.#sent.find(id) ?? {};
      if (parseCommand(text) && !event.tokens) this.draft.add({ text: '', attachments });
      this.#sent.forget(id);
    }
  }

  /** Learns what came of the messages that were sent before this joining. A session stores each that it loses. */
  #reviewSent(): void {
    for (const { messageId, isHanded } of this.#sent.all) {
      const known = this.timeline.messages.get(messageId);
      if (known && isLost(known)) this.#giveBack(messageId, describeLoss(known));
      else if (this.#beingSent.has(messageId)) continue;
      else if (!known && !isHanded) this.#giveBack(messageId, UNSURE);
      else if (!known || (known.state === 'taken' && this.status?.state === 'idle')) this.#sent.forget(messageId);
    }
  }

  #giveBack(messageId: string, reason: string): void {
    const message = this.#sent.find(messageId);
    if (!message) return;
    this.#sent.forget(messageId);
    this.draft.add(message);
    this.report(
      `${reason} Your message is back in the box${message.lostAttachments ? ', but without its attachments' : ''}.`,
    );
  }

  /** As a viewer, or without `viewerId` as the reader of a session that has ended. */
  #arrive(viewerId: string | undefined): void {
    this.problem = undefined;
    this.hasDied = false;
    if (viewerId === undefined) this.#end();
    else {
      this.#viewerIds.add(viewerId);
      this.phase = 'live';
      this.joinings++;
      // The view may have changed while the socket was still opening.
      this.setView(this.#view);
    }
  }

  #end(): void {
    this.phase = 'ended';
    this.status = undefined;
    this.#cursor = undefined;
    this.timeline.close();
  }

  #lose(): void {
    this.phase = 'offline';
    // Only a whole history tells whether a message that was under way has arrived.
    if (this.#sent.all.some(({ isHanded }) => !isHanded)) this.#cursor = undefined;
    this.#incoming = new Timeline();
    this.#drawSoon();
  }

  /** A burst of events is drawn once. */
  #drawSoon(): void {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = undefined;
      this.changed();
    });
  }
}
