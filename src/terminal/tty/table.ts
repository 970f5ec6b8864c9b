const GAP = '  ';
/** A column is not cut below this, as it would then say nothing. */
const NARROWEST = 9;
/** Text whose every character takes one cell. */
const SIMPLE = /^[ -~\u00a1-\u00ac\u00ae-\u02ff…]*$/;

export interface Column {
  heading: string;
  /** Which end gives way where the terminal is too narrow. Without it the column is kept whole. */
  cut?: 'start' | 'end';
}

type Measure = (text: string) => number;

/** Aligns cells that are safe to print, a row a line, within `width` as far as the columns can be cut. */
export async function table(columns: Column[], rows: string[][], width = Number.POSITIVE_INFINITY): Promise<string[]> {
  const all = [columns.map(({ heading }) => heading), ...rows];
  const measure = await measureFor(all.flat());
  const widths = columns.map((_, at) => all.reduce((most, row) => Math.max(most, measure(row[at] ?? '')), 0));
  for (let excess = widths.reduce((sum, each) => sum + GAP.length + each) - width; excess > 0; excess--) {
    const cuttable = widths.map((each, at) => (columns[at]?.cut ? each : 0));
    const widest = Math.max(...cuttable);
    if (widest <= NARROWEST) break;
    widths[cuttable.indexOf(widest)] = widest - 1;
  }
  const cellsOf = (row: string[]): string[] =>
    widths.map((room, at) => {
      const cell = fitted(row[at] ?? '', room, measure, columns[at]?.cut);
      return cell + ' '.repeat(room - measure(cell));
    });
  return all.map((row) => cellsOf(row).join(GAP).trimEnd());
}

/** Unicode's tables take longer to load than all the rest of `tandem ls`. */
async function measureFor(cells: string[]): Promise<Measure> {
  if (cells.every((cell) => SIMPLE.test(cell))) return (text) => text.length;
  return (await import('string-width')).default;
}

function fitted(text: string, room: number, measure: Measure, cut: Column['cut']): string {
  const characters = [...text];
  let cell = text;
  while (measure(cell) > room) {
    characters.splice(cut === 'start' ? 0 : -1, 1);
    cell = cut === 'start' ? `…${characters.join('')}` : `${characters.join('')}…`;
  }
  return cell;
}
