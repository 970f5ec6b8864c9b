import type { Attempt } from '../../claude/hooks/events.ts';
import { messageOf } from '../../lib/errors.ts';
import { log } from '../../lib/log.ts';
import { codeBlock, oneLine, shellQuote } from '../../lib/text.ts';
import type { Card, Reply } from '../../model/cards.ts';
import type { CardOutcome } from '../../model/outcomes.ts';
import { promptText } from '../../model/prompt.ts';
import { exampleInput } from '../../model/replies/example-input.ts';
import type { SessionSpec } from '../../model/session.ts';
import { rememberAnswers, storedAnswers } from '../../store/preferences.ts';
import type { ClaudeRunner } from '../control/claude-runner.ts';
import type { PromptSender } from '../control/prompt-sender.ts';
import type { EventLog } from '../state/event-log.ts';
import type { OpenCards } from '../state/open-cards.ts';
import type { Status } from '../state/status.ts';
import type { Viewers } from '../state/viewers.ts';
import type { Messages, Request } from '../turn/messages.ts';
import type { Turns } from '../turn/turns.ts';
import { type QuestionRoute, routeQuestion } from './question-route.ts';

const SENT_TO_PARENT = 'I have sent a message to the main conversation instead.';
const SENT_INSTEAD = 'See the message that I sent instead.';

interface Dependencies {
  spec: SessionSpec;
  eventLog: EventLog;
  viewers: Viewers;
  cards: OpenCards;
  status: Status;
  messages: Messages;
  turns: Turns;
  runner: ClaudeRunner;
  sender: PromptSender;
}

/** `remark` says what came of remembering the answer. */
export interface Answered {
  outcome: CardOutcome;
  remark?: string;
}

/** The ways in which Claude gets an answer: a stored one, a reply to a card, or a message in its place. */
export class Answering {
  readonly #deps: Dependencies;
  readonly #abstainedFrom = new Set<string>();

  constructor(deps: Dependencies) {
    this.#deps = deps;
    deps.viewers.changed.on(() => this.#handleAbstentions());
  }

  /** Decides, as a call is announced, whether it is a question that needs no card. */
  route({ name, input }: Attempt): QuestionRoute {
    const { spec, viewers } = this.#deps;
    return routeQuestion({
      toolName: name,
      input,
      stored: (questions) => storedAnswers(spec.cwd, questions),
      chatViewer: spec.questions === 'card' ? undefined : viewers.chatViewer,
    });
  }

  /** Adds what the user has stored for a card's questions, which a viewer may pick beforehand. */
  withStoredAnswers(card: Card): Card {
    if (card.kind !== 'question') return card;
    const { answers } = storedAnswers(this.#deps.spec.cwd, card.questions);
    return answers.some(Boolean) ? { ...card, stored: answers.map((answer) => answer ?? { picked: [] }) } : card;
  }

  /** Resolves once Claude has the reply. */
  async reply(cardId: string, reply: Reply, viewerId?: string): Promise<Answered> {
    const { cards, runner, status } = this.#deps;
    const card = cards.all.find(({ id }) => id === cardId);
    const outcome = await runner.claude?.reply(cardId, reply, viewerId);
    if (!card || !outcome) throw cards.notOpen(cardId);
    if (outcome.type === 'asks-in-text') status.awaitMessage(true);
    return { outcome, remark: await this.#remember(card, reply) };
  }

  /** A message settles the open cards as refusals. True if it has become part of the turn. */
  settleCardsWith(request: Request): boolean {
    const { cards, turns, messages, runner, sender, eventLog } = this.#deps;
    const { id, prompt, viewerId } = request;
    const turn = turns.current;
    // A dialog that stands in the way of an earlier message is that one's to get past.
    const open = (turns.isClaudeWorking || !turn) && runner.claude?.process.hasStarted() ? cards.all : [];
    const joins = !!turn && open.some(({ kind }) => kind !== 'dialog');
    const isWords = prompt.every(({ type }) => type === 'text');
    // Only the refusal of one of its own calls reaches the main conversation.
    const carrier = joins && isWords ? open.find((card) => 'call' in card && !card.askedBy) : undefined;
    if (joins && !carrier) sender.steer(request);
    for (const card of open.filter((other) => other !== carrier)) {
      const message = 'call' in card ? (card.askedBy ? SENT_TO_PARENT : SENT_INSTEAD) : undefined;
      this.reply(card.id, { type: 'refuse', message }, viewerId).catch((error: unknown) =>
        eventLog.notice('warning', messageOf(error)),
      );
    }
    if (turn && carrier) {
      void turns.deliver(turn, async () => {
        const isCarried = await this.reply(carrier.id, { type: 'refuse', message: promptText(prompt) }, viewerId).catch(
          () => false,
        );
        if (!isCarried) return sender.steer(request);
        turn.messageIds.push(id);
        messages.tell(id, { type: 'taken' });
      });
    }
    return joins;
  }

  /** When no viewer can show a card, a question is asked in plain text, and any other card says how to answer it. */
  #handleAbstentions(): void {
    const { spec, viewers, cards, eventLog } = this.#deps;
    for (const card of cards.all.filter(({ id }) => !this.#abstainedFrom.has(id) && viewers.haveAllAbstained(id))) {
      this.#abstainedFrom.add(card.id);
      if (card.kind !== 'question') eventLog.say(howToAnswer(card, spec.id));
      else this.reply(card.id, { type: 'in-chat' }).catch((error: unknown) => log.error('no fallback to text', error));
    }
  }

  async #remember(card: Card, reply: Reply): Promise<string | undefined> {
    const { status, eventLog } = this.#deps;
    if (card.kind !== 'question' || reply.type !== 'answers' || !reply.remember) return undefined;
    try {
      await rememberAnswers({
        cwd: status.current.cwd,
        scope: reply.remember,
        questions: card.questions,
        answers: reply.answers,
      });
      return `Remembered for ${reply.remember === 'global' ? 'all projects' : 'this project'}.`;
    } catch (error) {
      const problem = `The answer was not remembered: ${messageOf(error)}`;
      eventLog.notice('warning', problem);
      return problem;
    }
  }
}

function howToAnswer(card: Card, sessionId: string): string {
  const target = `${sessionId} ${shellQuote(card.id)}`;
  const allowing =
    card.kind === 'dialog'
      ? card.options.flatMap(({ id, label, effect }) => (effect === 'choose' ? ` --option ${id}  # ${label}` : []))
      : [card.kind === 'form' ? ` --input ${shellQuote(JSON.stringify(exampleInput(card)))}` : ''];
  const lines = [...allowing.map((rest) => `tandem permit allow ${target}${rest}`), `tandem permit deny ${target}`];
  return `Claude waits for an answer that cannot be given here. See it with \`tandem permit ls\`, and answer with:\n\n${codeBlock([`# ${oneLine(card.title, 200)}`, ...lines].join('\n'))}`;
}
