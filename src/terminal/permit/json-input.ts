import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { buffer } from 'node:stream/consumers';
import { decodeText } from '../../lib/decode.ts';
import { hasCode, invalidInput, messageOf } from '../../lib/errors.ts';
import { oneLine } from '../../lib/text.ts';

/** The JSON of an `--input` flag: the flag's own text, `@FILE`, or `-` for stdin. */
export async function readJsonInput(flag: string): Promise<unknown> {
  if (flag === '-') return parseJson(decoded(await buffer(process.stdin)));
  return parseJson(flag.startsWith('@') ? decoded(await fileBytes(flag.slice(1))) : flag);
}

/** Stricter than `JSON.parse` in one way: that one keeps the last of two equal keys, which would be a guess. */
export function parseJson(text: string): unknown {
  if (!text.trim()) throw invalidInput('The input is empty.');
  let value: unknown;
  try {
    value = JSON.parse(text.trim());
  } catch (error) {
    const hint = /[“”]/.test(text) ? ' It has curly quotes, and JSON takes only straight ones.' : '';
    throw invalidInput(`The input is not valid JSON: ${oneLine(messageOf(error), 200)}.${hint}`);
  }
  const repeated = repeatedKey(text);
  if (repeated) throw invalidInput(`The input has the key ${repeated} twice.`);
  return value;
}

/** The first key that one object of this valid JSON has twice. */
function repeatedKey(json: string): string | undefined {
  const objects: Set<string>[] = [];
  for (const [token, literal = '', colon] of json.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g)) {
    if (token === '{') objects.push(new Set());
    if (token === '}') objects.pop();
    if (!colon) continue;
    const key: string = JSON.parse(literal);
    if (objects.at(-1)?.has(key)) return literal;
    objects.at(-1)?.add(key);
  }
  return undefined;
}

async function fileBytes(path: string): Promise<Uint8Array> {
  try {
    // A shell does not expand the tilde of `@~/file`.
    return await readFile(path.replace(/^~(?=\/)/, () => homedir()));
  } catch (error) {
    throw invalidInput(
      `Cannot read ${path}: ${hasCode(error, 'ENOENT') ? 'there is no such file' : messageOf(error)}.`,
    );
  }
}

function decoded(bytes: Uint8Array): string {
  const text = decodeText(bytes);
  if (!/[\0\uFFFD]/.test(text)) return text;
  throw invalidInput('The input is neither UTF-8 nor UTF-16 with a byte order mark. Save it as UTF-8.');
}
