import { CUT_MARK, MAX_IMAGE_CHARACTERS } from '../../tools/content.ts';

/** Room for the longest prompt that Tandem takes, however it is escaped. */
const MAX_STRING_BYTES = 3 * 1024 * 1024;
const KEPT_BYTES = 1024 * 1024;
const LEFT_OUT = JSON.stringify(CUT_MARK).slice(1, -1);
const IMAGE_KEY = '"data":"';
const REPLY_TYPE = '"type":"assistant"';
const QUOTE = 0x22;
const BACKSLASH = 0x5c;

/**
 * A line of JSON with its oversized strings cut short. Nobody is shown that much, and decoding a line and parsing it
 * would each take twice its size in memory.
 */
export function abridged(line: Buffer): Buffer {
  if (line.length <= MAX_STRING_BYTES) return line;
  const parts: Buffer[] = [];
  let kept = 0;
  for (let open = line.indexOf(QUOTE); open >= 0; ) {
    const start = open + 1;
    const close = closingQuote(line, start);
    if (close < 0) break;
    const isImage =
      close - start > MAX_STRING_BYTES && line.toString('latin1', start - IMAGE_KEY.length, start) === IMAGE_KEY;
    if (close - start > (isImage ? MAX_IMAGE_CHARACTERS : MAX_STRING_BYTES)) {
      // Part of an image is no image.
      parts.push(
        line.subarray(kept, isImage ? start : safeCut(line, start + KEPT_BYTES)),
        Buffer.from(isImage ? '' : LEFT_OUT),
      );
      kept = close;
    }
    open = line.indexOf(QUOTE, close + 1);
  }
  return parts.length > 0 ? Buffer.concat([...parts, line.subarray(kept)]) : line;
}

/** For a live turn, where a reply's record must match what was streamed of it, and supply the rest. */
export function abridgedUnlessReply(line: Buffer): Buffer {
  return line.length > MAX_STRING_BYTES && line.includes(REPLY_TYPE) ? line : abridged(line);
}

function closingQuote(line: Buffer, from: number): number {
  let at = line.indexOf(QUOTE, from);
  while (at >= 0 && isEscaped(line, at)) at = line.indexOf(QUOTE, at + 1);
  return at;
}

function isEscaped(line: Buffer, at: number): boolean {
  let backslashes = 0;
  while (line[at - backslashes - 1] === BACKSLASH) backslashes++;
  return backslashes % 2 === 1;
}

/** The nearest place before `at` that is inside neither a character nor an escape, the longest being `\u1234`. */
function safeCut(line: Buffer, at: number): number {
  const backslash = line.lastIndexOf(BACKSLASH, at - 1);
  if (at - backslash < 6) return isEscaped(line, backslash) ? backslash - 1 : backslash;
  let cut = at;
  while (((line[cut] ?? 0) & 0xc0) === 0x80 && at - cut < 3) cut--;
  return cut;
}
