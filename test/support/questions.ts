import { toolUse } from '../../src/testing/index.ts';

/** One question for `ask`. Its header is its last word, and each option is described as "About <label>". */
export function question(text: string, labels: string[], { multiSelect = false } = {}) {
  const header = text.match(/(\w{1,12})\w*\W*$/)?.[1] ?? 'Question';
  const options = labels.map((label) => ({ label, description: `About ${label}` }));
  return { question: text, header, multiSelect, options };
}

export const WHICH_DATABASE = question('Which database?', ['Postgres', 'SQLite', 'DuckDB']);

/** The model's call to AskUserQuestion. */
export function ask(...questions: ReturnType<typeof question>[]) {
  return toolUse('AskUserQuestion', { questions });
}
