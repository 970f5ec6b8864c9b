import { invalidInput, messageOf } from '../lib/errors.ts';
import { realFolder } from '../lib/files.ts';
import { projectCheckout } from '../lib/git/repository.ts';
import type { PreferenceScope } from '../model/cards.ts';
import { type Answer, answerText, isSameAnswer, plainlyQuoted, type Question } from '../model/questions.ts';
import { foldQuestion, pickedBy, piecesOf } from '../model/replies/matching.ts';
import { type Preference, readPreferences, updatePreferences } from './preferences-file.ts';

export interface StoredAnswers {
  /** One for each question, `undefined` where none applies. */
  answers: (Answer | undefined)[];
  /** What is stored for each question, whether or not it applies. */
  sources?: (Preference | undefined)[];
  /** Why the preferences could not be read, in a sentence for a person. */
  problem?: string;
}

export interface AnswersToRemember {
  cwd: string;
  scope: PreferenceScope;
  questions: Pick<Question, 'question'>[];
  answers: Answer[];
}

/** Stores each answer in place of an earlier one of the same scope. A skipped question stores nothing. */
export function rememberAnswers({ cwd, scope, questions, answers }: AnswersToRemember): Promise<void> {
  const projects = scope === 'project' ? projectsOf(cwd) : [undefined];
  const project = projects.at(-1);
  const fresh = questions.flatMap(({ question }, index): Preference[] => {
    const answer = answers[index];
    if (!answer || !answerText(answer)) return [];
    return [{ question, project, picked: answer.picked, text: answer.text?.trim() || undefined }];
  });
  return updatePreferences((stored) => [
    ...stored.filter((old) => !fresh.some(({ question }) => projects.some((each) => isFor(old, question, each)))),
    ...fresh,
  ]);
}

/** Removes the answer that holds here: the project's, or else the global one. Returns it, if there was one. */
export async function forgetAnswer(
  cwd: string,
  question: string,
  scope?: PreferenceScope,
): Promise<Preference | undefined> {
  let forgotten: Preference | undefined;
  await updatePreferences((stored) => {
    forgotten = preferenceFor(stored, question, scope === 'global' ? [] : projectsOf(cwd));
    return stored.filter((preference) => preference !== forgotten);
  });
  return forgotten;
}

/** Removes this very answer, and throws rather than remove one that has taken its place. */
export function forgetExactly(answer: Preference): Promise<void> {
  return updatePreferences((stored) => {
    const held = stored.find((each) => isFor(each, answer.question, answer.project));
    if (held && !isSameAnswer(held, answer)) throw replacedSince(held);
    return stored.filter((each) => each !== held);
  });
}

/** Stores a forgotten answer again, and throws rather than replace a newer one. */
export function restoreAnswer(answer: Preference): Promise<void> {
  return updatePreferences((stored) => {
    const held = stored.find((each) => isFor(each, answer.question, answer.project));
    if (held && !isSameAnswer(held, answer)) throw replacedSince(held);
    return held ? stored : [...stored, answer];
  });
}

function replacedSince(held: Preference): Error {
  return invalidInput(`A newer answer, ${plainlyQuoted(answerText(held))}, is stored now, and stays.`);
}

/** The stored answers that apply to these questions in this folder. Never throws. */
export function storedAnswers(cwd: string, questions: Question[]): StoredAnswers {
  try {
    const stored = readPreferences();
    const projects = projectsOf(cwd);
    const sources = questions.map(({ question }) => preferenceFor(stored, question, projects));
    return { answers: questions.map((asked, index) => applied(sources[index], asked)), sources };
  } catch (error) {
    return { answers: questions.map(() => undefined), problem: messageOf(error) };
  }
}

/** The root of the Git repository that holds a folder, also through a worktree, or else the folder itself. */
export function projectOf(cwd: string): string {
  return projectsOf(cwd)[1];
}

/** The work tree, then its repository. An earlier release stored a worktree's answers under the worktree. */
function projectsOf(cwd: string): [string, string] {
  const checkout = projectCheckout(cwd);
  return checkout ? [checkout.root, checkout.repository] : [realFolder(cwd), realFolder(cwd)];
}

/** The project's own answer hides the global one, also where it no longer applies. */
function preferenceFor(stored: Preference[], question: string, projects: string[]): Preference | undefined {
  return [...projects, undefined].flatMap((project) => stored.filter((each) => isFor(each, question, project)))[0];
}

function isFor(preference: Preference, question: string, project: string | undefined): boolean {
  return preference.project === project && foldQuestion(preference.question) === foldQuestion(question);
}

/** Free text always applies; labels only while all of them can still be picked. */
function applied(preference: Preference | undefined, question: Question): Answer | undefined {
  if (!preference || !answerText(preference)) return undefined;
  const picked = pickedBy(preference.picked.flatMap((label) => piecesOf(question, label)));
  if (!picked || (picked.length > 1 && !question.multiSelect)) return undefined;
  return { picked, text: preference.text };
}
