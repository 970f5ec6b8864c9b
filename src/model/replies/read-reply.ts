import { invalidInput } from '../../lib/errors.ts';
import { isRecord } from '../../lib/fields.ts';
import { quoted } from '../../lib/text.ts';
import type { Card, CardOption, PermissionCard, QuestionCard, Reply } from '../cards.ts';
import { formFields } from './form-fields.ts';
import { bestMatches, labelsOf, matchPiece } from './matching.ts';
import { readAnswers } from './read-answers.ts';
import { readForm } from './read-form.ts';

/** What came with an approval, as the user gave it. */
export interface Approval {
  /** Parsed JSON. */
  input?: unknown;
  /** The id or label of one of the card's options. */
  option?: string;
}

export interface Reading {
  reply: Reply;
  /** Sentences on how the input was taken, where the user may have meant something else. */
  remarks: string[];
}

/** Whether a bare approval says too little for this card. */
export function needsAnswer(card: Card): boolean {
  if (card.kind === 'form') return formFields(card.schema).length > 0;
  return card.kind === 'question' || card.kind === 'dialog';
}

/** The reply that an approval makes for a card. Fails with `invalid-input` rather than guess. */
export function readReply(card: Card, { input, option }: Approval): Reading {
  if (input === undefined) {
    if (option !== undefined) return readOption(card, option);
    if (card.kind === 'dialog')
      throw invalidInput(`This dialog needs an answer, and none was given. It has ${listOptions(card)}.`);
    if (needsAnswer(card)) throw invalidInput(`This ${card.kind} needs an answer, and none was given.`);
    if (card.kind !== 'form') return plainly({ type: 'option', optionId: approvalOf(card).id });
    return plainly({ type: 'form', content: {} });
  }
  if (card.kind === 'permission')
    return readEdit(card, option === undefined ? approvalOf(card) : optionNamed(card, option), input);
  if (option !== undefined) throw invalidInput(`A ${card.kind} takes either input or an option, not both.`);
  if (card.kind === 'plan' || card.kind === 'dialog') return readOption(card, optionIn(card, input));
  if (card.kind === 'form') return plainly({ type: 'form', content: readForm(formFields(card.schema), input) });
  return readQuestions(card, input);
}

function readQuestions({ questions }: QuestionCard, input: unknown): Reading {
  const answers = readAnswers(questions, input);
  const remarks = questions.flatMap(({ question }, index) => {
    const { picked = [], text = '' } = answers[index] ?? {};
    if (picked.length > 0) return [];
    return [`${quoted(text)} is not among the options of ${quoted(question)}, so Claude gets it as free text.`];
  });
  return { reply: { type: 'answers', answers }, remarks };
}

function readOption(card: Card, typed: string): Reading {
  const [only, second] = card.kind === 'question' ? card.questions : [];
  const picked = only && !second ? matchPiece(typed, labelsOf(only)).labels : [];
  if (picked.length === 1) return plainly({ type: 'answers', answers: [{ picked }] });
  if (!only || optionsNamed(card, typed).length > 0)
    return plainly({ type: 'option', optionId: optionNamed(card, typed).id });
  if (second) throw invalidInput('This card has several questions, so its answers go in --input.');
  throw invalidInput(`${quoted(typed)} names no option of this question. It has ${quoted(...labelsOf(only))}.`);
}

/** For a client that can pass on nothing but JSON: `{"option": "…"}`, or the one answer of a question's input. */
function optionIn(card: Card, input: unknown): string {
  const [[key = '', value] = [], other] = isRecord(input) ? Object.entries(input) : [['option', input] as const];
  const [named, second] = /^answers$/i.test(key) && typeof value === 'object' ? Object.values(value ?? {}) : [value];
  const isAlone = !other && second === undefined && /^(option(_?id)?|answers?|choice)$/i.test(key);
  if (isAlone && typeof named === 'string') return named;
  throw invalidInput(
    `A ${card.kind} takes an option, not input of its own. Give {"option": "…"} with one of ${listOptions(card)}.`,
  );
}

/** The values are a command or a file's content, so they go on exactly as they are. */
function readEdit({ call }: PermissionCard, option: CardOption, input: unknown): Reading {
  if (option.effect === 'refuse') throw invalidInput(`The option ${quoted(option.id)} refuses, and takes no input.`);
  if (!isRecord(input)) throw invalidInput(`The input for ${call.name} must be a JSON object.`);
  const known = Object.keys(call.input);
  const entries = Object.entries(input).map(([key, value]) => {
    const [name = key, other] = bestMatches(key, known, (field) => [field]);
    return [other ? key : name, value] as const;
  });
  const edited = Object.fromEntries(entries);
  if (Object.keys(edited).length < entries.length) throw invalidInput('The input has one field twice.');
  const dropped = known.filter((field) => !Object.hasOwn(edited, field));
  if (known.length > 0 && dropped.length === known.length)
    throw invalidInput(`That is no input for this ${call.name} call, which has ${quoted(...known)}.`);
  const added = Object.keys(edited).filter((field) => !known.includes(field));
  // Most likely a misspelling, and Claude would run the call without the field that was meant.
  if (added.length > 0 && dropped.length > 0)
    throw invalidInput(`The input has ${quoted(...added)} in place of ${quoted(...dropped)}. Give every field.`);
  for (const field of known) {
    const [was, is] = [jsonType(call.input[field]), jsonType(edited[field])];
    if (was && is && was !== is) throw invalidInput(`The field ${quoted(field)} must be ${was}, not ${is}.`);
  }
  return {
    reply: { type: 'option', optionId: option.id, input: edited },
    remarks: dropped.length > 0 ? [`The input replaces the whole call, which now has no ${quoted(...dropped)}.`] : [],
  };
}

function jsonType(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value !== 'object') return `a ${typeof value}`;
  return Array.isArray(value) ? 'a list' : 'an object';
}

function approvalOf(card: Card): CardOption {
  const approval = card.options.find(({ effect }) => effect === 'allow');
  if (!approval) throw invalidInput(`This ${card.kind} has no plain approval. Pick one of its options.`);
  return approval;
}

function optionsNamed({ options }: Card, typed: string): CardOption[] {
  const byId = bestMatches(typed, options, ({ id }) => [id]);
  return byId.length > 0 ? byId : bestMatches(typed, options, ({ label }) => [label]);
}

function optionNamed(card: Card, typed: string): CardOption {
  const [option, other] = optionsNamed(card, typed);
  if (option && !other) return option;
  throw invalidInput(
    `${quoted(typed)} names ${option ? 'several options' : 'no option'} of this card. It has ${listOptions(card)}.`,
  );
}

/** A dialog's ids are only numbers. */
function listOptions({ kind, options }: Card): string {
  return options.map(({ id, label }) => (kind === 'dialog' ? `${quoted(id)} (${label})` : quoted(id))).join(', ');
}

function plainly(reply: Reply): Reading {
  return { reply, remarks: [] };
}
