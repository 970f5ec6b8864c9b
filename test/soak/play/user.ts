import { setTimeout as sleep } from 'node:timers/promises';
import { signalProcess } from '../../../src/lib/processes.ts';
import { userText } from '../../support/clients.ts';
import { RpcError, type Scene, type Session } from '../../support/index.ts';
import { checkAnswer } from '../checks/answers.ts';
import { check, Fault } from '../checks/fault.ts';
import { checkOutcome } from '../checks/prompts.ts';
import { checkText } from '../checks/text.ts';
import type { Disruption, Mode, Step } from '../draw/steps.ts';
import { isOwed, type Message } from '../record.ts';
import { promptFor, TAG } from '../words.ts';
import type { Author, StagedTurn } from './author.ts';
import { endBackgroundCommand, fileOf, fireSchedule } from './calls.ts';
import type { CardDesk } from './card-desk.ts';
import { type ClaudeStatus, isAlive } from './claude-status.ts';
import type { EditorView } from './editor-view.ts';
import type { Vigil } from './vigil.ts';

export interface Surroundings {
  world: Scene;
  session: Session;
  view: EditorView;
  author: Author;
  desk: CardDesk;
  claude: ClaudeStatus;
  vigil: Vigil;
}

/** Plays steps on one session as a person would, and checks each turn when it has ended. */
export class User {
  modeChanges = 0;
  private mode: Mode | undefined;

  constructor(private readonly around: Surroundings) {
    this.mode = around.session.info.modes?.currentModeId as Mode | undefined;
  }

  async play(number: number, step: Step) {
    const { session, author, vigil } = this.around;
    if (step.mode !== this.mode) {
      await vigil.inTime(session.setMode(step.mode), 'the mode to change');
      this.modeChanges++;
    }
    // Where a plan's turn leaves the mode depends on how far it got.
    this.mode = step.mode === 'plan' ? undefined : step.mode;

    const tag = `t${number}z`;
    const prompt = promptFor(tag, step.prompt);
    const turn = author.stage({ tag, step, prompt, isDelivered: false, isDisrupted: false });
    if (!step.disruption?.held) turn.ending.release();
    if (step.wake?.isEarly) this.letWorkEnd(turn);
    await Promise.all([this.prompt(turn), this.disrupt(turn), this.startAgentLate(turn)]);
    turn.ending.release();
    this.letWorkEnd(turn);
    await this.settle(turn);
  }

  private async prompt(turn: StagedTurn) {
    const { view, author, vigil } = this.around;
    const responded = view
      .prompt(turn.prompt)
      .then(
        ({ stopReason }) => stopReason,
        (error) => (error instanceof RpcError ? `error: ${error.message}` : `${error}`),
      )
      .then((outcome) => {
        Object.assign(turn, { outcome, respondedAt: performance.now() });
        const said = this.saidIn(turn);
        checkOutcome(
          turn,
          said.some(({ isFaulted }) => isFaulted),
        );
        // The response comes after all of its text.
        const isDue = (message: Message) => message.turn === turn && message.thread === 'prompted' && isOwed(message);
        if (outcome === 'end_turn') checkText(author.messages, view.lines(), isDue);
      });
    await vigil.inTime(responded, 'the response to the prompt');
  }

  /** The response may wait for an agent, so the agent cannot wait for the response. */
  private async startAgentLate(turn: StagedTurn) {
    if (!turn.step.wake?.agent.length) return;
    const hasAnswered = () => this.saidIn(turn).some(({ calls, request }) => calls.length === 0 && request.endedAt);
    await this.around.vigil.until(() => turn.outcome || hasAnswered(), 'the last message');
    turn.agentStart.release();
  }

  private letWorkEnd(turn: StagedTurn) {
    const { author } = this.around;
    const by = turn.step.wake?.by;
    turn.agentStart.release();
    if (by === 'background command') endBackgroundCommand(turn, author.folder);
    if (by === 'schedule' && author.awaitsWake(turn)) fireSchedule(turn, author.folder);
  }

