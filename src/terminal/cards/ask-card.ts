import { hasCode, invalidInput, messageOf } from '../../lib/errors.ts';
import type { Card, CardOption, FormCard, Reply } from '../../model/cards.ts';
import type { Answer, Question } from '../../model/questions.ts';
import { type FormField, formFields } from '../../model/replies/form-fields.ts';
import { bestMatches } from '../../model/replies/matching.ts';
import { readAnswer } from '../../model/replies/read-answers.ts';
import { readField } from '../../model/replies/read-form.ts';
import { explanationText, fieldText, inline, lines, questionText, subjectText } from './card-text.ts';

export interface Asker {
  /** Shows the prompt and resolves with the line typed. Rejects once `signal` aborts, or the input ends. */
  ask(prompt: string, signal: AbortSignal): Promise<string>;
  /** Prints text that is safe to print, and a newline after it. */
  print(text: string): void;
  /** Aborts when the card is withdrawn. */
  signal: AbortSignal;
}

/**
 * Shows a card, without its explanation, and asks until it has a reply. A bare Enter never approves or answers.
 * Rejects when `ask` does.
 */
export async function askCard(card: Card, asker: Asker): Promise<Reply> {
  // A subagent's text is not in the conversation.
  const subject = lines(card.askedBy ? explanationText(card) : '', subjectText(card));
  if (subject) asker.print(subject);
  if (card.kind === 'question') return askQuestions(card.questions, asker);
  if (card.kind === 'form') return askForm(card, asker);

  const option = await choose(card.options, asker);
  if (option.effect !== 'refuse') return { type: 'option', optionId: option.id };
  if (card.kind === 'dialog') return { type: 'refuse' };
  const prompt = card.kind === 'plan' ? 'What should change?' : 'What should Claude do instead?';
  const message = (await asker.ask(`${prompt} (Enter to say nothing) `, asker.signal)).trim();
  return message ? { type: 'refuse', message } : { type: 'refuse' };
}

async function askQuestions(questions: Question[], asker: Asker): Promise<Reply> {
  const answers: Answer[] = [];
  for (const question of questions) {
    asker.print(questionText(question, numbered));
    const how = question.multiSelect ? 'Numbers such as 1,2' : 'A number';
    answers.push(await insist(asker, `${how}, your own words, or /skip: `, (line) => readTyped(question, line)));
  }
  return answers.some(({ picked, text }) => picked.length > 0 || text)
    ? { type: 'answers', answers }
    : { type: 'refuse' };
}

function readTyped(question: Question, line: string): Answer {
  if (line.toLowerCase() === '/skip') return { picked: [] };
  const literal = /^"([^"]+)"$/.exec(line)?.[1];
  const labels = question.options.map(({ label }) => label);
  const numberedLabels = literal === undefined && byNumbers(line, labels);
  return readAnswer(question, numberedLabels || (literal ?? line));
}

async function askForm(card: FormCard, asker: Asker): Promise<Reply> {
  const refusal = card.options.filter(({ effect }) => effect === 'refuse');
  const fields = formFields(card.schema);
  const content = new Map<string, unknown>();
  if (fields.length > 0 && (await choose([step('Fill in the form'), ...refusal], asker)).effect === 'refuse')
    return { type: 'refuse' };
  for (const field of fields) {
    const value = await askField(field, asker);
    if (value !== undefined) content.set(field.name, value);
  }
  // Enter leaves a field at its default, so a row of them must not be enough to send the form.
  if ((await choose([step('Send'), ...refusal], asker)).effect === 'refuse') return { type: 'refuse' };
  return { type: 'form', content: Object.fromEntries(content) };
}

async function askField(field: FormField, asker: Asker): Promise<unknown> {
  asker.print(lines(fieldText(field), listText(field.choices.map(({ title }) => title))));
  const values = field.choices.map(({ value }) => value);
  const read = (line: string): unknown => {
    if (!line) return field.default;
    const picked = values.length > 0 ? byNumbers(line, values) : undefined;
    const typed = values.length > 0 ? line.replace(/^"(.+)"$/, '$1') : line;
    return readField(field, (field.type === 'array' || picked?.length !== 1 ? picked : picked[0]) ?? typed);
  };
  return insist(asker, '> ', read, !field.required || field.default !== undefined);
}

function choose(options: CardOption[], asker: Asker): Promise<CardOption> {
  asker.print(listText(options.map(({ label }) => label)));
  const range = options.length > 1 ? `1 to ${options.length}` : '1';
  return insist(asker, `Choose ${range}: `, (line) => {
    const [option, other] = /^\d+$/.test(line)
      ? [options[Number(line) - 1]]
      : bestMatches(line, options, ({ label }) => [label]);
    if (option && !other) return option;
    throw invalidInput(`Type the number of an option, ${range}.`);
  });
}

/** The items that a line of numbers picks, or `undefined` if it is no such line. `#2` is always the second. */
function byNumbers(line: string, items: string[]): string[] | undefined {
  const words = line.split(/[\s,]+/).filter(Boolean);
  if (words.length === 0 || !words.every((word) => /^#?\d+$/.test(word))) return undefined;
  return words.map((word) => {
    const item = items[Number(word.replace('#', '')) - 1];
    const named = items.includes(word);
    if (named && item !== undefined && item !== word)
      throw invalidInput(`Type #${word} for the option ${item}, or "${word}" in quotes for ${word} itself.`);
    if (named) return word;
    if (item !== undefined) return item;
    throw invalidInput(`There is no option ${word}. To give that as your answer, put it in quotes.`);
  });
}

/** Asks until `read` takes the line. */
async function insist<T>(asker: Asker, prompt: string, read: (line: string) => T, mayBeEmpty = false): Promise<T> {
  for (;;) {
    asker.signal.throwIfAborted();
    const line = (await asker.ask(prompt, asker.signal)).trim();
    try {
      if (line || mayBeEmpty) return read(line);
    } catch (error) {
      if (!hasCode(error, 'invalid-input')) throw error;
      asker.print(inline(messageOf(error)));
    }
  }
}

function step(label: string): CardOption {
  return { id: label, label, effect: 'choose' };
}

function listText(labels: string[]): string {
  return lines(...labels.map((label, index) => `  ${numbered(index)} ${inline(label)}`));
}

function numbered(index: number): string {
  return `${index + 1}.`;
}
