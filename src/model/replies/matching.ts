import type { Question } from '../questions.ts';

/** Text without the differences that people do not see or mean: case, spacing, Unicode form and curly quotes. */
export function fold(text: string): string {
  return text
    .replace(/[\u00AD\u200B\u200E\u200F\u2060\uFEFF]/g, '')
    .normalize('NFKD')
    .toLowerCase()
    .toUpperCase()
    .normalize('NFKC')
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/\s+/g, ' ')
    .replace(/ ?, ?/g, ',')
    .trim();
}

/** A question as people retype it, often without its question mark. */
export function foldQuestion(text: string): string {
  return fold(text).replace(/ ?\?$/, '');
}

/** Claude marks its favourite option, and may favour another the next time. A phone ends what is typed with a stop. */
function foldLabel(text: string): string {
  return fold(text)
    .replace(/(?<=[^ .])\.$/, '')
    .replace(/ \(RECOMMENDED\)$/, '');
}

/** The items that `typed` names, by the strictest reading that finds any. More than one means that it is ambiguous. */
export function bestMatches<T>(typed: string, items: T[], namesOf: (item: T) => string[], loosest = foldLabel): T[] {
  for (const read of [
    (text: string): string => text,
    (text: string): string => text.trim().normalize(),
    fold,
    loosest,
  ]) {
    const wanted = read(typed);
    const found = wanted ? items.filter((item) => namesOf(item).some((name) => read(name) === wanted)) : [];
    if (found.length > 0) return found;
  }
  return [];
}

/** A piece of a typed answer, with the labels that it names. None means free text. */
export interface Piece {
  typed: string;
  labels: string[];
}

export function labelsOf({ options }: Question): string[] {
  return [...new Set(options.map(({ label }) => label))];
}

export function matchPiece(typed: string, labels: string[]): Piece {
  return { typed, labels: bestMatches(typed, labels, (label) => [label]) };
}

/** Cuts a comma list into labels, which may hold commas themselves, so that as little as possible is left over. */
export function splitList(list: string, labels: string[]): Piece[] {
  const parts = list.split(/(?<=[,，])/);
  const longest = Math.max(1, ...labels.map((label) => label.split(/[,，]/).length));
  const joined = (from: number, to: number): string =>
    parts
      .slice(from, to)
      .join('')
      .replace(/[,，]$/, '');

  // From the end backwards: the best way to read the parts from each one on.
  const best: { leftOver: number; end: number; piece?: Piece }[] = [];
  for (let from = parts.length - 1; from >= 0; from--) {
    const leftOverFrom = (index: number): number => best[index]?.leftOver ?? 0;
    let choice: (typeof best)[0] = { leftOver: leftOverFrom(from + 1) + 1, end: from + 1 };
    for (let end = from + 1; end <= Math.min(parts.length, from + longest); end++) {
      const piece = matchPiece(joined(from, end), labels);
      if (piece.labels.length > 0 && leftOverFrom(end) <= choice.leftOver)
        choice = { leftOver: leftOverFrom(end), end, piece };
    }
    best[from] = choice;
  }

  const pieces: Piece[] = [];
  let textFrom = 0;
  for (let from = 0; from < parts.length; from = best[from]?.end ?? parts.length) {
    const { piece, end = 0 } = best[from] ?? {};
    if (!piece) continue;
    pieces.push({ typed: joined(textFrom, from), labels: [] }, piece);
    textFrom = end;
  }
  pieces.push({ typed: joined(textFrom, parts.length), labels: [] });
  return pieces.filter(({ typed }) => /[^\s,，]/.test(typed));
}

/** What one typed answer is made of: one label or free text, or for a multi-select a list of them. */
export function piecesOf(question: Question, typed: string): Piece[] {
  const labels = labelsOf(question);
  const whole = matchPiece(typed, labels);
  if (whole.labels.length > 0 || !question.multiSelect) return [whole];
  const pieces = splitList(typed, labels);
  return pieces.some((piece) => piece.labels.length > 0) ? pieces : [whole];
}

/** The labels, if each piece names exactly one. */
export function pickedBy(pieces: Piece[]): string[] | undefined {
  return pieces.every(({ labels }) => labels.length === 1)
    ? [...new Set(pieces.flatMap(({ labels }) => labels))]
    : undefined;
}
