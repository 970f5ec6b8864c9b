import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { processesWith, signalProcess } from '../../src/lib/processes.ts';
import { type Card, RpcError, type Scene, type Session, until } from '../support/index.ts';
import { checkAnswer, checkDelivery, checkExplanation, checkText, shown } from './checks.ts';
import type { Step } from './steps.ts';
import { Turn } from './turn.ts';

/** Plays steps on one session as a person would, and checks each turn when it has ended. */
export class User {
  readonly turns: Turn[] = [];
  /** Where the present turn's frames begin: at the end of the last one, so that a late frame is seen too. */
  mark = 0;
  private mode = 'default';
  private modeIsKnown = true;

  constructor(
    private readonly world: Scene,
    readonly session: Session,
    private readonly number: number,
    private readonly turnsByTag: Map<string, Turn>,
    private readonly count: (what: string) => void,
  ) {}

  async play(step: Step) {
    const lastMode = this.mode;
    this.mode = step.call === 'plan' ? 'plan' : (step.mode ?? this.mode);
    // Plan mode refuses these without a card.
    if (this.mode === 'plan' && (step.call === 'write' || step.call === 'command')) this.mode = 'default';
    const turn = new Turn(`s${this.number}t${this.turns.length + 1}z`, step, this.mode, this.world.home.cwd);
    const earlier = this.turns.findLast((other) => other.completed && !other.step.disruption);
    this.turns.push(turn);
    this.turnsByTag.set(turn.tag, turn);

    if (this.mode !== lastMode || !this.modeIsKnown) {
      await inTime(this.session.setMode(this.mode), 'the mode to change');
      this.count('mode changes');
    }
    await this.converse(turn);
    // Approving a plan leads to Manual mode, unless the turn was cut off first.
    if (step.call === 'plan') this.mode = 'default';
    this.modeIsKnown = step.call !== 'plan' || !step.disruption;

    checkText(turn, this.session.updates(undefined, { after: this.mark }));
    checkDelivery(turn, earlier);
    checkAnswer(turn, this.world.read(turn.file));
    this.mark = this.session.mark();
    await until(() => this.openCards().length === 0, 'the cards to be withdrawn');
    if (turn.runsForGood)
      await until(
        () => !this.world.processes().some(({ command }) => command.includes(turn.file)),
        'the command to end',
      );
    this.count('turns');
  }

  private async converse(turn: Turn) {
    const { disruption } = turn.step;
    let ended = false;
    const outcome = this.session.prompt(turn.prompt).then(
      ({ stopReason }) => stopReason,
      (error) => (error instanceof RpcError ? `error: ${error.message}` : `${error}`),
    );
    void outcome.then(() => {
      ended = true;
    });
    const waitFor = (test: () => unknown, what: string) => until(() => ended || test(), what);
    const cardIsLeftOpen = disruption?.after === 'card' && disruption.held;

    const answering = async () => {
      await waitFor(() => this.openCards()[0], 'a card, or the end of the turn');
      const [card] = this.openCards();
      if (!card) return;
      assert.ok(turn.hasCard && card.id?.includes(turn.tag), `An unexpected card: ${JSON.stringify(card.params)}`);
      checkExplanation(turn, this.session.updates(undefined, { after: this.mark, before: card }));
      this.count('cards');
      if (!cardIsLeftOpen) await this.answer(turn, card);
    };
    const disrupting = async () => {
      if (!disruption) return;
      await waitFor(() => this.hasReached(turn), `the turn to get to its ${disruption.after}`);
      await sleep(disruption.delayMs);
      this.count(disruption.act);
      if (disruption.act === 'cancel') return this.session.cancel();
      await this.kill(disruption.act === 'kill host' ? 'host' : 'claude');
      // A kill that came before the prompt was delivered need not end the turn.
      turn.ending.release();
    };
    await Promise.all([answering(), disrupting()]);

    const result = await inTime(outcome, 'the prompt to end');
    turn.ending.release();
    turn.completed = result === 'end_turn';
    const cutOff = disruption?.act === 'cancel' ? result === 'cancelled' : disruption && result.startsWith('error: ');
    assert.ok(turn.completed || cutOff, `The prompt ended with ${result}`);
  }

  private hasReached(turn: Turn) {
    const after = turn.step.disruption?.after;
    if (after === 'prompt') return true;
    if (turn.runsForGood) return this.world.read(turn.file);
    if (after === 'card' && turn.hasCard) return this.session.cards().at(-1)?.id?.includes(turn.tag);
    return shown(this.session.updates(undefined, { after: this.mark })).length > 0;
  }

  private async answer(turn: Turn, card: Card) {
    const { call, answeredBy, disruption } = turn.step;
    const allows = turn.step.allows || call === 'question' || call === 'plan';
    turn.answered = true;
    if (answeredBy === 'permit') {
      const input = call === 'question' ? ['--input', JSON.stringify({ answers: { 1: turn.picked } })] : [];
      const { code, stderr } = await this.world.tandem([
        'permit',
        allows ? 'allow' : 'deny',
        this.session.id,
        ...input,
      ]);
      assert.ok(code === 0 || disruption, `tandem permit failed: ${stderr}`);
    } else if (call !== 'question') card.choose(allows ? 'allow_once' : 'reject_once');
    else if (card.kind === 'form') card.submit({ question_0: turn.picked });
    else card.choose(turn.picked);
  }

  private async kill(victim: 'host' | 'claude') {
    const pid = await until(() => (victim === 'host' ? this.hostPid() : this.claudePid()), `the ${victim} to start`);
    signalProcess(pid, 'SIGKILL');
    await until(() => isReaped(pid), `the ${victim} to die`);
  }

  private async hostPid() {
    const live: { id: string; pid: number }[] = JSON.parse((await this.world.tandem(['ls', '--json'])).stdout);
    return live.find(({ id }) => id === this.session.id)?.pid;
  }

  private claudePid() {
    const ofSession = processesWith(`TANDEM_SESSION=${this.session.id}`);
    const isTheSession = ({ pid, command }: { pid: number; command: string }) =>
      ofSession.includes(pid) && /--(session-id|resume)\b/.test(command);
    return this.world.processes().find((process) => process.isClaude && isTheSession(process))?.pid;
  }

  private openCards() {
    return this.session.cards().filter(({ answered, withdrawn }) => !answered && !withdrawn);
  }
}

/** Whether its parent has been told of its end. A request sent before that may rightly fail. */
function isReaped(pid: number) {
  try {
    return !process.kill(pid, 0);
  } catch {
    return true;
  }
}

/** Turns a hang into an error. */
export async function inTime<T>(promise: Promise<T>, what: string) {
  let settled = false;
  const done = () => {
    settled = true;
  };
  promise.then(done, done);
  await until(() => settled, what);
  return promise;
}
