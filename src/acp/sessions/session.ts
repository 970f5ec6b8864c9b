import { isDeepStrictEqual } from 'node:util';
import type { ContentBlock, PromptResponse } from '@agentclientprotocol/sdk/unstable';
import { parseCommand } from '../../claude/install/slash-commands.ts';
import { hostLost } from '../../host/channel.ts';
import { hasCode, invalidInput, messageOf } from '../../lib/errors.ts';
import type { PlanCard } from '../../model/cards.ts';
import type { StopReason } from '../../model/outcomes.ts';
import { type Prompt, promptText } from '../../model/prompt.ts';
import type { SessionSpec } from '../../model/session.ts';
import type { ShowMenu } from '../cards/buttons.ts';
import { FRESH_START, FRESH_START_MODE, freshStartPrompts } from '../cards/fresh-start.ts';
import type { Client } from '../client.ts';
import { choiceFor, type Pickers } from '../updates/pickers.ts';
import { promptUsage } from '../updates/status.ts';
import { HostLink, type Opening } from './link.ts';
import { Offers } from './offers.ts';
import { Presenter } from './presenter.ts';
import { promptFrom } from './prompt.ts';
import type { Setup } from './spec.ts';

/** What one client can ask of one session that it has open. */
export class AcpSession {
  readonly #spec: SessionSpec;
  readonly #client: Client;
  readonly #offers: Offers;
  readonly #presenter: Presenter;
  readonly #link: HostLink;
  readonly #stopListening: () => void;
  /** One for each `session/prompt` that has no response yet. It aborts on cancel. */
  readonly #turns = new Set<AbortController>();
  /** How the turn ends that carries out a plan in an empty conversation. The open prompt lasts until then. */
  #freshTurn: Promise<StopReason> | undefined;

