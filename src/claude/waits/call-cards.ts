import { basename } from 'node:path';
import { asText } from '../../lib/fields.ts';
import type { CardOption, PermissionCard, PlanCard, QuestionCard, Reply } from '../../model/cards.ts';
import { isMode, type Mode } from '../../model/session.ts';
import type { ToolCall } from '../../model/tools.ts';
import { approvePlan, type PermissionDecision } from '../hooks/replies.ts';
import { answeredInput, answersMessage, askInTextReason, parseQuestions } from '../tools/questions.ts';
import { describeSuggestion, type PermissionUpdate } from '../tools/suggestions.ts';
import { askedFor } from '../tools/tools.ts';

// The pure half of a held call: from the request to its card, and from the reply to Claude's decision.

export type CallCard = QuestionCard | PermissionCard | PlanCard;

export interface CallRequest {
  /** With the input that will run. */
  call: ToolCall;
  suggestions: PermissionUpdate[];
  /** The modes that an approved plan may not lead to. */
  closedModes: Mode[];
}

export type CardContext = Pick<CallCard, 'explanation' | 'askedBy' | 'warning'>;

/** A dialog cuts a long command, but not this soon. */
const SUBJECT_LENGTH = 200;

const PLAN_APPROVALS: [Mode, string][] = [
  ['default', 'Yes, and approve each edit'],
  ['acceptEdits', 'Yes, and accept edits'],
  ['auto', 'Yes, in Auto mode'],
  ['bypassPermissions', 'Yes, and bypass permissions'],
];

export function cardFor({ call, suggestions, closedModes }: CallRequest, context: CardContext): CallCard {
  const questions = askedFor(call) === 'question' ? parseQuestions(call.input) : undefined;
  if (questions) {
    const options: CardOption[] = [{ id: 'reject', label: 'Decline to answer', effect: 'refuse' }];
    return { ...context, kind: 'question', id: `${call.id}-questions`, title: call.title, call, questions, options };
  }
  if (askedFor(call) === 'plan') {
    const options: CardOption[] = PLAN_APPROVALS.filter(([mode]) => !closedModes.includes(mode)).map(([id, label]) => ({
      id,
      label,
      effect: id === 'default' ? 'allow' : 'allow-more',
    }));
    options.push({ id: 'plan', label: 'No, keep planning', effect: 'refuse' });
    const plan = asText(call.input.plan) || 'Claude wrote no plan.';
    return { ...context, kind: 'plan', id: call.id, title: 'Go ahead with this plan?', call, plan, options };
  }
  const always = suggestions.flatMap((suggestion, index): CardOption[] => {
    const label = describeSuggestion(suggestion);
    return label ? [{ id: alwaysId(index), label, effect: 'allow-more' }] : [];
  });
  const options: CardOption[] = [
    { id: 'allow', label: 'Allow once', effect: 'allow' },
    ...always,
    { id: 'reject', label: 'Reject', effect: 'refuse' },
  ];
  return { ...context, kind: 'permission', id: call.id, title: call.title, call, options };
}

export function decisionFor(card: CallCard, reply: Reply, suggestions: PermissionUpdate[]): PermissionDecision {
  const { input } = card.call;
  if (card.kind === 'question' && reply.type === 'answers') {
    return { behavior: 'allow', updatedInput: answeredInput(input, card.questions, reply.answers) };
  }
  if (card.kind === 'question' && reply.type === 'in-chat') {
    return { behavior: 'deny', message: askInTextReason({ questions: card.questions, ...reply }) };
  }
  if (card.kind === 'plan' && reply.type === 'option' && isMode(reply.optionId)) {
    return approvePlan(input, reply.optionId);
  }
  if (card.kind === 'permission' && reply.type === 'option') {
    const updatedPermissions = suggestions.filter((_, index) => alwaysId(index) === reply.optionId);
    return { behavior: 'allow', updatedInput: reply.input, updatedPermissions };
  }
  const { message, interrupt } = reply.type === 'refuse' ? reply : { message: undefined, interrupt: false };
  const endsTurn = interrupt || (card.kind === 'plan' && !message);
  return { behavior: 'deny', message: refusalText(card, message), ...(endsTurn && { interrupt: true }) };
}

/** What a decision would have told Claude, for a call that can no longer take it. */
export function asMessage(card: CallCard, reply: Reply, decision: PermissionDecision): string {
  if (decision.behavior === 'deny') return decision.message;
  return answersMessage(card.kind === 'question' ? card.questions : [], reply.type === 'answers' ? reply.answers : []);
}

/** What Claude's own dialog for this call is sure to show of it, less its white space. */
export function subjectOf({ name, input }: Pick<ToolCall, 'name' | 'input'>): string {
  const path = asText(input.file_path ?? input.notebook_path);
  const words = asText(input.command ?? input.url ?? input.pattern ?? input.query) || basename(path);
  return (words || name.replace(/^mcp__.+?__/, '')).replace(/\s/g, '').slice(0, SUBJECT_LENGTH);
}

function alwaysId(index: number): string {
  return `always-${index + 1}`;
}

function refusalText({ kind }: CallCard, message: string | undefined): string {
  const refusal = {
    question: message ? 'The user did not pick an answer.' : 'The user declined to answer. Do not assume an answer.',
    plan: 'The user has not approved the plan. Stay in plan mode.',
    // With words of the user's, only those say what to do next.
    permission: `The user refused this call, and it did not run.${message ? '' : ' Do not try it in another way.'}`,
  }[kind];
  return message ? `${refusal} They said:\n${message}` : refusal;
}
