import type { Setup } from './draw/setup.ts';
import { callsOf, mainMessages, type Round } from './record.ts';

/** What a run has done, so that it shows when something is never tried. */
export class Tally {
  readonly counts = new Map<string, number>();

  get turns() {
    return this.counts.get('turns') ?? 0;
  }

  addSession(setup: Setup) {
    this.count(`sessions with mods ${setup.mods ? 'on' : 'off'}`);
    for (const trait of ['person', 'script', 'hooks', 'mod', 'subscription', 'screenReader', 'vim'] as const)
      if (setup[trait]) this.count(`sessions with ${trait}`);
  }

  addRound(round: Round) {
    const { plan, prompts, messages, disruptedBy } = round;
    for (const { shape, isSent, isKept } of prompts) {
      if (!isSent) continue;
      this.count('turns');
      this.count(`prompts by ${shape.writer}`);
      if (!isKept) this.count(shape.isBlocked ? 'prompts blocked' : 'prompts given back');
    }
    for (const { shape, card, answer, message } of callsOf(round)) {
      if (card) this.count(`cards of ${message.isAgents ? 'an agent' : `a ${shape.kind}`}`);
      if (answer || shape.answeredBy === 'hook') this.count(`answers by ${shape.answeredBy}`);
    }
    for (const { isFaulted, isDiscarded } of messages)
      if (isFaulted) this.count(isDiscarded ? 'API faults retried' : 'API faults not retried');
    if (disruptedBy) this.count(disruptedBy);
    if (plan.wandersTo) this.count(`looks at ${plan.wandersTo}`);
    if (plan.stopHookBlocks) this.count('stops blocked');
    if (plan.wake && mainMessages(round)[1]) this.count(`rounds with a ${plan.wake.by}`);
  }

  describe() {
    const counts = [...this.counts].map(([what, count]) => `${what}: ${count}`);
    return counts.sort().join(', ');
  }

  private count(what: string) {
    this.counts.set(what, (this.counts.get(what) ?? 0) + 1);
  }
}
