import {
  type Hold,
  hold,
  type ModelRequest,
  type Reply,
  usageHeaders,
  message as withOptions,
} from '../../../src/testing/index.ts';
import { check } from '../checks/fault.ts';
import { checkArrival, checkConversation, inputsOf } from '../checks/prompts.ts';
import { type MessageShape, type Plan, SHORT_REPLY } from '../draw/plans.ts';
import { type Call, callsOf, type Message, mainMessages, type Round } from '../record.ts';
import { promptFor, TAG } from '../words.ts';
import { agentReport, agentTask, scheduledPrompt, writePlan } from './calls.ts';
import { compose } from './compose.ts';
import { STOP_REASON } from './user-files.ts';

/** The start of a task's notification or of a subagent's report, up to the task's id. */
const WORD_FROM_A_TASK = /(?:<task-notification>\n<task-id>|<agent-message from=")(\w+)/g;

/** A round, and the means to hold it up. */
export interface StagedRound extends Round {
  /** Holds the stream where the plan says. */
  readonly gate: Hold;
  /** Keeps an agent from starting. */
  readonly agentStart: Hold;
  /** The main conversation's messages that are still to come. */
  replies: MessageShape[];
  /** Whether Claude has told the model that the round's background work ended, or that its schedule fired. */
  isWoken?: boolean;
  hasHeardStopHook?: boolean;
}

/** The model of one session. It answers each request from the plans, and keeps the record of what it said and heard. */
export class Author {
  readonly rounds: StagedRound[] = [];
  readonly calls = new Map<string, Call>();
  lastRequest: ModelRequest | undefined;
  private names = 0;

  constructor(
    private readonly folder: string,
    private readonly isSubscription: boolean,
    private readonly beforeCall: (call: Call) => Promise<unknown>,
  ) {}

  stage(number: number, plan: Plan) {
    const round: StagedRound = {
      number,
      plan,
      prompts: [],
      messages: [],
      gate: hold(),
      agentStart: hold(),
      replies: [],
    };
    for (const shape of plan.prompts) {
      const tag = this.name(round, 'm');
      const text = promptFor(tag, shape);
      round.prompts.push({ tag, text, shape, round, isSent: false, hasArrived: false, isKept: false });
    }
    this.rounds.push(round);
    return round;
  }

  async reply(request: ModelRequest): Promise<Reply> {
    this.lastRequest = request;
    for (const result of request.results) this.calls.get(result.toolUseId)?.results.push(result);
    const employer = this.rounds.find((round) => request.firstPrompt.includes(agentTask(round)));
    if (employer) return this.replyToAgent(request, employer);

    const round = this.rounds.at(-1);
    check(round, 'prompt', 'the model got a request before any prompt');
    const arrivals = this.hear(request, round);
    const news = request.texts.join('\n');
    const wakes = !round.isWoken && this.tellsOfWork(round, news);
    round.isWoken ||= wakes;
    round.hasHeardStopHook ||= news.includes(STOP_REASON);
    if (wakes && !round.disruptedBy) round.replies = [...(round.plan.wake?.replies ?? [])];
    const newest = arrivals.at(-1);
    if (newest) round.replies = [...newest.shape.replies];

    const last = mainMessages(round).at(-1);
    const isRetry =
      last?.isFaulted && !last.isKept && request.results.every(({ toolUseId }) => !last.order.includes(toolUseId));
    const isExplained = newest || request.results[0] || isRetry || news.includes(STOP_REASON) || isClaudesOwn(news);
    check(isExplained || this.wasDisrupted(), 'prompt', `the model got what nobody sent: ${news.slice(0, 300)}`);
    if (isRetry && !newest && !isClaudesOwn(news) && !round.disruptedBy) last.isDiscarded = true;
    const shape = round.replies.shift() ?? SHORT_REPLY;
    // The retry gets the same message without its fault.
    if (shape.fault) round.replies.unshift({ ...shape, fault: undefined });
    if (shape.calls.some(({ kind }) => kind === 'plan')) writePlan(request);
    if (last?.isFaulted && !isRetry && !newest && !wakes) return this.say(SHORT_REPLY, round, request, false);
    return this.say(
      shape,
      round,
      request,
      false,
      arrivals.map(({ tag }) => tag),
    );
  }

  /** The call that began the round's background work, if Claude says that it has. */
  launchOf(round: Round) {
    const hasBegun = ({ results }: Call) => results.some(({ isError }) => !isError);
    return callsOf(round).findLast((call) => call.shape.kind === round.plan.wake?.by && hasBegun(call));
  }

  private async replyToAgent(request: ModelRequest, round: StagedRound) {
    const [stray] = inputsOf(request.blocks).join('\n').match(TAG) ?? [];
    // An agent's first request may quote what the user has said, as background.
    const isFirst = request.body.messages.every(({ role }) => role !== 'assistant');
    check(!stray || isFirst, 'prompt', `${stray} went to a subagent`);
    await round.agentStart.enter();
    const [shape] = round.plan.wake?.agent ?? [];
    const isNew = !round.messages.some(({ isAgents }) => isAgents);
    return shape && isNew ? this.say(shape, round, request, true) : agentReport(request);
  }

  /** Notes what the conversation has kept, and gives the prompts that are new in it. */
  private hear({ body }: ModelRequest, round: Round) {
    const blocks = (isModels: boolean) =>
      body.messages
        .filter(({ role }) => (role === 'assistant') === isModels)
        .flatMap(({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content));
    const inputs = inputsOf(blocks(false));
    const tags: string[] = inputs.join('\n').match(TAG) ?? [];
    const prompts = this.rounds.flatMap(({ prompts }) => prompts);
    checkConversation(prompts, tags);
    const arrivals = tags.flatMap((tag) => prompts.find((prompt) => prompt.tag === tag && !prompt.hasArrived) ?? []);
    for (const prompt of arrivals) checkArrival(prompt, inputs);
    for (const prompt of prompts) prompt.isKept = tags.includes(prompt.tag);
    for (const prompt of arrivals) prompt.hasArrived = true;

    const kept = new Set(blocks(true).map((block) => block.text ?? block.id));
    for (const message of this.rounds.filter(({ number }) => number === round.number).flatMap(mainMessages)) {
      const parts = [...message.passages.map(({ text }) => text), ...message.calls.map(({ id }) => id)];
      message.isKept = parts.length > 0 && parts.every((part) => kept.has(part));
    }
    return arrivals;
  }

  private tellsOfWork(round: Round, news: string) {
    const receipt = this.launchOf(round)?.results[0]?.text;
    const tasks = [...news.matchAll(WORD_FROM_A_TASK)];
    return tasks.some(([, id = '']) => receipt?.includes(id)) || news.includes(scheduledPrompt(round));
  }

  /** After a cancel or a kill, Claude and Tandem may tell the model things of their own. */
  private wasDisrupted() {
    return this.rounds.slice(-2).some(({ disruptedBy }) => disruptedBy);
  }

  private say(shape: MessageShape, round: StagedRound, request: ModelRequest, isAgents: boolean, order: string[] = []) {
    const facts = { isFaulted: !!shape.fault, isKept: false, isDiscarded: false };
    const message: Message = { round, isAgents, request, order, passages: [], calls: [], ...facts };
    const { folder, beforeCall } = this;
    const name = (letter: string) => this.name(round, letter);
    const reply = compose(shape, message, { folder, name, beforeCall, gate: round.gate });
    round.messages.push(message);
    for (const call of message.calls) this.calls.set(call.id, call);
    return this.isSubscription && !('type' in reply)
      ? withOptions(reply, { headers: usageHeaders({ fiveHour: 20 }) })
      : reply;
  }

  private name({ number }: Round, letter: string) {
    return `t${number}${letter}${++this.names}z`;
  }
}

function isClaudesOwn(news: string) {
  return news.search(WORD_FROM_A_TASK) >= 0 || news.includes('Time for tick_');
}
