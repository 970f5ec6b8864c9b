import { invalidInput } from '../../lib/errors.ts';
import { isRecord } from '../../lib/fields.ts';
import { quoted } from '../../lib/text.ts';
import type { Answer, Question } from '../questions.ts';
import { bestMatches, fold, foldQuestion, labelsOf, matchPiece, type Piece, pickedBy, piecesOf } from './matching.ts';

/** One answer for each question, from JSON in any of the shapes that people and clients give it. */
export function readAnswers(questions: Question[], input: unknown): Answer[] {
  const { answers, annotations } = unwrap(questions, input);
  const given = byQuestion(questions, answers);
  const notes = byQuestion(questions, annotations ?? {});
  return questions.map((question) => withNote(readAnswer(question, given.get(question)), notes.get(question)));
}

/** A label, labels or free text. A number is never taken for a position: it may well be the answer itself. */
export function readAnswer(question: Question, value: unknown): Answer {
  const items = Array.isArray(value) ? value : [value];
  const pieces = items.flatMap((item) => readItem(question, item, items.length === 1));
  const asked = quoted(question.question);
  if (pieces.length === 0) throw invalidInput(`There is no answer to ${asked}.`);
  if (pieces.length > 1 && !question.multiSelect) throw invalidInput(`${asked} takes one answer, not a list.`);
  const vague = pieces.find(({ labels }) => labels.length > 1);
  if (vague) throw invalidInput(`${quoted(vague.typed)} could be any of ${quoted(...vague.labels)}. Spell it exactly.`);
  const picked = pickedBy(pieces);
  // Words beside a label can turn its meaning ("all but Auth, Logs"), so they reach Claude together, as free text.
  const text = pieces.map(({ typed, labels }) => labels[0] ?? typed.trim()).join(', ');
  return picked ? { picked } : { picked: [], text: text.replaceAll('\r\n', '\n').normalize() };
}

function readItem(question: Question, item: unknown, mayBeList: boolean): Piece[] {
  if (item === undefined || item === null) return [];
  if (typeof item === 'object') throw invalidInput(`The answer to ${quoted(question.question)} must be text.`);
  const typed = String(item);
  const labels = labelsOf(question);
  // JSON has read 3.10 as 3.1.
  if (typeof item === 'number') return [{ typed, labels: labels.filter((label) => fold(label) && +label === item) }];
  if (!/[^\s,]/.test(fold(typed)) && !labels.includes(typed)) return [];
  return mayBeList ? piecesOf(question, typed) : [matchPiece(typed, labels)];
}

function withNote(answer: Answer, annotation: unknown): Answer {
  const note = isRecord(annotation) ? annotation.notes : annotation;
  if (typeof note !== 'string' || !note.trim()) return answer;
  return { ...answer, text: answer.text ? `${answer.text}\n${note.trim()}` : note.trim() };
}

/** Takes off what Claude's own tool input has around the answers. A question's header may be any of those words. */
function unwrap(questions: Question[], input: unknown): { answers: unknown; annotations?: unknown } {
  if (Array.isArray(input)) return { answers: input };
  if (!isRecord(input)) throw invalidInput('The input must be a JSON object.');
  const wrapper = new Map<string, unknown>();
  const loose = Object.entries(input).filter(([key, value]) => {
    const nested = isRecord(value) || (Array.isArray(value) && value.some(isRecord));
    const wraps = /^(ANSWERS|QUESTIONS|ANNOTATIONS|METADATA)$/.test(fold(key)) && !wrapper.has(fold(key));
    if (!wraps || (!nested && questionsNamed(questions, key).length > 0)) return true;
    wrapper.set(fold(key), value);
    return false;
  });
  checkEcho(questions, wrapper.get('QUESTIONS'));
  if (wrapper.has('ANSWERS') && loose[0]) throw invalidInput(`${quoted(loose[0][0])} must be inside "answers".`);
  return { answers: wrapper.get('ANSWERS') ?? Object.fromEntries(loose), annotations: wrapper.get('ANNOTATIONS') };
}

/** Input saved for an earlier card must not answer this one by its numbers or headers. */
function checkEcho(questions: Question[], echoed: unknown): void {
  if (!Array.isArray(echoed)) return;
  for (const [index, item] of echoed.entries()) {
    const text = isRecord(item) ? item.question : item;
    if (typeof text === 'string' && foldQuestion(text) !== foldQuestion(questions[index]?.question ?? ''))
      throw invalidInput(`The input was written for another card: ${quoted(text)} is not question ${index + 1} here.`);
  }
}

function byQuestion(questions: Question[], values: unknown): Map<Question, unknown> {
  if (!isRecord(values)) {
    const inOrder = questions.length > 1 && Array.isArray(values) ? values : [values];
    if (inOrder.length !== questions.length)
      throw invalidInput(`The card has ${questions.length} questions, and each needs an answer.`);
    return new Map(questions.map((question, index) => [question, inOrder[index]]));
  }
  const found = new Map<Question, unknown>();
  for (const [key, value] of Object.entries(values)) {
    const [question, ...others] = questionsNamed(questions, key);
    if (!question) throw invalidInput(`The card has no question ${quoted(key)}. It asks ${textsOf(questions)}.`);
    if (others.length > 0)
      throw invalidInput(`${quoted(key)} is ambiguous: it could be ${textsOf([question, ...others])}.`);
    if (found.has(question) && JSON.stringify(found.get(question)) !== JSON.stringify(value))
      throw invalidInput(`${quoted(question.question)} is answered twice.`);
    found.set(question, value);
  }
  return found;
}

/** By its text, or else by its header or its number from 1. */
function questionsNamed(questions: Question[], key: string): Question[] {
  const byText = bestMatches(key, questions, ({ question }) => [question], foldQuestion);
  const byHeader = bestMatches(key, questions, ({ header }) => [header], foldQuestion);
  const spelledOut = byText.some(({ question }) => fold(question) === fold(key));
  if (spelledOut) return byText;
  const byNumber = questions.filter((_, index) => String(index + 1) === fold(key));
  return [...new Set([...byText, ...byHeader, ...byNumber])];
}

function textsOf(questions: Question[]): string {
  return quoted(...questions.map(({ question }) => question));
}
