import { randomUUID } from 'node:crypto';
import { InterfaceSettings } from '../../claude/install/interface-settings.ts';
import { openSession } from '../../host/client/open.ts';
import type { Viewer } from '../../host/client/viewer.ts';
import { messageOf } from '../../lib/errors.ts';
import { Lifetime } from '../../lib/lifetime.ts';
import { oneLine } from '../../lib/text.ts';
import { Emitter } from '../../lib/waiting.ts';
import type { Card } from '../../model/cards.ts';
import type { SessionEvent } from '../../model/events.ts';
import { type Finding, failed, passed, warned } from '../../terminal/doctor/checks.ts';
import type { ModelRequest } from '../model/request.ts';
import { hold, pause, replies, type Script, text, toolUse } from '../model/script.ts';
import { enterScratchHome } from './scratch-session.ts';

/** Each step takes well under a second on an idle machine. */
const STEP_TIMEOUT_MS = 15_000;
/** The stream ends this long after the question, as it does in Auto mode. That is what can hide an explanation. */
const LATE_END_MS = 300;
const QUOTE_LIMIT = 300;

/** A paste would change its tab, wrap its lines, and leave it unsent for its last backslash. */
const PROMPT = 'Check that\nthis prompt\n\tarrives as\nit was written \\';
const FIRST_LINE = 'This line comes while the model is still writing.\n';
const LAST_LINE = 'This one has no newline, and must still come before the card.';
const CLOSING = 'That is all.';
const QUESTION = {
  question: 'Which one?',
  header: 'Doctor',
  multiSelect: false,
  options: ['This', 'That'].map((label) => ({ label, description: `${label} one` })),
};

interface Step {
  name: string;
  /** What Tandem relies on. */
  assumption: string;
  /** Throws, with what happened instead, unless the assumption holds. */
  check(round: Round): Promise<void>;
  /** Set where Tandem works without it: what the user loses. */
  otherwise?: string;
}

const STEPS: Step[] = [
  {
    name: 'prompt',
    assumption: 'Claude Code starts, and a prompt reaches the model as written',
    async check(round) {
      await round.begin();
      const { prompt } = await round.waitFor('the model got no request', () => round.requests[0]);
      if (prompt !== PROMPT) throw new Error(`the model got ${quote(prompt)}`);
    },
  },
  {
    name: 'streaming',
    assumption: "Text streams through Tandem's mod",
    otherwise: 'Tandem still works, and keeps its promises.',
    async check(round) {
      const streamed = (): boolean => round.text.includes(FIRST_LINE.trim());
      await round.waitFor('no text came', () => streamed() || round.whyNoMod).finally(round.midText.release);
      if (round.whyNoMod) throw new Error(round.whyNoMod);
    },
  },
  {
    name: 'card',
    assumption: 'A question passes PreToolUse and comes back as a PermissionRequest',
    async check(round) {
      const card = await round.waitFor('no card came', () => round.card);
      if (card.kind !== 'question') throw new Error(`it came as a ${card.kind} card`);
    },
  },
  {
    name: 'explanation',
    assumption: 'The text before a question comes before its card',
    async check({ textBeforeCard }) {
      if (textBeforeCard.trim() !== FIRST_LINE + LAST_LINE)
        throw new Error(`the card came after ${quote(textBeforeCard)}`);
    },
  },
  {
    name: 'answer',
    assumption: 'An answer given through updatedInput reaches the model',
    async check(round) {
      const answer = randomUUID();
      await round.answer(answer);
      const result = await round.waitFor('the model got no result', () => round.requests[1]?.results[0]);
      if (result.isError || !result.text.includes(answer)) throw new Error(`the model got ${quote(result.text)}`);
    },
  },
  {
    name: 'turn',
    assumption: 'The end of a turn is seen, after its last text',
    async check(round) {
      await round.waitFor('the turn did not end', () => round.hasEnded);
      if (!round.text.trim().endsWith(CLOSING)) throw new Error(`it ended after ${quote(round.text)}`);
    },
  },
];

const FALLBACK = 'All but streaming holds with mods switched off';

