import { setImmediate as afterResponse } from 'node:timers/promises';
import { openSession } from '../host/open.ts';
import type { ViewerIdentity } from '../host/protocol.ts';
import type { Viewer } from '../host/viewer.ts';
import { hasCode } from '../lib/errors.ts';
import { log } from '../lib/log.ts';
import type { StopReason } from '../model/events.ts';
import type { Prompt } from '../model/prompt.ts';
import type { Choices, SessionSpec } from '../model/session.ts';
import type { ShowMenu } from './cards/buttons.ts';
import type { Client } from './client.ts';
import type { Pickers } from './pickers.ts';
import { Presenter } from './presenter.ts';

/** One session as one client has it open. It outlives its host: the next request after a host's end starts another. */
export class AcpSession {
  readonly #identity: ViewerIdentity;
  readonly #presenter: Presenter;
  #spec: SessionSpec;
  /** Unset while there is no host. */
  #viewer: Promise<Viewer> | undefined;
  /** Resolves when the last host's end has been shown. */
  #following: Promise<void> = Promise.resolve();
  /** One for each `session/prompt` that has no response yet. It aborts on cancel. */
  readonly #turns = new Set<AbortController>();

  constructor(spec: SessionSpec, client: Client, showMenu: ShowMenu) {
    this.#spec = spec;
    this.#identity = { name: client.name, view: spec.questions === 'text' ? 'chat' : 'cards' };
    this.#presenter = new Presenter(spec.id, client, showMenu);
  }

  /** Joins or starts the host. All that is live, open cards included, is sent only after the caller's response. */
  async open({ replay }: { replay: boolean }): Promise<Pickers> {
    this.#viewer = this.#join(replay);
    const viewer = await this.#viewer;
    this.#following = afterResponse().then(() => this.#follow(viewer));
    return this.#presenter.pickers(viewer.status);
  }

  async prompt(prompt: Prompt): Promise<StopReason> {
    const turn = new AbortController();
    this.#turns.add(turn);
    try {
      const viewer = await this.#connected();
      const stopReason = turn.signal.aborted ? 'cancelled' : await viewer.prompt(prompt);
      return turn.signal.aborted ? 'cancelled' : stopReason;
    } catch (error) {
      if (hasCode(error, 'host-lost')) await this.#following;
      if (turn.signal.aborted) return 'cancelled';
      throw error;
    } finally {
      this.#turns.delete(turn);
    }
  }

  async steer(prompt: Prompt): Promise<'injected' | 'startedNewTurn'> {
    return (await this.#connected()).steer(prompt);
  }

  async choose(choices: Choices): Promise<Pickers> {
    const status = await (await this.#connected()).choose(choices);
    await this.#presenter.status(status);
    return this.#presenter.pickers(status);
  }

  async cancel(): Promise<void> {
    for (const turn of this.#turns) turn.abort();
    this.#presenter.cards.withdrawAll('The turn was cancelled.');
    (await this.#viewerIfAny())?.cancel();
  }

  /** Stops this client's own turns, unless the session is to be kept alive, and leaves. */
  async close(): Promise<void> {
    if (this.#turns.size > 0 && !this.#spec.keepAlive) await this.cancel();
    await this.leave();
  }

  /** The session ends with this unless it has another viewer or is kept alive. */
  async leave(): Promise<void> {
    for (const turn of this.#turns) turn.abort();
    const viewer = this.#viewerIfAny();
    this.#viewer = undefined;
    await (await viewer)?.leave();
    await this.#following;
  }

  async #viewerIfAny(): Promise<Viewer | undefined> {
    return this.#viewer?.catch(() => undefined);
  }

  #connected(): Promise<Viewer> {
    this.#viewer ??= this.#join(false).then((viewer) => {
      this.#following = this.#follow(viewer);
      return viewer;
    });
    return this.#viewer;
  }

  async #join(replay: boolean): Promise<Viewer> {
    let viewer: Viewer | undefined;
    try {
      viewer = await openSession(this.#spec, this.#identity);
      if (replay) await this.#replay(viewer);
      return viewer;
    } catch (error) {
      this.#viewer = undefined;
      await viewer?.leave();
      throw error;
    }
  }

  async #replay(viewer: Viewer): Promise<void> {
    await viewer.replay((event) => this.#presenter.event(event, viewer, 'stored'));
    if (viewer.status.state === 'idle') await this.#presenter.settle('The turn has ended.');
  }

  async #follow(viewer: Viewer): Promise<void> {
    void this.#presenter.status(viewer.status);
    try {
      await viewer.follow((event) => this.#presenter.event(event, viewer, 'live'));
    } catch (error) {
      log.error('following failed', error);
    }
    const { mode, model, effort, state } = viewer.status;
    // A prompt of this client's reports the loss as its error.
    const unreported = this.#viewer !== undefined && this.#turns.size === 0 && state !== 'idle';
    this.#viewer = undefined;
    this.#spec = { ...this.#spec, mode, model, effort, start: 'on-demand' };
    await this.#presenter.settle('The session has ended.');
    if (unreported) await this.#presenter.say('The session has ended. Send a message to go on with the conversation.');
  }
}
