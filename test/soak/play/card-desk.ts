import { setTimeout as sleep } from 'node:timers/promises';
import type { Card } from '../../support/index.ts';
import { check } from '../checks/fault.ts';
import { checkAgentText, checkTextBefore } from '../checks/text.ts';
import type { Answer, Call } from '../record.ts';
import { CALL_ID, OPTIONS } from '../words.ts';
import { fileOf, gateOf } from './calls.ts';
import type { Stage } from './stage.ts';
import { editorItems } from './viewers.ts';

const SAYS_STILL_WRITING = /still (be )?writing|not finished writing/i;
/** Claude really waits at this offer, and a user with a terminal may want it. This one just sends the prompt. */
const OFFER = /Make auto mode your default|Yes, set auto mode as my/;
/** About as long as `tandem permit` takes to get to the session, so that either answer can win a race. */
const RACE_MS = 150;

/** Checks each card of a session as it comes, and has it answered as its plan says. */
export class CardDesk {
  /** How many cards and commands somebody is still seeing to. */
  busy = 0;
  private readonly calls = new Map<Card, Call>();
  private readonly asides: Card[] = [];

  constructor(private readonly stage: Stage) {}

  get count() {
    return this.calls.size;
  }

  /** The calls whose cards are open. */
  get open() {
    return [...this.calls].filter(([card]) => isOpen(card)).map(([, call]) => call);
  }

  /** Whether a card is open for something on the screen that nobody means to answer. */
  get showsAside() {
    return this.asides.some(isOpen);
  }

  receive(card: Card) {
    return this.seeTo(async () => {
      const { session, author, setup, vigil, mark } = this.stage;
      const words = JSON.stringify(card.params);
      // A mod's question has an id of its own, and names its call.
      const call = author.calls.get((card.id?.match(CALL_ID) ?? words.match(/tree for (\w+)/)?.slice(1))?.[0] ?? '');
      const isInPanel = author.rounds.at(-1)?.plan.wandersTo?.startsWith('/');
      if (!call && (isInPanel || (setup.terminal && OFFER.test(words)))) return this.asides.push(card);
      check(call, 'card without a wait', `no call stands behind ${card.id}, ${JSON.stringify(card.title)}`);
      check(!call.card, 'card without a wait', `${call.id} got a second card`);

      const saysStillWriting = SAYS_STILL_WRITING.test(words);
      call.card = { at: session.editor.frames[card.index]?.at ?? 0, saysStillWriting };
      this.calls.set(card, call);
      const span = { after: mark, before: card };
      vigil.judge(
        () => check(!saysStillWriting || !setup.mods, 'mod', `${call.id} says that Claude may still be writing`),
        () =>
          call.message.isAgents
            ? checkAgentText(call, words + JSON.stringify(session.updates(undefined, span)))
            : checkTextBefore(call, editorItems(session, span)),
      );
      return this.answer(card, call);
    });
  }

  /** A slow command runs until a cancel has ended it, or until the script has tried to refuse it too late. */
  attend(call: Call) {
    const { world, setup, vigil, session } = this.stage;
    const { round } = call.message;
    return this.seeTo(async () => {
      const isOff = () => call.results[0] || round.disruptedBy || call.message.isFaulted;
      await vigil.until(() => world.read(fileOf(call)) || isOff(), `${call.id} to run`);
      call.isRunning = !!world.read(fileOf(call));
      const { disruption } = round.plan;
      if (!isOff() && disruption?.after === 'command' && disruption.act === 'cancel') {
        const runs = () => world.processes().some(({ command }) => command.includes(call.id));
        await vigil.until(() => round.disruptedBy && !runs(), `the cancel to end ${call.id}`);
      } else if (call.isRunning && setup.script) {
        const { code, stdout } = await this.stage.tandem(['permit', 'deny', session.id, call.id]);
        vigil.judge(() => check(code !== 0, 'false report', `${call.id} runs, and permit deny said: ${stdout}`));
      }
      world.write(gateOf(call), '');
    });
  }

  private async answer(card: Card, call: Call) {
    const { vigil, person } = this.stage;
    const { shape, message } = call;
    const { round } = message;
    const { disruption } = round.plan;
    if (shape.answeredBy === 'hook') return;
    if (!round.disruptedBy && disruption?.after === 'card' && disruption.act !== 'Esc' && round.plan.holdsAt)
      return vigil.until(() => card.withdrawn, `the ${disruption.act} to take back ${call.id}`);
    await sleep(shape.answerAfterMs);
    const isLate = () => round.disruptedBy || message.isFaulted || card.withdrawn;
    if (shape.answeredBy === 'person' && (await person?.answer(call, isLate)) && !isLate()) return;
    if (!isOpen(card)) return;

    call.answer = shape;
    if (shape.answeredBy === 'permit') {
      const { code, stderr } = await this.permit(card, call, shape);
      return check(code === 0 || round.disruptedBy || message.isFaulted, 'wrong answer', `permit failed: ${stderr}`);
    }
    if (shape.answeredBy !== 'race' || disruption || message.isFaulted) return answerInEditor(card, call);
    const rival = { allows: shape.kind !== 'command' || !shape.allows, pick: (shape.pick + 1) % OPTIONS.length };
    const inEditor = sleep(RACE_MS * shape.pick).then(() => answerInEditor(card, call));
    const [{ code }] = await Promise.all([this.permit(card, call, rival), inEditor]);
    if (code === 0) call.answer = rival;
  }

  private permit(card: Card, { shape }: Call, { allows, pick }: Answer) {
    const input = shape.kind.endsWith('question') ? ['--input', JSON.stringify([OPTIONS[pick]])] : [];
    const cardId = card.id?.replace(/-questions.*/, '') ?? '';
    return this.stage.tandem(['permit', allows ? 'allow' : 'deny', this.stage.session.id, cardId, ...input]);
  }

  private async seeTo(work: () => Promise<unknown>) {
    this.busy++;
    await this.stage.vigil.guard(work);
    this.busy--;
  }
}

function answerInEditor(card: Card, { shape }: Call) {
  const picked = OPTIONS[shape.pick] ?? '';
  if (!shape.kind.endsWith('question')) card.choose(shape.allows ? 'allow_once' : 'reject_once');
  else if (card.kind === 'form') card.submit({ question_0: picked });
  else card.choose(picked);
}

function isOpen({ answered, withdrawn }: Card) {
  return !answered && !withdrawn;
}
