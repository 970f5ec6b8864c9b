export interface Question {
  question: string;
  header: string;
  multiSelect: boolean;
  options: { label: string; description: string; preview?: string }[];
}

/** Free text alone is the answer; beside a pick it is a note. With neither, the question was skipped. */
export interface Answer {
  /** Labels, exactly as the question has them. */
  picked: string[];
  text?: string;
}

/** An answer that Claude gets without asking. */
export interface StoredAnswer extends Answer {
  question: string;
  /** The project's root folder. Without it the answer holds for every project. */
  project?: string;
}

/** The answer in the words that Claude gets, without its note. Empty for a skipped question. */
export function answerText({ picked, text }: Answer): string {
  return picked.length > 0 ? picked.join(', ') : (text?.trim() ?? '');
}

export function answerNote({ picked, text }: Answer): string {
  return picked.length > 0 ? (text?.trim() ?? '') : '';
}

/** For a person, who is to see no escapes. It takes one line, so that no part of it can pass for a line of ours. */
export function plainlyQuoted(text: string): string {
  return `"${text.replace(/\s+/g, ' ').trim()}"`;
}

/** `"Which database?" = "SQLite"` for each question that has an answer. By default it is exact, for the model. */
export function describeAnswers(
  questions: Pick<Question, 'question'>[],
  answers: Answer[],
  quote: (text: string) => string = JSON.stringify,
): string[] {
  return questions.flatMap(({ question }, index) => {
    const answer = answers[index];
    if (!answer || !answerText(answer)) return [];
    const note = answerNote(answer) && ` (note: ${answerNote(answer)})`;
    return [`${quote(question)} = ${quote(answerText(answer))}${note}`];
  });
}

export function isSameAnswer(a: Answer, b: Answer): boolean {
  return answerText(a) === answerText(b) && answerNote(a) === answerNote(b);
}