  private async disrupt(turn: StagedTurn) {
    const { session, vigil } = this.around;
    const { disruption } = turn.step;
    if (!disruption) return;
    let isEnding = false;
    void turn.ending.reached.then(() => {
      isEnding = true;
    });
    const mark = session.mark();
    const isTime = () => turn.outcome || isEnding || this.hasReached(turn, disruption, mark);
    await vigil.until(isTime, `the turn to get to its ${disruption.after}`);
    await sleep(disruption.delayMs);
    turn.isDisrupted = true;
    if (disruption.act === 'cancel') return session.cancel();
    await this.kill(disruption.act === 'kill host' ? 'host' : 'claude');
    // A kill that came before the prompt was delivered need not end the turn.
    turn.ending.release();
  }

  private hasReached(turn: StagedTurn, { after }: Disruption, mark: number) {
    const { session, world } = this.around;
    const calls = this.callsIn(turn);
    if (after === 'text') return session.text({ after: mark }) !== '';
    if (after === 'card') return calls.some(({ card }) => card);
    if (after === 'command')
      return calls.some((call) => call.shape.kind === 'endless command' && world.read(fileOf(call)));
    return after === 'prompt';
  }

  private async kill(victim: 'host' | 'claude') {
    const { world, claude, vigil } = this.around;
    const hostPid = () => world.processes().find(({ command }) => command.includes('bin/host.js'))?.pid;
    let pid: number | undefined;
    await vigil.until(() => (pid ??= victim === 'host' ? hostPid() : claude.read()?.pid), `the ${victim} to start`);
    if (pid) signalProcess(pid, 'SIGKILL');
    await vigil.until(() => pid && !isAlive(pid), `the ${victim} to die`);
  }

  /** Waits for all that the turn set off, and checks the whole session so far. */
  private async settle(turn: StagedTurn) {
    const { world, session, view, author, vigil } = this.around;
    await vigil.until(() => turn.isWoken || !author.awaitsWake(turn), `the turn after the ${turn.step.wake?.by}`);
    await vigil.until(() => this.isQuiet(), 'Claude to be idle');
    await this.eventually(() => checkText(author.messages, view.lines(), isOwed));
    // A result or a command's effect can come after its turn was cut off.
    for (const call of author.calls.values()) checkAnswer(call, world.read(fileOf(call)));
    const echo = userText(session).match(TAG);
    check(!echo, 'prompt', `the editor was shown its own prompt ${echo?.[0]}`);

    for (const call of this.callsIn(turn).filter(({ shape }) => shape.kind === 'endless command'))
      await vigil.until(
        () => !world.processes().some(({ command }) => command.includes(call.id)),
        'the command to end',
      );
  }

  private isQuiet() {
    const { author, claude, desk } = this.around;
    const { last } = author;
    const isStreaming = last && !last.request.endedAt && !last.request.hungUp;
    const goesOn = last && isOwed(last) && last.calls.length > 0;
    const status = claude.read()?.status;
    // An offer stays for the terminal if the prompt that would have declined it was cancelled first.
    const isAtRest = desk.showsOffer ? status === 'waiting' : status !== 'busy' && status !== 'waiting';
    return !isStreaming && !goesOn && isAtRest && desk.open.length === 0;
  }

  /** No response marks the end of a turn that Claude began, so its text may still be on its way. */
  private async eventually(checkOnce: () => void) {
    const holds = () => {
      try {
        checkOnce();
        return true;
      } catch {
        return false;
      }
    };
    await this.around.vigil.until(holds, 'the text').catch((error) => {
      if (error instanceof Fault && error.kind === 'stuck') checkOnce();
      throw error;
    });
  }

  private saidIn(turn: StagedTurn) {
    return this.around.author.messages.filter((message) => message.turn === turn);
  }

  private callsIn(turn: StagedTurn) {
    return this.saidIn(turn).flatMap(({ calls }) => calls);
  }
}
