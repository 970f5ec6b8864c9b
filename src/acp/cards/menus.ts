import type { PermissionOptionKind, ToolCall, ToolCallContent } from '@agentclientprotocol/sdk/unstable';
import { codeBlock } from '../../lib/text.ts';
import type { Card, CardOption, DialogCard, FormCard, PermissionCard, PlanCard, Reply } from '../../model/cards.ts';
import { formFields } from '../../model/replies/form-fields.ts';
import { plainText, textContent } from '../updates/content.ts';
import { type Asking, cautions } from './asking.ts';
import { type Button, betweenHarmless, choose, type ShowMenu } from './buttons.ts';
import { FRESH_START, FRESH_START_MODE } from './fresh-start.ts';
import { askQuestionsWithButtons } from './question-buttons.ts';

const BUTTON_KINDS: Record<CardOption['effect'], PermissionOptionKind> = {
  allow: 'allow_once',
  'allow-more': 'allow_always',
  choose: 'allow_once',
  refuse: 'reject_once',
};

const YES_AND_NO = [
  { title: 'Yes', value: true },
  { title: 'No', value: false },
];

/** Any card as buttons, which every client has. Gives `undefined` where this one gave no answer. */
export function askWithButtons(show: ShowMenu, asking: Asking): Promise<Reply | undefined> {
  const { card } = asking;
  switch (card.kind) {
    case 'question':
      return askQuestionsWithButtons(show, { ...asking, card });
    case 'permission':
      return choose(show, asking, approvalCall(asking, card), card.options.map(optionButton));
    case 'plan':
      return choose(show, asking, approvalCall(asking, card), planButtons(asking, card));
    case 'dialog':
      return choose(show, asking, standInCall(card, codeBlock(card.text)), dialogButtons(card));
    case 'form':
      return choose(show, asking, standInCall(card, formText(card)), formButtons(card));
  }
}

function optionButton({ id, label, effect }: CardOption): Button<Reply> {
  const means: Reply = effect === 'refuse' ? { type: 'refuse' } : { type: 'option', optionId: id };
  return { optionId: id, name: label, kind: BUTTON_KINDS[effect], means };
}

function refusalButtons({ options }: Card): Button<Reply>[] {
  return options.filter(({ effect }) => effect === 'refuse').map(optionButton);
}

function planButtons({ turn }: Asking, { options, askedBy }: PlanCard): Button<Reply>[] {
  const offersFreshStart = !askedBy && turn.isLast();
  // A client with one key for each kind of button takes the first or the last of them, so this one stands between.
  return options.flatMap((option) =>
    offersFreshStart && option.id === FRESH_START_MODE ? [optionButton(option), FRESH_START] : optionButton(option),
  );
}

function approvalCall({ calls }: Asking, card: PermissionCard | PlanCard): ToolCall {
  const call = calls.describeForCard(card.call);
  const details = card.kind === 'plan' ? [textContent(card.plan)] : (call.content ?? []);
  // CodeCompanion shows a diff only if it comes first, and agent-shell a card only if it has text.
  const diffs = details.filter(({ type }) => type === 'diff');
  const texts = [...cautionContent(card), ...details.filter(({ type }) => type !== 'diff')];
  return { ...call, content: [...diffs, ...(texts.length > 0 ? texts : [textContent('Claude asks for permission.')])] };
}

/** ACP has no card without a call, so a card that has none gets one of ours. */
function standInCall(card: DialogCard | FormCard, text: string): ToolCall {
  const content = [...cautionContent(card), textContent(text)];
  return { toolCallId: card.id, title: card.title, status: 'pending', content };
}

function cautionContent(card: Card): ToolCallContent[] {
  return cautions(card).map((line) => textContent(plainText(line)));
}

function dialogButtons(card: DialogCard): Button<Reply>[] {
  const lines = card.options.filter(({ effect }) => effect !== 'refuse').map(optionButton);
  // Where Claude's own line refuses, that is the refusal.
  const exit = lines.find(({ name }) => name === 'No, exit');
  const choices = lines.filter((line) => line !== exit).map((line): Button<Reply> => ({ ...line, kind: 'allow_once' }));
  const refusals = exit ? [{ ...exit, kind: 'reject_once' as const }] : refusalButtons(card);
  return [...betweenHarmless(choices, 'Stop and decide later'), ...refusals];
}

function formText({ server, message, schema }: FormCard): string {
  const fields = formFields(schema).map(({ title, description }) => `- ${title}${description && `: ${description}`}`);
  return plainText([`${server} asks: ${message}`, ...fields].join('\n'));
}

/** Buttons can fill a form of one choice at the most. Any other is left to `tandem permit` or another viewer. */
function formButtons(card: FormCard): Button<Reply | undefined>[] {
  const choices = formChoices(card).map(
    ({ name, content }, index): Button<Reply | undefined> => ({
      optionId: `option-${index + 1}`,
      name,
      kind: 'allow_once',
      means: { type: 'form', content },
    }),
  );
  if (choices.length === 0)
    choices.push({ optionId: 'elsewhere', name: 'Fill it in from a terminal', kind: 'allow_once', means: undefined });
  return [...betweenHarmless(choices, 'Close the form unanswered'), ...refusalButtons(card)];
}

function formChoices({ schema, url }: FormCard): { name: string; content: Record<string, unknown> }[] {
  const [field, ...others] = formFields(schema);
  if (!field) return [{ name: url ? 'Continue: I will open the link' : 'Accept', content: {} }];
  if (others.length > 0 || field.type === 'array') return [];
  const choices = field.type === 'boolean' ? YES_AND_NO : field.choices;
  return choices.map(({ title, value }) => ({ name: title, content: { [field.name]: value } }));
}
