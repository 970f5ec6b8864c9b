import { invalidInput, TandemError } from '../../lib/errors.ts';
import { printable, printableJson, quoted } from '../../lib/text.ts';
import { describeAnswers } from '../../model/questions.ts';
import { foldQuestion } from '../../model/replies/matching.ts';
import { forgetAnswer, projectOf, rememberAnswers } from '../../store/preferences.ts';
import { type Preference, readPreferences } from '../../store/preferences-file.ts';
import { inline } from '../cards/card-text.ts';
import { refuseInsideSession } from './permit.ts';

export interface PrefsFlags {
  json?: boolean;
  global?: boolean;
  text?: boolean;
  project?: string;
}

export function printPreferences({ json }: PrefsFlags): void {
  const stored = readPreferences();
  const groups = [...new Set(stored.map(({ project }) => project))].map((project) => {
    const answers = stored.filter((preference) => preference.project === project);
    return [`For ${scopeText(project)}:`, ...answers.map((answer) => `  ${answerLine(answer)}`)].join('\n');
  });
  const none = 'There are no stored answers. Store one with "tandem prefs set", or with --remember on an answer.';
  console.log(json ? printableJson(stored, 2) : groups.join('\n\n') || none);
}

export async function setPreference(question: string, words: string, flags: PrefsFlags): Promise<void> {
  refuseInsideSession('prefs set');
  if (!foldQuestion(question) || !words.trim())
    throw invalidInput("Give both a question and an answer. For example: tandem prefs set 'Which database?' SQLite");
  const cwd = process.cwd();
  const asked = { question: question.trim() };
  const answer = flags.text ? { picked: [], text: words } : { picked: [words.trim()] };
  await rememberAnswers({ cwd, scope: flags.global ? 'global' : 'project', questions: [asked], answers: [answer] });
  console.log(
    `Stored for ${scopeText(flags.global ? undefined : projectOf(cwd))}: ${answerLine({ ...asked, ...answer })}`,
  );
  if (!flags.text) console.log('It applies while that is among the options. For your own words, add --text.');
}

export async function removePreference(question: string, { global, project = '.' }: PrefsFlags): Promise<void> {
  const forgotten = await forgetAnswer(project, question, global ? 'global' : undefined);
  if (!forgotten)
    throw new TandemError(
      'not-found',
      `No answer to ${quoted(question)} is stored for ${scopeText(global ? undefined : projectOf(project))}. ` +
        '"tandem prefs ls" lists them all, and --project FOLDER reaches those of another project.',
    );
  console.log(`Forgot for ${scopeText(forgotten.project)}: ${answerLine(forgotten)}`);
}

function answerLine(preference: Preference): string {
  const line = describeAnswers([preference], [preference]).join('');
  return inline(preference.picked.length > 0 ? line : `${line} (free text)`);
}

function scopeText(project: string | undefined): string {
  return project === undefined ? 'every project' : printable(project);
}
