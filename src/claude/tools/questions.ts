import { asCount, asFields, isRecord } from '../../lib/fields.ts';
import type { CardOutcome } from '../../model/outcomes.ts';
import { type Answer, answerNote, answerText, describeAnswers, type Question } from '../../model/questions.ts';

/**
 * Begins the reason of a denial that only redirects a call, such as a question answered from stored preferences.
 * Claude Code records every denial as an error, and this is how a transcript tells the two apart.
 */
const NOT_A_FAILURE_MARK = '[Tandem]';

/**
 * The questions of a call, or `undefined` if any is not of the shape that we know. Read by hand, as `tandem hook`
 * runs before each question and loading a schema library would be most of its time.
 */
export function parseQuestions(input: unknown): Question[] | undefined {
  const questions = parseEach(isRecord(input) ? input.questions : undefined, parseQuestion);
  return questions?.length ? questions : undefined;
}

function parseQuestion({ question, header, multiSelect, options }: Record<string, unknown>): Question | undefined {
  const parsed = parseEach(options, parseOption);
  if (typeof question !== 'string' || !question.trim() || !parsed) return undefined;
  return {
    question,
    header: typeof header === 'string' ? header : '',
    multiSelect: multiSelect === true,
    options: parsed,
  };
}

function parseOption({ label, description, preview }: Record<string, unknown>): Question['options'][0] | undefined {
  if (typeof label !== 'string') return undefined;
  return {
    label,
    description: typeof description === 'string' ? description : '',
    ...(typeof preview === 'string' && { preview }),
  };
}

function parseEach<T>(list: unknown, parse: (item: Record<string, unknown>) => T | undefined): T[] | undefined {
  if (!Array.isArray(list)) return undefined;
  const items = list.map((item) => (isRecord(item) ? parse(item) : undefined));
  return items.every((item) => item !== undefined) ? items : undefined;
}

/** Whether Claude Code gave up on a question under the user's `askUserQuestionTimeout`. From the tool's account. */
export function timeoutIn(account: unknown): CardOutcome | undefined {
  const { afkTimeoutMs, answers } = asFields(account);
  const waitedMs = asCount(afkTimeoutMs);
  const hadPicks = Object.keys(asFields(answers)).length > 0;
  return waitedMs === undefined ? undefined : { type: 'timed-out', seconds: Math.round(waitedMs / 1000), hadPicks };
}

/** The `updatedInput` that answers a call. It replaces the input, so the questions go back with it. */
export function answeredInput(
  input: Record<string, unknown>,
  questions: Question[],
  answers: Answer[],
): Record<string, unknown> {
  const byQuestion = (read: (answer: Answer) => unknown): Record<string, unknown> =>
    Object.fromEntries(
      questions.flatMap(({ question }, index) => {
        const value = read(answers[index] ?? { picked: [] });
        return value ? [[question, value]] : [];
      }),
    );
  // The model can fill in both fields itself, and what it wrote there is not the user's.
  const { answers: _answers, annotations: _annotations, ...asked } = input;
  const annotations = byQuestion((answer) => answerNote(answer) && { notes: answerNote(answer) });
  return { ...asked, answers: byQuestion(answerText), ...(Object.keys(annotations).length > 0 && { annotations }) };
}

/** Claude Code lists only the questions that have an answer. Empty where all of them do. */
export function skippedNote(questions: Question[], answers: Answer[]): string {
  return section('The user skipped these questions. Do not assume an answer:', unanswered(questions, answers)).join(
    '\n',
  );
}

/** The answers in the user's voice, for a call that can no longer take them. */
export function answersMessage(questions: Question[], answers: Answer[]): string {
  const given = describeAnswers(questions, answers);
  if (given.length === 0) return 'I am skipping your questions.';
  const skipped = section('I am skipping these, so do not assume an answer:', unanswered(questions, answers));
  return ['My answers to your questions:', ...given, ...skipped].join('\n');
}

function unanswered(questions: Question[], answers: Answer[]): string[] {
  return questions.flatMap(({ question }, index) =>
    answerText(answers[index] ?? { picked: [] }) ? [] : JSON.stringify(question),
  );
}

export interface AskInText {
  questions: Question[];
  /** What the user has answered so far, in the order of `questions`. */
  answers?: Answer[];
  /** The user saw the options and wants none of them. */
  noneFit?: boolean;
}

/** Has Claude ask again as an ordinary message. */
export function askInTextReason({ questions, answers = [], noneFit = false }: AskInText): string {
  const given = describeAnswers(questions, answers);
  return [
    noneFit
      ? `${NOT_A_FAILURE_MARK} None of the options fit, so the question will be asked in plain text.`
      : `${NOT_A_FAILURE_MARK} The question will be asked in plain text and answered with an ordinary message.`,
    ...section('The user has already given these answers. Keep them, and do not ask for them again:', given),
    ...section(
      'The user has neither answered nor refused the following. Do not pick an answer for them:',
      unanswered(questions, answers),
    ),
    'Ask in plain text in your reply, with numbered options, and say that the user may answer in their own words. ' +
      'Then end your turn and wait for their message. Do not call this tool again for it.',
  ].join('\n');
}

/** Gives Claude the stored answers in place of the user's. */
export function storedAnswersReason(questions: Question[], answers: Answer[]): string {
  return [
    `${NOT_A_FAILURE_MARK} Answered from the user's stored preferences, without asking.`,
    ...bullets(describeAnswers(questions, answers)),
    'This is not an error or a refusal. Go on with these answers, and do not ask again.',
  ].join('\n');
}

/** Tells Claude of stored answers to some of the questions, which are all still asked. */
export function partlyStoredContext(questions: Question[], answers: Answer[]): string {
  return [
    'The user has stored preferences for some of these questions. What they answer now takes precedence.',
    ...bullets(describeAnswers(questions, answers)),
  ].join('\n');
}

function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? [heading, ...bullets(lines)] : [];
}

function bullets(lines: string[]): string[] {
  return lines.map((line) => `- ${line}`);
}

/** The line for a person in a redirected call's result, or `undefined` if the call was not redirected. */
export function redirectSummary(result: string): string | undefined {
  // Claude Code may put the hook's name first. Further in, the mark is some command's own output.
  const reason = result.replace(/^(Error: )?(PreToolUse:\S+ hook [\w ]+: )?/, '');
  if (!reason.startsWith(NOT_A_FAILURE_MARK)) return undefined;
  const [summary = '', ...rest] = reason.slice(NOT_A_FAILURE_MARK.length).trim().split('\n');
  return [summary, ...rest.filter((line) => /^- ".*" = "/.test(line))].join('\n');
}