/** Asks and answers one question through a real host and this Claude Code, as the user has set it up: with mods and without. */
export async function* questionRound(claudePath: string, lifetime: Lifetime): AsyncIterable<Finding> {
  const settings = new InterfaceSettings(process.cwd(), process.env);
  const copied = settings.names.join(', ');
  const remedy = `Update Tandem, or name an earlier Claude Code with --claude.${copied && `\nOr try without these settings of yours: ${copied}.`}`;
  for (const mods of [true, false]) {
    const round = new Round(claudePath, settings, mods);
    lifetime.onEnd(() => round.lifetime.end());
    for (const { name, assumption, check, otherwise } of STEPS) {
      const problem = await check(round).then(() => undefined, messageOf);
      const broken = `This no longer holds${mods ? '' : ' with mods switched off'}: ${assumption}.\nInstead, ${problem}`;
      if (problem !== undefined && !otherwise) return yield failed(mods ? name : 'fallback', `${broken}\n${remedy}`);
      if (!mods) continue;
      if (problem !== undefined) yield warned(name, `${round.whyNoMod ?? broken}\n${otherwise}`);
      else yield passed(name, name === 'prompt' && copied ? `${assumption}\nWith your ${copied}` : assumption);
    }
    await round.lifetime.end();
  }
  yield passed('fallback', FALLBACK);
}

/** What the model and a viewer have seen of the round so far. */
class Round {
  readonly lifetime = new Lifetime();
  readonly midText = hold();
  readonly requests: ModelRequest[] = [];
  text = '';
  textBeforeCard = '';
  card: Card | undefined;
  hasEnded = false;
  whyNoMod: string | undefined;
  readonly #claudePath: string;
  readonly #settings: InterfaceSettings;
  readonly #mods: boolean;
  readonly #changed = new Emitter();
  #viewer: Viewer | undefined;
  /** Why there is no point in waiting any longer. */
  #setback: string | undefined;

  constructor(claudePath: string, settings: InterfaceSettings, mods: boolean) {
    this.#settings = settings;
    this.#claudePath = claudePath;
    this.#mods = mods;
  }

  async begin(): Promise<void> {
    const { spec, configDir } = await enterScratchHome(this.#script(), this.#claudePath, this.lifetime, this.#mods);
    this.#settings.copyTo(configDir);
    const viewer = await openSession(spec, { name: 'tandem doctor', view: 'cards' });
    this.lifetime.onEnd(() => viewer.leave());
    this.#viewer = viewer;
    const fail = (error: unknown): void => this.#giveUp(`the turn failed: ${messageOf(error)}`);
    viewer.follow((event) => this.#note(event)).catch(fail);
    viewer.prompt([{ type: 'text', text: PROMPT }]).then(() => this.#giveUp('the turn ended early'), fail);
  }

  async answer(words: string): Promise<void> {
    await this.#viewer?.reply(this.card?.id ?? '', { type: 'answers', answers: [{ picked: [], text: words }] });
  }

  async waitFor<T>(absence: string, test: () => T | undefined | false): Promise<T> {
    await this.#changed.until(() => test() || this.#setback, { timeoutMs: STEP_TIMEOUT_MS });
    const result = test();
    if (!result) throw new Error(this.#setback ?? `${absence} in ${STEP_TIMEOUT_MS / 1000} seconds.`);
    return result;
  }

  #script(): Script {
    const question = toolUse('AskUserQuestion', { questions: [QUESTION] });
    const script = replies(
      [text([FIRST_LINE, this.midText, LAST_LINE]), question, pause(LATE_END_MS)],
      [text(CLOSING)],
    );
    return (request) => {
      this.requests.push(request);
      this.#changed.emit();
      return script(request);
    };
  }

  #note(event: SessionEvent): void {
    if (event.type === 'text') this.text += event.text;
    if (event.type === 'notice' && event.isModAbsent) this.whyNoMod = event.text;
    if (event.type === 'turn-end') this.hasEnded = 'stopReason' in event.outcome;
    if (event.type === 'card' && event.card.kind === 'dialog') {
      this.#giveUp(`Claude Code showed a dialog: ${quote(event.card.text)}`);
    } else if (event.type === 'card') {
      this.card = event.card;
      this.textBeforeCard = this.text;
    }
    this.#changed.emit();
  }

  #giveUp(reason: string): void {
    this.#setback ??= reason;
    this.#changed.emit();
  }
}

function quote(words: string): string {
  return JSON.stringify(words.length > QUOTE_LIMIT ? oneLine(words, QUOTE_LIMIT) : words);
}
