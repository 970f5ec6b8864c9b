import { printableJson, shellQuote } from '../../lib/text.ts';
import type { Card } from '../../model/cards.ts';
import type { Question } from '../../model/questions.ts';
import { permitCommand } from '../../model/replies/card-commands.ts';
import { exampleFlag } from '../../model/replies/example-input.ts';
import { bestMatches } from '../../model/replies/matching.ts';
import { type Asking, alreadyAnswered, cautions, closingWords } from '../cards/asking.ts';
import { type Menu, NONE_FIT, type Press, type ShowMenu, showAndJudge } from '../cards/buttons.ts';
import { fitsTitle, textContent } from '../updates/content.ts';
import type { PaseoLaunch } from './launch.ts';
import { type LinkState, PaseoLink, type Watch } from './link.ts';
import { asPressed, type Broadcast, isApproval, judge, mayBeCommand, NOT_YET, type Outcome } from './verdict.ts';

/** The broadcast comes some 20 ms after the ACP reply, and later on a busy machine. */
const BROADCAST_TIMEOUT_MS = 2000;
/** Paseo's auto-accept takes milliseconds. Nobody reads a card and types an edit within this time. */
const AUTO_ACCEPT_MS = 2000;
/** A script that presses the first button of every menu must not go round for ever. */
const MAX_ROUNDS = 8;

/** As `paseo ls` shows an agent's id. */
const SHORT_ID_CHARACTERS = 7;

/** Menus that hear what `paseo permit` was given, none of which Paseo passes on over ACP. */
export function paseoMenus(launch: PaseoLaunch): ShowMenu {
  const menus = new PaseoMenus(new PaseoLink(launch), launch.agentId);
  return (asking, menu) => menus.show(asking, menu);
}

class PaseoMenus {
  readonly #link: PaseoLink;
  /** The sessions that have been told of the present outage. */
  readonly #told = new Set<string>();
  readonly #agentId: string;
  /** A card can take several menus. */
  readonly #explained = new WeakSet<Card>();

  constructor(link: PaseoLink, agentId: string) {
    this.#link = link;
    this.#agentId = agentId;
    link.changed.on(() => link.state.name === 'up' && this.#told.clear());
  }

  async show(asking: Asking, given: Menu): Promise<Press> {
    const { card, say, signal } = asking;
    const menu = plainer(given, card);
    const { toolCall, options } = menu;
    this.#explain(asking);
    let guarded = false;
    for (let round = 1; round <= MAX_ROUNDS; round++) {
      await this.#link.settle();
      this.#reportOutage(asking);
      guarded ||= this.#link.state.name !== 'up';
      const outcome = await this.#showOnce(asking, round === 1, {
        ...menu,
        toolCall: round === 1 ? toolCall : { ...toolCall, toolCallId: `${toolCall.toolCallId}-again-${round - 1}` },
        options: guarded && isApproval(card) ? [NOT_YET, ...options] : options,
      });
      if (!outcome) break;
      if (signal.aborted) {
        say(alreadyAnswered(card, closingWords(signal)));
        break;
      }
      if (outcome.type === 'settled') {
        for (const remark of outcome.remarks) say(remark);
        return outcome.press;
      }
      guarded = outcome.guarded;
      say(guarded ? `${outcome.reason}\n${howToApprove(asking)}` : outcome.reason);
    }
    return undefined;
  }

  #showOnce(asking: Asking, isFirstRound: boolean, menu: Menu): Promise<Outcome | undefined> {
    const shown = { at: performance.now(), state: this.#link.state };
    const { toolCallId, kind } = menu.toolCall;
    return this.#link.watching(toolCallId, (watch) => {
      const outcome = showAndJudge(asking, menu, async (pressed) => {
        if (!mayBeCommand(pressed, menu.options)) return asPressed(pressed);
        const broadcast = await this.#broadcast(watch, shown, asking.signal);
        this.#reportOutage(asking);
        return judge(asking.card, pressed, broadcast, isFirstRound);
      });
      // Without a kind Paseo names both the request and the row by the title, and its log shows that twice. By now it
      // has named the request.
      if (!kind && !asking.signal.aborted)
        asking.send([{ sessionUpdate: 'tool_call_update', toolCallId, kind: 'other' }]);
      return outcome;
    });
  }

  async #broadcast(watch: Watch, shown: { at: number; state: LinkState }, signal: AbortSignal): Promise<Broadcast> {
    const link = this.#link;
    const atOnce = performance.now() - shown.at < AUTO_ACCEPT_MS;
    const over = (): boolean => watch.resolution !== undefined || link.state.name !== 'up';
    await link.changed.until(over, { timeoutMs: BROADCAST_TIMEOUT_MS, signal });
    const listenedThroughout = link.state === shown.state && link.state.name === 'up';
    const neverOffered = listenedThroughout && watch.requestId === undefined;
    return watch.resolution ?? (atOnce && neverOffered ? 'auto-accepted' : 'missed');
  }

  #explain({ card, say, signal }: Asking): void {
    const instructions = howToAnswer(card, this.#agentId);
    if (instructions && !signal.aborted && !this.#explained.has(card)) say(instructions);
    this.#explained.add(card);
  }

  #reportOutage({ sessionId, say, signal }: Asking): void {
    const { state } = this.#link;
    if (state.name !== 'down' || this.#told.has(sessionId) || signal.aborted) return;
    this.#told.add(sessionId);
    say(
      `Tandem has no link to the Paseo daemon (${state.cause}). Until it is back, "paseo permit allow" approves ` +
        'nothing, and --input and --message do not arrive. The buttons in the app and "tandem permit" still work.',
    );
  }
}

