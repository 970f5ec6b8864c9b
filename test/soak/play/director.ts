import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../src/lib/errors.ts';
import { signalProcess } from '../../../src/lib/processes.ts';
import type { Disruption, Timing } from '../draw/plans.ts';
import { callsOf, hadFault, mainMessages, type Prompt } from '../record.ts';
import type { StagedRound } from './author.ts';
import { fireSchedule, gateOf } from './calls.ts';
import { isAlive } from './claude-status.ts';
import type { Stage } from './stage.ts';
import { STOP_ONCE } from './user-files.ts';

/** For an editor's message to get to the session before the model's next call does. */
const HEAD_START_MS = 250;
/** For Claude to write the last round down, which a kill would otherwise take with it. */
const RECORDED_MS = 500;
const RESTART_MS = 300;

/** Has everybody play their part of one round at once, and waits until all that it set off is over. */
export class Director {
  private readonly responses: Promise<unknown>[] = [];
  /** What the person has sent while the stream was held. */
  private readonly queued: Prompt[] = [];
  private isHeld = false;
  private hasWandered = false;

  constructor(
    private readonly stage: Stage,
    private readonly round: StagedRound,
  ) {}

  async play() {
    const { stage, round } = this;
    const { plan, gate, agentStart } = round;
    void gate.reached.then(() => Object.assign(this, { isHeld: true }));
    if (plan.stopHookBlocks) stage.world.write(STOP_ONCE, '');
    if (plan.wake?.isEarly) agentStart.release();
    const writing = Promise.all(round.prompts.map((prompt) => this.write(prompt)));
    await Promise.all([writing, this.wander(), this.disrupt(writing)]);
    this.release();
    if (plan.wake) await this.endWork();
    await stage.vigil.inTime(Promise.all(this.responses), "the responses to the editor's messages");
    await this.settle();
  }

  /** Waits until Claude has had all that it must get, and rests. */
  async settle() {
    const { vigil, desk, author } = this.stage;
    const { round } = this;
    if (!round.disruptedBy) {
      for (const prompt of round.prompts.filter(({ isSent, shape }) => isSent && !shape.isBlocked))
        await vigil.until(() => prompt.hasArrived, `${prompt.tag} (${prompt.shape.writer}) to reach the model`);
      if (round.plan.stopHookBlocks) await vigil.until(() => round.hasHeardStopHook, "the Stop hook's reason");
    }
    const isAtRest = () => {
      const last = mainMessages(round).at(-1);
      const streams = round.messages.some(({ request }) => !request.endedAt && !request.hungUp);
      const goesOn = last?.calls[0] && !last.isFaulted && !round.disruptedBy;
      const isDone = !streams && !goesOn && desk.open.length === 0 && desk.busy === 0;
      return isDone && (this.stage.isIdle || desk.showsAside);
    };
    await vigil.until(isAtRest, 'Claude to be idle');
    // A message that was queued in the instant of a cancel starts Claude again.
    while (round.disruptedBy && !(await sleep(RESTART_MS).then(isAtRest)))
      await vigil.until(isAtRest, 'Claude to rest');
    const isScheduled = round.plan.wake?.by === 'schedule';
    if (isScheduled && !round.isWoken) fireSchedule(round, this.stage.world.home.cwd);
    if (isScheduled || (author.launchOf(round) && !round.disruptedBy))
      await vigil.until(() => round.isWoken && isAtRest(), `the turn after the ${round.plan.wake?.by}`);
  }

  private async write(prompt: Prompt) {
    const { stage, round } = this;
    const { session, floor, person } = stage;
    const { writer } = prompt.shape;
    await this.reach(prompt.shape);
    const sent = () => {
      prompt.isSent = true;
      stage.note(`${writer} sends ${prompt.tag}`);
    };
    if (writer === 'script') {
      sent();
      const { code, stderr } = await stage.tandem(['send', session.id], prompt.text);
      prompt.outcome = code === 0 ? 'sent' : `error: ${stderr}`;
    } else if (writer === 'person' || writer === 'draft') {
      await floor.write('person', async () => {
        // After a cancel, words may come back into the box at any moment.
        if (round.disruptedBy) return;
        stage.note(`${writer} types ${prompt.tag}`);
        await person?.write(prompt);
        prompt.belongsInBox = writer === 'draft';
        if (writer === 'draft') return;
        if (this.isHeld && !prompt.shape.isBlocked) this.queued.push(prompt);
        sent();
        await person?.submit(prompt);
      });
    } else {
      await floor.write('editor', async () => {
        sent();
        const content = { prompt: [{ type: 'text', text: prompt.text }] };
        const response = session.request(writer === 'editor' ? 'session/prompt' : '_session/steering', content);
        const told = response
          .then(({ stopReason = 'sent' }) => stopReason)
          .catch((error) => `error: ${messageOf(error)}`);
        this.responses.push(told.then((outcome) => Object.assign(prompt, { outcome })));
        if (round.prompts.length > 1) await sleep(HEAD_START_MS);
      });
    }
  }

