import { setTimeout as sleep } from 'node:timers/promises';
import type { Card, Session } from '../../support/index.ts';
import { check } from '../checks/fault.ts';
import { checkAgentText, checkTextBefore } from '../checks/text.ts';
import type { Call } from '../record.ts';
import { OPTIONS } from '../words.ts';
import type { Author } from './author.ts';
import type { EditorView } from './editor-view.ts';

const SAYS_STILL_WRITING = /still (be )?writing|not finished writing/i;
/** Claude really waits at this offer, and a user with a terminal may want it. This one just sends the prompt. */
const OFFER = /Make auto mode your default|Yes, set auto mode as my/;

export type RunTandem = (args: string[]) => Promise<{ code: number | null; stderr: string }>;

/** Checks each card of a session as it comes, and answers it as its step says. */
export class CardDesk {
  private readonly calls = new Map<Card, Call>();

  constructor(
    private readonly session: Session,
    private readonly view: EditorView,
    private readonly author: Author,
    private readonly tandem: RunTandem,
    private readonly hasTerminal: boolean,
  ) {}

  get count() {
    return this.calls.size;
  }

  /** The calls whose cards are open. */
  get open() {
    return [...this.calls].filter(([card]) => isOpen(card)).map(([, call]) => call);
  }

  get showsOffer() {
    return this.session.cards().some((card) => isOpen(card) && isOffer(card));
  }

  async receive(card: Card) {
    const { session, author } = this;
    if (this.hasTerminal && isOffer(card)) return;
    const words = JSON.stringify(card.params);
    const call = author.calls.get(card.id?.match(/^toolu_[a-z\d]+/)?.[0] ?? '');
    check(call, 'card without a wait', `no call stands behind ${card.id}, ${JSON.stringify(card.title)}`);
    check(!call.card, 'card without a wait', `${call.id} got a second card`);
    call.card = { at: session.editor.frames[card.index]?.at ?? 0, saysStillWriting: SAYS_STILL_WRITING.test(words) };
    this.calls.set(card, call);
    if (call.message.thread === 'agent') checkAgentText(call, words);
    else checkTextBefore(call, author.messages, this.view.lines(card));

    const { step, isDisrupted } = call.message.turn;
    if (step.disruption?.after === 'card' && step.disruption.held && !isDisrupted) return;
    if (call.shape.answerAfterMs) await sleep(call.shape.answerAfterMs);
    if (!isOpen(card)) return;
    call.isAnswered = true;
    if (call.shape.answeredBy === 'permit') await this.answerWithPermit(call);
    else answerInEditor(card, call);
  }

  private async answerWithPermit({ id, shape, message }: Call) {
    const input = shape.kind === 'question' ? ['--input', JSON.stringify({ answers: { 1: OPTIONS[shape.pick] } })] : [];
    const { code, stderr } = await this.tandem([
      'permit',
      shape.allows ? 'allow' : 'deny',
      this.session.id,
      id,
      ...input,
    ]);
    check(
      code === 0 || message.turn.isDisrupted || message.isFaulted,
      'wrong answer',
      `tandem permit failed: ${stderr}`,
    );
  }
}

function answerInEditor(card: Card, { shape }: Call) {
  const picked = OPTIONS[shape.pick] ?? '';
  if (shape.kind !== 'question') card.choose(shape.allows ? 'allow_once' : 'reject_once');
  else if (card.kind === 'form') card.submit({ question_0: picked });
  else card.choose(picked);
}

function isOffer({ params }: Card) {
  return OFFER.test(JSON.stringify(params));
}

function isOpen({ answered, withdrawn }: Card) {
  return !answered && !withdrawn;
}
