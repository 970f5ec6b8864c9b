import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { printable } from '../../lib/text.ts';
import type { Card, PermissionCard } from '../../model/cards.ts';
import type { Question } from '../../model/questions.ts';
import { expectation, type FormField, formFields } from '../../model/replies/form-fields.ts';
import type { ToolCall, ToolContent } from '../../model/tools.ts';

/** Diffing takes the square of the number of changed lines. Past this many, a diff replaces the whole text. */
const MAX_CHANGED_LINES = 2000;

// Everything here returns text that is safe to print, with no newline at its end. What the model or a tool wrote is
// kept on one line or behind a margin, so that it cannot pass for a line of ours.

/** A whole card, for a reader who does not see the conversation. Its options are left to the caller. */
export function cardText(card: Card): string {
  const prompts = [
    ...(card.kind === 'question' ? card.questions.map((question) => questionText(question, () => '-')) : []),
    ...(card.kind === 'form' ? formFields(card.schema).map((field) => `- ${fieldText(field)}`) : []),
  ];
  return lines(explanationText(card), subjectText(card), ...prompts);
}

/** The end of what Claude wrote before the card. */
export function explanationText({ explanation }: Card): string {
  return explanation.trim() && withMargin('> ', explanation.trim());
}

/** What the card is about: the whole command, diff, plan or dialog. A question speaks for itself. */
export function subjectText(card: Card): string {
  return lines(
    card.warning && `Warning: ${inline(card.warning)}`,
    card.askedBy && `Asked by the subagent ${inline(card.askedBy)}`,
    card.kind !== 'question' &&
      (card.kind === 'permission' && card.call.shell ? 'Run this command?' : inline(card.title)),
    card.kind === 'permission' ? callText(card.call) : withMargin('│ ', bodyOf(card)),
  );
}

/** A question and its options, each behind the mark that `markOf` gives its index. */
export function questionText(question: Question, markOf: (index: number) => string): string {
  const header = question.header && `[${question.header}] `;
  return lines(
    inline(`${header}${question.question}${question.multiSelect ? ' (pick any)' : ''}`),
    ...question.options.flatMap(({ label, description, preview = '' }, index) => [
      `  ${markOf(index)} ${inline(description ? `${label}: ${description}` : label)}`,
      withMargin('     │ ', preview),
    ]),
  );
}

export function fieldText(field: FormField): string {
  const name = field.title === field.name ? field.name : `${field.title} [${field.name}]`;
  const presence = field.required ? 'required' : 'optional';
  const facts = [
    expectation(field),
    field.default === undefined ? presence : `default ${JSON.stringify(field.default)}`,
  ];
  return inline(`${name} (${facts.join('; ')})${field.description && `: ${field.description}`}`);
}

/** Untrusted text on one line, uncut. */
export function inline(text: string): string {
  return printable(text.replace(/\s+/g, ' ').trim());
}

function withMargin(margin: string, text: string): string {
  const rows = text ? printable(text).replace(/\n$/, '').split('\n') : [];
  return rows.map((row) => (row ? margin + row : margin.trimEnd())).join('\n');
}

/** The lines that are there, as one text. */
export function lines(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n');
}

function bodyOf(card: Exclude<Card, PermissionCard>): string {
  switch (card.kind) {
    case 'plan':
      return card.plan;
    case 'form':
      return card.message;
    case 'dialog':
      return card.text;
    case 'question':
      return '';
  }
}

/** What Claude says about a call has the margin of its explanation, so as not to read as a line of the command. */
function callText({ shell, details, input }: ToolCall): string {
  if (details.length === 0) return withMargin('│ ', shell?.command ?? JSON.stringify(input, null, 2));
  return lines(...details.map((part) => withMargin(part.type === 'markdown' ? '> ' : '│ ', contentText(part))));
}

function contentText(content: ToolContent): string {
  if (content.type === 'image') return `[${content.mimeType}]`;
  if (content.type !== 'diff') return content.text;
  const { path, oldText, newText } = content;
  const from = oldText === null ? '/dev/null' : path;
  const options = { context: 3, maxEditLength: MAX_CHANGED_LINES, headerOptions: FILE_HEADERS_ONLY };
  const patch = createTwoFilesPatch(from, path, oldText ?? '', newText, undefined, undefined, options);
  return (
    patch?.replace(/\n$/, '') ??
    lines(`--- ${from}`, `+++ ${path}`, withMargin('-', oldText ?? ''), withMargin('+', newText))
  );
}
