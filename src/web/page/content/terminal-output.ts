// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what is being read
const CONTROLS = /\x1b\[([\d;?]*)([@-~])|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|[\r\n\b]/g;
/** Wider than any terminal. A jump beyond it would only fill memory with spaces. */
const MAX_COLUMN = 1000;

/** What a terminal would show in the end of output that redraws itself, as a progress bar does. Colours are dropped. */
export function asOnTerminal(output: string): string {
  const lines = [''];
  let [row, column, read] = [0, 0, 0];
  const write = (text: string): void => {
    const line = lines[row] ?? '';
    if (text) lines[row] = line.slice(0, column).padEnd(column) + text + line.slice(column + text.length);
    column += text.length;
  };
  for (const { 0: control, 1: argument, 2: action, index } of output.matchAll(CONTROLS)) {
    write(output.slice(read, index));
    read = index + control.length;
    const count = Number(argument) || 0;
    if (control === '\n') lines[++row] ??= '';
    if (control === '\n' || control === '\r') column = 0;
    else if (control === '\b' || action === 'D') column = Math.max(0, column - (count || 1));
    else if (action === 'G') column = Math.min(MAX_COLUMN, (count || 1) - 1);
    else if (action === 'A') row = Math.max(0, row - (count || 1));
    else if (action === 'B') row = Math.min(lines.length - 1, row + (count || 1));
    else if (action === 'K') lines[row] = erased(lines[row] ?? '', column, count);
    else if (action === 'J' && count === 0) lines.splice(row, lines.length, erased(lines[row] ?? '', column, 0));
  }
  write(output.slice(read));
  return lines.join('\n');
}

/** `part` is 0 from the cursor on, 1 up to it, and 2 for the whole line. */
function erased(line: string, column: number, part: number): string {
  if (part === 0) return line.slice(0, column);
  return part === 1 ? ' '.repeat(column + 1) + line.slice(column + 1) : '';
}
