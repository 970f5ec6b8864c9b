import { isDeepStrictEqual } from 'node:util';
import { hostLost } from '../../host/channel.ts';
import { hasCode } from '../../lib/errors.ts';
import type { StopReason } from '../../model/events.ts';
import type { Prompt } from '../../model/prompt.ts';
import type { SessionSpec } from '../../model/session.ts';
import { TURN_CANCELLED } from '../cards/asking.ts';
import type { ShowMenu } from '../cards/buttons.ts';
import type { Client } from '../client.ts';
import { choiceFor, type Pickers } from '../updates/pickers.ts';
import { HostLink, type Opening } from './link.ts';
import { Offers } from './offers.ts';
import { Presenter } from './presenter.ts';
import type { Setup } from './spec.ts';

/** What one client can ask of one session that it has open. */
export class AcpSession {
  readonly #spec: SessionSpec;
  readonly #offers: Offers;
  readonly #presenter: Presenter;
  readonly #link: HostLink;
  readonly #stopListening: () => void;
  /** One for each `session/prompt` that has no response yet. It aborts on cancel. */
  readonly #turns = new Set<AbortController>();

  constructor(spec: SessionSpec, client: Client, showMenu: ShowMenu) {
    this.#spec = spec;
    this.#offers = new Offers(spec);
    this.#presenter = new Presenter(spec.id, client, showMenu, this.#offers);
    // The first response ever waits for the list of models, and Claude can start meanwhile.
    const start = spec.start === 'soon' && !this.#offers.catalog ? 'now' : spec.start;
    this.#link = new HostLink({ ...spec, start }, client.name, this.#presenter);
    this.#stopListening = this.#offers.changed.on(() => void this.#link.show(() => this.#presenter.status()));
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

  async prompt(prompt: Prompt): Promise<StopReason> {
    const turn = new AbortController();
    this.#turns.add(turn);
    try {
      const viewer = await this.#link.connected();
      const stopReason = turn.signal.aborted ? 'cancelled' : await viewer.prompt(prompt);
      // The turn may have begun with the user trusting the folder.
      void this.#offers.refresh();
      return turn.signal.aborted ? 'cancelled' : stopReason;
    } catch (error) {
      if (hasCode(error, 'host-lost')) await this.#link.ended;
      if (turn.signal.aborted) return 'cancelled';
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
    const status = await viewer.choose(choiceFor(picker, value, viewer.status, this.#offers.catalog));
    await this.#presenter.status(status);
    return this.#presenter.pickers(status);
  }

  cancel(): void {
    for (const turn of this.#turns) turn.abort();
    this.#presenter.cards.withdrawAll(TURN_CANCELLED);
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
}
