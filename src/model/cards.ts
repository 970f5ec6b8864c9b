import type { Answer, Question } from './questions.ts';
import type { ToolCall } from './tools.ts';

export interface CardOption {
  id: string;
  label: string;
  /**
   * `allow` is the one most cautious approval of a permission or plan, and comes first. `allow-more` grants something
   * beyond this call. `choose` is a line of a dialog, which is never to be picked unasked. `refuse` comes last, on
   * every card, and is the same as the `refuse` reply.
   */
  effect: 'allow' | 'allow-more' | 'choose' | 'refuse';
}

interface CardBase {
  id: string;
  title: string;
  options: CardOption[];
  /** The end of what Claude wrote just before, for a viewer that shows the card without the conversation. */
  explanation: string;
  /** The subagent that asks, if it is not the main conversation. */
  askedBy?: string;
  /** Something to know before answering, such as that text may be missing. Every viewer shows it. */
  warning?: string;
}

/** Its id is `<tool_use_id>-questions`. */
export interface QuestionCard extends CardBase {
  kind: 'question';
  call: ToolCall;
  questions: Question[];
  /** Where stored answers cover some of the questions: one for each, with nothing in it for the others. */
  stored?: Answer[];
}

/** Its id is the call's. `call` is what will run, after any hook has rewritten it. */
export interface PermissionCard extends CardBase {
  kind: 'permission';
  call: ToolCall;
}

/** Its id is the call's. A refusal without a message ends the turn; with one, Claude revises the plan. */
export interface PlanCard extends CardBase {
  kind: 'plan';
  call: ToolCall;
  plan: string;
}

/** An MCP server's elicitation. */
export interface FormCard extends CardBase {
  kind: 'form';
  server: string;
  message: string;
  /** The server's JSON schema: an object of flat properties. */
  schema: Record<string, unknown>;
  /** Set where the server sends the user to a page instead. The schema is then empty, and `message` ends with this. */
  url?: string;
}

/** Something on Claude's screen that no hook announces. */
export interface DialogCard extends CardBase {
  kind: 'dialog';
  /** The screen's own words, to be shown verbatim. */
  text: string;
  /** The dialog asks whether to trust a folder. */
  isTrust?: boolean;
}

export type Card = QuestionCard | PermissionCard | PlanCard | FormCard | DialogCard;

export type PreferenceScope = 'project' | 'global';

export type Reply =
  /** For a question: one answer for each of its questions, in order. */
  | { type: 'answers'; answers: Answer[]; remember?: PreferenceScope }
  /**
   * No answer, and no refusal either: what a client that approves everything sends. A question is asked again in plain
   * text, keeping `answers`; a form is cancelled; a dialog stops the turn with a message that says how to answer it.
   */
  | { type: 'in-chat'; answers?: Answer[]; noneFit?: boolean }
  /** One of the card's options. On a permission, `input` replaces the tool's input. */
  | { type: 'option'; optionId: string; input?: Record<string, unknown> }
  | { type: 'form'; content: Record<string, unknown> }
  | { type: 'refuse'; message?: string; interrupt?: boolean };

/** What a card asks, for a list or a notification. */
export function cardSummary(card: Card): string {
  return card.kind === 'question' ? card.questions.map(({ question }) => question).join(' ') : card.title;
}