/**
 * Paseo presses only the first `allow_once` unasked, so the harmless last one can go, if two are left to keep its
 * auto-accept away. For the same reason a permission has one `allow_always`. The message before a question has its options.
 */
function plainer({ toolCall, options, ...rest }: Menu, card: Card): Menu {
  const [, ...otherAlways] = card.kind === 'permission' ? options.filter(({ kind }) => kind === 'allow_always') : [];
  const hasChoices = options.filter(({ kind }) => kind === 'allow_once').length > 2;
  const kept = options.filter(
    (option) => !otherAlways.includes(option) && !(hasChoices && option.optionId === NONE_FIT),
  );
  // With no content at all, Paseo's app would show the call's input as JSON.
  const isTold = card.kind === 'question' && cautions(card).length === 0 && card.questions.every(isToldWhole);
  return {
    ...rest,
    toolCall: isTold ? { ...toolCall, content: [textContent('Pick an answer.')] } : toolCall,
    options: kept,
  };
}

function isToldWhole({ question, options }: Question): boolean {
  return fitsTitle(question) && options.every(({ preview }) => !preview);
}

function howToApprove({ sessionId, card }: Asking): string {
  return `To approve, press the second button in the app, or run: ${permitCommand('allow', sessionId, card)}`;
}

/**
 * `paseo logs` and `paseo permit ls` show only a card's title. For a card that has more to read, this is the rest of it,
 * with a command that answers it.
 */
export function howToAnswer(card: Card, agentId: string): string | undefined {
  const allow = `paseo permit allow ${shellQuote(agentId.slice(0, SHORT_ID_CHARACTERS))}`;
  const withInput = (input: object): string => `${allow} --input ${shellQuote(printableJson(input))}`;
  switch (card.kind) {
    case 'question': {
      const { questions } = card;
      const answers = questions.map((question) => [keyOf(question, questions), question.options[0]?.label ?? '…']);
      const isTitle = (text: string): boolean => questions.length === 1 && fitsTitle(text);
      const asked = questions.flatMap((question) => [
        isTitle(question.question) ? 'Options:' : question.question,
        ...optionLines(question),
      ]);
      return [...asked, 'To answer, for example:', withInput({ answers: Object.fromEntries(answers) })].join('\n');
    }
    case 'dialog': {
      const choices = card.options.filter(({ effect }) => effect !== 'refuse');
      return [
        card.text,
        '',
        ...choices.flatMap(({ id, label }) => [`${label}:`, `  ${withInput({ option: id })}`]),
      ].join('\n');
    }
    case 'plan':
      return [card.plan, '', `To approve it: ${allow}`].join('\n');
    case 'form':
      return [card.message, 'To answer, for example:', `${allow} ${exampleFlag(card)}`].join('\n');
    default:
      return undefined;
  }
}

/** The header is shorter to type, where it tells the question from the others. */
function keyOf({ header, question }: Question, questions: Question[]): string {
  return bestMatches(header, questions, (other) => [other.header, other.question]).length === 1 ? header : question;
}

function optionLines({ options, multiSelect }: Question): string[] {
  const lines = options.map(({ label, description }) => `- ${label}${description && `: ${description}`}`);
  return multiSelect ? [...lines, 'Pick any number, with commas between.'] : lines;
}
