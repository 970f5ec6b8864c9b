import { asCount, asFieldsList, asText, asTexts } from '../../lib/fields.ts';
import type { ToolCall } from '../../model/tools.ts';

const CONTEXT_LINES = 3;

export type Change = Pick<ToolCall, 'details' | 'locations'>;

interface Hunk {
  oldText: string;
  newText: string;
  /** Of the first changed line. */
  line: number;
  start: { old: number; new: number };
}

/** What an Edit or a Write does to a file that holds `original`, or `undefined` if the edit does not apply to it. */
export function changeTo(original: string, { input, locations }: ToolCall): Change | undefined {
  const path = locations[0]?.path;
  if (!path) return undefined;
  if (typeof input.content === 'string' && input.new_string === undefined) {
    const newText = asText(input.content);
    const line = firstDifferentLine(original, newText);
    return changeOf(path, [{ oldText: original, newText, line, start: { old: 1, new: 1 } }]);
  }
  const [from, to] = [asText(input.old_string), asText(input.new_string)];
  // Claude Code matches against the file with its line ends made LF.
  const text = original.includes(from) ? original : original.replaceAll('\r\n', '\n');
  const places = occurrences(text, from).slice(0, input.replace_all === true ? undefined : 1);
  return changeOf(path, replacementHunks(text, places, from, to));
}

/** The change that a result's `structuredPatch` records. Its tabs have become spaces, so it is the second choice. */
export function changeInPatch(patch: unknown, { locations }: ToolCall): Change | undefined {
  const hunks = asFieldsList(patch).map((hunk): Hunk => {
    const lines = asTexts(hunk.lines).filter((line) => !line.startsWith('\\'));
    const without = (mark: string): string =>
      lines.flatMap((line) => (line.startsWith(mark) ? [] : `${line.slice(1)}\n`)).join('');
    const [oldText, newText] = [without('+'), without('-')];
    const start = { old: asCount(hunk.oldStart) || 1, new: asCount(hunk.newStart) || 1 };
    return { oldText, newText, start, line: start.new + firstDifferentLine(oldText, newText) - 1 };
  });
  return locations[0] && changeOf(locations[0].path, hunks);
}

function changeOf(path: string, hunks: Hunk[]): Change | undefined {
  if (hunks.length === 0) return undefined;
  return {
    details: hunks.map(({ oldText, newText, start }) => ({ type: 'diff', path, oldText, newText, start })),
    locations: hunks.map(({ line }) => ({ path, line })),
  };
}

function occurrences(text: string, part: string): number[] {
  const places: number[] = [];
  for (let at = part ? text.indexOf(part) : -1; at >= 0; at = text.indexOf(part, at + part.length)) places.push(at);
  return places;
}

/** Each replacement with the whole lines around it. Those whose surroundings touch share a hunk. */
function replacementHunks(text: string, places: number[], from: string, to: string): Hunk[] {
  const ranges: { start: number; end: number; places: number[] }[] = [];
  for (const place of places) {
    const [start, end] = [contextStart(text, place), contextEnd(text, place + from.length - 1)];
    const last = ranges.at(-1);
    if (last && start <= last.end) {
      last.end = end;
      last.places.push(place);
    } else ranges.push({ start, end, places: [place] });
  }
  const breaksIn = (part: string): number => occurrences(part, '\n').length;
  let [line, counted, grown] = [1, 0, 0];
  return ranges.map(({ start, end, places: inside }) => {
    const first = inside[0] ?? start;
    line += breaksIn(text.slice(counted, first));
    counted = first;
    const kept = inside.map((place, index) => text.slice(place + from.length, inside[index + 1] ?? end));
    const lead = text.slice(start, first);
    const firstLines = { old: line - breaksIn(lead), new: line - breaksIn(lead) + grown };
    grown += inside.length * (breaksIn(to) - breaksIn(from));
    return { oldText: text.slice(start, end), newText: [lead, ...kept].join(to), line, start: firstLines };
  });
}

function contextStart(text: string, place: number): number {
  let at = place;
  for (let lines = 0; lines <= CONTEXT_LINES && at >= 0; lines++) at = at === 0 ? -1 : text.lastIndexOf('\n', at - 1);
  return at + 1;
}

function contextEnd(text: string, place: number): number {
  let at = place;
  for (let lines = 0; lines <= CONTEXT_LINES; lines++) at = text.indexOf('\n', at) + 1 || text.length;
  return at;
}

function firstDifferentLine(before: string, after: string): number {
  let line = 1;
  for (let at = 0; at < before.length && before[at] === after[at]; at++) if (before[at] === '\n') line++;
  return line;
}