  private async wander() {
    const { floor, person, vigil, author } = this.stage;
    const { wandersTo } = this.round.plan;
    if (!wandersTo) return;
    if (wandersTo === 'subagent')
      await vigil.until(() => author.launchOf(this.round) && this.hasAnswered(), 'the agent');
    this.stage.note(`person opens ${wandersTo}`);
    await floor.write('person', async () =>
      wandersTo === 'subagent' ? person?.openAgentView() : person?.openPanel(wandersTo),
    );
    this.hasWandered = true;
  }

  private async disrupt(writing: Promise<unknown>) {
    const { stage, round } = this;
    const { disruption } = round.plan;
    if (!disruption) return;
    const { act } = disruption;
    await Promise.all([this.reach(disruption), act.startsWith('kill') && sleep(RECORDED_MS)]);
    // A `send` that came after a kill would resume the session, and keep it for an hour.
    if (act.startsWith('kill')) await writing;
    await stage.vigil.until(() => !stage.floor.isPersonTyping, 'the person to finish typing');
    // Esc on an idle Claude does other things.
    if (act === 'Esc' && stage.isIdle) return this.release();

    const held = this.isHeld ? mainMessages(round).at(-1)?.request : undefined;
    const mustStop = held && act.endsWith('cancel');
    if (mustStop) for (const prompt of this.queued) prompt.belongsInBox = true;
    round.disruptedBy = act;
    stage.note(act);
    await this.strike(act);
    if (mustStop) await stage.vigil.until(() => held.hungUp || held.endedAt, `the ${act} to stop the stream`);
    round.gate.release();
  }

  private async strike(act: Disruption) {
    const { world, session, claude, vigil, person } = this.stage;
    if (act === 'cancel') return session.cancel();
    if (act === 'tandem cancel') return this.stage.tandem(['cancel', session.id]);
    if (act === 'Esc') return person?.escape();
    const host = () => world.processes().find(({ command }) => command.includes('bin/host.js'));
    const pid = (act === 'kill host' ? host() : claude.read())?.pid;
    if (!pid) throw new Error(`There is no process to ${act}`);
    signalProcess(pid, 'SIGKILL');
    return vigil.until(() => !isAlive(pid), 'the kill');
  }

  private release() {
    this.isHeld = false;
    this.round.gate.release();
  }

  /** Lets the round's agent and background command end. */
  private async endWork() {
    const { round, stage } = this;
    if (!round.plan.wake?.isEarly) await stage.vigil.until(() => this.hasAnswered(), 'the last message');
    round.agentStart.release();
    stage.world.write(gateOf(round), '');
  }

  private async reach({ after, delayMs }: Timing) {
    const { round } = this;
    const signs = {
      start: () => true,
      request: () => round.messages[0],
      text: () => round.messages.some(({ request }) => request.sent[0]),
      card: () => callsOf(round).some(({ card }) => card),
      command: () => callsOf(round).some(({ isRunning }) => isRunning),
      'last message': () => false,
    };
    const isTime = after === 'wandering' ? () => this.hasWandered : () => signs[after]() || this.hasAnswered();
    await this.stage.vigil.until(isTime, `the round to get to its ${after}`);
    await sleep(delayMs);
  }

  /** Whether the round's first answer has got as far as it will by itself. */
  private hasAnswered() {
    const { round } = this;
    const hasEnded = mainMessages(round).some(({ calls, request }) => calls.length === 0 && request.endedAt);
    return this.isHeld || hasEnded || hadFault(round) || round.disruptedBy || round.prompts[0]?.shape.isBlocked;
  }
}
