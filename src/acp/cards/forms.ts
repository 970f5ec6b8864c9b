import type { ElicitationPropertySchema, ElicitationSchema } from '@agentclientprotocol/sdk/unstable';
import * as z from 'zod/mini';
import { asFields, type Fields, isRecord } from '../../lib/fields.ts';
import { codeBlock } from '../../lib/text.ts';
import type { Card, FormCard, QuestionCard, Reply } from '../../model/cards.ts';
import { type Answer, answerText, type Question } from '../../model/questions.ts';
import { type FormField, formFields } from '../../model/replies/form-fields.ts';
import type { Abilities } from '../client.ts';
import { type Asking, cautions, requestWhileOpen } from './asking.ts';

interface Form {
  message: string;
  request:
    | { mode: 'form'; requestedSchema: ElicitationSchema; toolCallId?: string }
    | { mode: 'url'; url: string; elicitationId: string };
  /** Gives `undefined` for content that is not what the form asked for. */
  read(content: Record<string, unknown>): Reply | undefined;
}

/** Shows a card as a form, if it is one that can be. Gives `undefined` where the client gave no answer. */
export async function askWithForm(asking: Asking): Promise<Reply | undefined> {
  const { card, client, sessionId } = asking;
  const form = formFor(card, client.can);
  if (!form) return undefined;
  const message = [...cautions(card), form.message].join('\n\n');
  const response = await requestWhileOpen(
    asking,
    (withdrawal) => client.rpc.request('elicitation/create', { ...form.request, sessionId, message }, withdrawal),
    ({ action }) => (action === 'cancel' ? 'dismissal' : 'answer'),
  );
  switch (response?.action) {
    case 'accept': {
      const content = response.content ?? {};
      return isRecord(content) ? form.read(content) : undefined;
    }
    case 'decline':
      return { type: 'refuse' };
    case 'cancel':
      return { type: 'in-chat' };
    default:
      return undefined;
  }
}

function formFor(card: Card, can: Abilities): Form | undefined {
  if (card.kind === 'form' && card.url !== undefined) return can.links ? serverLink(card, card.url) : undefined;
  if (!can.forms) return undefined;
  if (card.kind === 'form') return serverForm(card);
  return card.kind === 'question' ? questionForm(card) : undefined;
}

/** The client opens the address, so anything but a web page is left to buttons, which only show it. */
function serverLink({ id, server, message }: FormCard, url: string): Form | undefined {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return undefined;
  return {
    message: `${server} asks: ${message.slice(0, message.lastIndexOf(url)).trimEnd()}`,
    request: { mode: 'url', url, elicitationId: id },
    read: () => ({ type: 'form', content: {} }),
  };
}

function serverForm({ server, message, schema }: FormCard): Form {
  const given = asFields(schema.properties);
  const properties = formFields(schema).map((field) => [field.name, withTitles(asFields(given[field.name]), field)]);
  return {
    message: `${server} asks: ${message}`,
    request: {
      mode: 'form',
      requestedSchema: { ...schema, type: 'object', properties: Object.fromEntries(properties) },
    },
    // Some clients send a field that was left empty.
    read: (content) => ({
      type: 'form',
      content: Object.fromEntries(Object.entries(content).filter(([, value]) => value !== null && value !== '')),
    }),
  };
}

/** MCP's older way to name choices, `enumNames`, is unknown to ACP. */
function withTitles(property: Fields, { type, choices }: FormField): Fields {
  if (choices.length === 0 || !(property.enumNames ?? asFields(property.items).enumNames)) return property;
  const { enum: _values, enumNames: _names, ...rest } = property;
  const titled = choices.map(({ value, title }) => ({ const: value, title }));
  return type === 'array' ? { ...rest, items: { anyOf: titled } } : { ...rest, oneOf: titled };
}

/** The fields are named as the official adapter names them, since some clients draw those specially. */
function questionForm({ questions, call }: QuestionCard): Form {
  const only = questions.length === 1 ? questions[0] : undefined;
  const fields = questions.flatMap((question, index): [string, ElicitationPropertySchema][] => [
    [`question_${index}`, choiceField(question, only ? undefined : question.question)],
    [
      `question_${index}_custom`,
      { type: 'string', title: 'Other', description: 'Your own answer, or a note on your pick' },
    ],
  ]);
  return {
    message: only?.question ?? `Claude has ${questions.length} questions.`,
    request: {
      mode: 'form',
      requestedSchema: { type: 'object', properties: Object.fromEntries(fields) },
      toolCallId: call.id,
    },
    read: (content) => readAnswers(questions, content),
  };
}

function choiceField({ header, options, multiSelect }: Question, description?: string): ElicitationPropertySchema {
  const choices = options.map(({ label, description, preview }) => ({
    const: label,
    title: label,
    description: preview ? `${description}\n\n${codeBlock(preview)}` : description,
  }));
  return multiSelect
    ? { type: 'array', title: header, description, items: { anyOf: choices } }
    : { type: 'string', title: header, description, oneOf: choices };
}

const Filled = z.object({
  choice: z.nullish(z.union([z.string(), z.array(z.string())])),
  custom: z.nullish(z.string()),
});

function readAnswers(questions: Question[], content: Record<string, unknown>): Reply | undefined {
  const answers: Answer[] = [];
  for (const [index, { options, multiSelect }] of questions.entries()) {
    const filled = Filled.safeParse({
      choice: content[`question_${index}`],
      custom: content[`question_${index}_custom`],
    });
    if (!filled.success) return undefined;
    const values = [filled.data.choice ?? []].flat();
    const picked = options.map(({ label }) => label).filter((label) => values.includes(label));
    if (picked.length > 1 && !multiSelect) return undefined;
    // A client may let the user type into the choice itself, and those are the user's words too.
    const words = [...values.filter((value) => !picked.includes(value)), filled.data.custom ?? ''];
    answers.push({ picked, text: words.filter((text) => text.trim()).join(', ') || undefined });
  }
  // A client that accepts everything sends the form back empty.
  return answers.some(answerText) ? { type: 'answers', answers } : { type: 'in-chat' };
}