  constructor(spec: SessionSpec, client: Client, showMenu: ShowMenu) {
    this.#spec = spec;
    this.#client = client;
    this.#offers = new Offers(spec);
    this.#presenter = new Presenter(spec.id, client, showMenu, this.#offers, {
      isRunning: () => this.#turns.size > 0,
      isLast: () => this.#turns.size === 1,
      cancel: () => this.cancel(),
      startFresh: (card) => this.#startFresh(card),
    });
    // The first response ever waits for the list of models, and Claude can start meanwhile.
    const start = spec.start === 'soon' && !this.#offers.catalog ? 'now' : spec.start;
    this.#link = new HostLink({ ...spec, start }, client.name, this.#presenter);
    this.#stopListening = this.#offers.changed.on(() => {
      this.#link.viewer?.relistCommands();
      void this.#link.show(() => this.#presenter.status());
    });
    this.#link.cutShort.on(() => {
      // A prompt of this client's reports the loss as its error.
      if (this.#turns.size === 0) void this.#presenter.say(hostLost().message);
    });
  }

  /** Joins or starts the host. A client may do so again at any time. */
  open(opening: Opening): Promise<Pickers> {
    const offersKnown = this.#spec.start === 'soon' ? this.#offers.prepareForStart() : this.#offers.prepareForJoin();
    return this.#link.open(opening, async (viewer) => {
      await offersKnown;
      return this.#presenter.pickers(viewer.status);
    });
  }

  /** A running Claude keeps the setup that it began with. Another is worth a restart only while it is idle. */
  shouldRestartFor(setup: Setup): boolean {
    const idle = this.#turns.size === 0 && (this.#link.viewer?.status.state ?? 'idle') === 'idle';
    return idle && !isDeepStrictEqual(this.#spec, { ...this.#spec, ...setup });
  }

  async prompt(blocks: ContentBlock[]): Promise<PromptResponse> {
    const turn = new AbortController();
    this.#turns.add(turn);
    try {
      const prompt = promptFrom(blocks);
      const viewer = await this.#link.connected();
      const stopReason = turn.signal.aborted ? 'cancelled' : await this.#run(viewer.prompt(prompt));
      if (stopReason === 'end_turn') void this.#client.account.noteSignIn(true).catch(() => undefined);
      this.#offers.afterTurn(parseCommand(promptText(prompt))?.name);
      const tokens = this.#presenter.takeTokens();
      return { stopReason: turn.signal.aborted ? 'cancelled' : stopReason, usage: tokens && promptUsage(tokens) };
    } catch (error) {
      // Neither belongs to the next prompt.
      this.#freshTurn = undefined;
      this.#presenter.takeTokens();
      if (hasCode(error, 'login-required')) await this.#client.account.noteSignIn(false);
      if (hasCode(error, 'host-lost')) await this.#link.ended;
      if (turn.signal.aborted) return { stopReason: 'cancelled' };
      // Many clients show an error only for a moment. That will do for a message that was never taken.
      if (!this.#client.can.errors || !hasCode(error, 'invalid-input')) await this.#presenter.say(messageOf(error));
      throw error;
    } finally {
      this.#turns.delete(turn);
    }
  }

  async steer(prompt: Prompt): Promise<'injected' | 'startedNewTurn'> {
    return (await this.#link.connected()).steer(prompt);
  }

  async choose(picker: string, value: string): Promise<Pickers> {
    if (picker !== 'mode' && !this.#offers.catalog) await this.#offers.refresh();
    const viewer = await this.#link.connected();
    try {
      // `viewer.status` may lag behind even this viewer's own last choice.
      const status = await viewer.choose(choiceFor(picker, value, await viewer.describe(), this.#offers.catalog));
      await this.#presenter.status(status);
      return this.#presenter.pickers(status);
    } catch (error) {
      if (!this.#client.can.errors) await this.#presenter.say(messageOf(error));
      throw error;
    }
  }

  async rewind(cursorId: string): Promise<{ rewound: boolean; reason?: string }> {
    const viewer = await this.#link.connected();
    const outcome = await viewer.rewind(cursorId);
    if (outcome === 'not-in-context') throw invalidInput(`Claude's context has no message at the cursor ${cursorId}.`);
    if (outcome === 'rewound') return { rewound: true };
    return { rewound: false, reason: outcome === 'busy' ? 'busy' : 'backgroundWork' };
  }

  /** Takes a background task's id, or that of the call which began it. False if it is not running. */
  async stopTask(id: string): Promise<boolean> {
    const { viewer } = this.#link;
    const task = viewer?.status.background?.find((each) => each.id === id || each.callId === id);
    if (!viewer || !task) return false;
    try {
      await viewer.stopTask(task.id);
      return true;
    } catch (error) {
      if (hasCode(error, 'not-found')) return false;
      throw error;
    }
  }

  /** A notification has no response, so a failure goes into the conversation. */
  cancelSubagent(callId: string): void {
    this.stopTask(callId).catch((error: unknown) => this.#presenter.say(messageOf(error)));
  }

  cancel(): void {
    for (const turn of this.#turns) turn.abort();
    this.#presenter.cards.withdrawAll({ type: 'cancelled' });
    this.#link.viewer?.cancel();
  }

  /** Stops this client's own turns, unless the session is to be kept alive, and leaves. */
  close(): Promise<void> {
    if (this.#turns.size > 0 && !this.#spec.keepAlive) this.cancel();
    return this.leave();
  }

  leave(): Promise<void> {
    for (const turn of this.#turns) turn.abort();
    this.#stopListening();
    this.#offers.close();
    return this.#link.leave();
  }

  async #run(turn: Promise<StopReason>): Promise<StopReason> {
    const stopReason = await turn;
    const next = this.#freshTurn;
    this.#freshTurn = undefined;
    return next ? this.#run(next) : stopReason;
  }

  async #startFresh({ id, plan }: PlanCard): Promise<void> {
    const viewer = await this.#link.connected();
    const { ended } = await viewer.replyAndGoOn(id, FRESH_START.means, freshStartPrompts(plan));
    this.#freshTurn = ended;
    await viewer.choose({ mode: FRESH_START_MODE });
    await this.#presenter.plan(plan);
  }
}
