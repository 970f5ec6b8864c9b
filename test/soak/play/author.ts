import {
  type Hold,
  hold,
  type ModelRequest,
  type Reply,
  usageHeaders,
  message as withOptions,
} from '../../../src/testing/index.ts';
import { check } from '../checks/fault.ts';
import { checkArrival, checkEachOnce, userTexts } from '../checks/prompts.ts';
import { type MessageShape, SHORT_REPLY } from '../draw/steps.ts';
import type { Call, Message, Thread, Turn } from '../record.ts';
import { TAG } from '../words.ts';
import { agentReport, agentTask, scheduledPrompt, writePlan } from './calls.ts';
import { compose } from './compose.ts';

/** In a request's JSON: the start of a task's notification or of a subagent's report, up to the task's id. */
const WORD_FROM_A_TASK = /(?:<task-notification>\\n<task-id>|<agent-message from=\\")(\w+)/g;

/** A turn, and the means to hold it up. */
export interface StagedTurn extends Turn {
  /** Keeps the answer's last message open. */
  readonly ending: Hold;
  /** Keeps an agent from starting. */
  readonly agentStart: Hold;
  /** Whether Claude has told the model that the turn's background work ended, or that its schedule fired. */
  isWoken: boolean;
}

/** A place in a turn's script: the messages that are still to come. */
interface Cue {
  turn: StagedTurn;
  thread: Thread;
  shapes: MessageShape[];
}

/** The model of one session. It answers each request from the steps, and keeps the record of what it said and heard. */
export class Author {
  readonly turns: StagedTurn[] = [];
  readonly messages: Message[] = [];
  readonly calls = new Map<string, Call>();
  folder = '';
  lastRequest: ModelRequest | undefined;
  private readonly cues = new Map<Message, Cue>();
  private readonly notified = new Set<string>();
  private numbers = 0;

  constructor(private readonly isSubscription: boolean) {}

  stage(turn: Turn) {
    const staged = { ...turn, ending: hold(), agentStart: hold(), isWoken: false };
    this.turns.push(staged);
    return staged;
  }

  /** The newest message of the main conversation. */
  get last() {
    return this.messages.findLast(({ thread }) => thread !== 'agent');
  }

  async reply(request: ModelRequest): Promise<Reply> {
    this.lastRequest = request;
    for (const result of request.results) this.calls.get(result.toolUseId)?.results.push(result);
    const employer = this.turns.find((turn) => request.firstPrompt.includes(agentTask(turn)));
    await employer?.agentStart.enter();
    const cue = employer ? this.agentCue(request, employer) : this.mainCue(request);
    const { turn, thread, shapes } = cue;
    const shape = shapes[0] ?? SHORT_REPLY;
    if (employer && shape.calls.length === 0) return agentReport(request);
    if (shape.calls.some(({ kind }) => kind === 'plan')) writePlan(request);

    const { folder } = this;
    const nextNumber = () => ++this.numbers;
    const { message, reply } = compose(shape, { turn, thread, request, folder, nextNumber, ending: turn.ending });
    this.messages.push(message);
    this.cues.set(message, cue);
    for (const call of message.calls) this.calls.set(call.id, call);
    return this.isSubscription && !('type' in reply)
      ? withOptions(reply, { headers: usageHeaders({ fiveHour: 20 }) })
      : reply;
  }

  private agentCue(request: ModelRequest, turn: StagedTurn): Cue {
    return this.afterResults(request) ?? { turn, thread: 'agent', shapes: turn.step.wake?.agent ?? [] };
  }

  private mainCue(request: ModelRequest): Cue {
    const texts = userTexts(request.body.messages);
    checkEachOnce(this.turns, texts);
    const afterKill = this.afterAnswerAsMessage(request);
    const cue = this.afterPrompt(request, texts) ?? this.afterWake(request) ?? this.afterFault(request);
    const found = cue ?? afterKill ?? this.afterResults(request);
    check(
      found,
      'prompt',
      () => `the model got a prompt again, or one that nobody typed: ${request.prompt.slice(0, 300)}`,
    );
    return found;
  }

  private afterPrompt({ prompt }: ModelRequest, texts: string[]): Cue | undefined {
    const turn = this.turns.at(-1);
    if (!turn || turn.isDelivered || !prompt.match(TAG)?.includes(turn.tag)) return undefined;
    checkArrival(turn, texts);
    turn.isDelivered = true;
    // A prompt that was cancelled before its request left can still be in the conversation.
    return turn.outcome === 'cancelled' && prompt.includes(scheduledPrompt(turn))
      ? undefined
      : { turn, thread: 'prompted', shapes: turn.step.messages };
  }

  private afterWake({ prompt, blocks, body }: ModelRequest): Cue | undefined {
    const turn = this.turns.at(-1);
    const notices = JSON.stringify(blocks).matchAll(WORD_FROM_A_TASK);
    // A retry has the same notice at the same place. One task can also send word again later.
    const placed = (notice: string) => `${body.messages.length} ${notice}`;
    const news = [...notices].filter(([notice]) => !this.notified.has(placed(notice)));
    for (const [notice] of news) this.notified.add(placed(notice));
    if (!turn) return undefined;
    const receipt = this.launchOf(turn)?.results[0]?.text;
    const isOwn = news.some(([, taskId = '']) => receipt?.includes(taskId));
    const wakes = !turn.isWoken && (isOwn || prompt.includes(scheduledPrompt(turn)));
    if (!wakes && news.length === 0) return undefined;
    turn.isWoken ||= wakes;
    // Nobody waits for word of work that was stopped, so that gets an answer that asks for nothing.
    const isAwaited = wakes && (!turn.isDisrupted || this.awaitsWake(turn));
    return { turn, thread: 'self-started', shapes: isAwaited ? (turn.step.wake?.messages ?? []) : [] };
  }

  private afterFault({ results }: ModelRequest): Cue | undefined {
    const { last } = this;
    const cue = last && this.cues.get(last);
    const isKept = results.some(({ toolUseId }) => this.calls.get(toolUseId)?.message === last);
    if (!last?.isFaulted || !cue || isKept) return undefined;
    last.isDiscarded = true;
    return { ...cue, shapes: cue.shapes.map((shape, index) => (index === 0 ? { ...shape, fault: undefined } : shape)) };
  }

  private afterResults({ results }: ModelRequest) {
    return this.after(this.calls.get(results.at(-1)?.toolUseId ?? ''));
  }

  /** An answer that crosses with a kill of Claude goes on as a message. */
  private afterAnswerAsMessage({ prompt }: ModelRequest) {
    if (!prompt.includes('My answers to your questions')) return undefined;
    const call = [...this.calls.values()].findLast(({ shape, isAnswered }) => shape.kind === 'question' && isAnswered);
    if (!call?.message.turn.isDisrupted) return undefined;
    call.results.push({ toolUseId: call.id, text: prompt, isError: false });
    return this.after(call);
  }

  private after(call: Call | undefined): Cue | undefined {
    const cue = call && this.cues.get(call.message);
    return cue && { ...cue, shapes: cue.shapes.slice(1) };
  }

  /** Whether Claude is bound to begin a turn of its own. A kill ends all background work, and a cancel an agent's. */
  awaitsWake(turn: StagedTurn) {
    const { wake, disruption } = turn.step;
    const act = turn.isDisrupted ? disruption?.act : undefined;
    if (!wake || (act && act !== 'cancel')) return false;
    if (wake.by === 'schedule') return turn.isDelivered && (!act || turn.outcome === 'cancelled');
    const hasBegun = !!this.launchOf(turn)?.results.some(({ isError }) => !isError);
    return hasBegun && (!act || (wake.by === 'background command' && turn.outcome === 'cancelled'));
  }

  private launchOf(turn: StagedTurn) {
    return [...this.calls.values()].findLast(
      ({ message, shape }) => message.turn === turn && shape.kind === turn.step.wake?.by,
    );
  }
}
