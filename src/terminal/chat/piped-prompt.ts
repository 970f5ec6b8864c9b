import { once } from 'node:events';
import { fstatSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { decodeText } from '../../lib/decode.ts';
import { invalidInput } from '../../lib/errors.ts';
import { platform } from '../../lib/platform.ts';
import { identify } from '../../lib/processes.ts';
import type { Prompt } from '../../model/prompt.ts';

/** A program may hand down a pipe that it never writes to. Claude Code waits as long for one. */
const PIPE_TIMEOUT_MS = 3000;
/** Node gives every child process a socket, and leaves it open. What it means to send has been written by now. */
const SOCKET_TIMEOUT_MS = 100;

/** The prompt from the command line or from stdin. With both, what was piped in is an attachment to the words. */
export async function readPipedPrompt(words: string | undefined): Promise<Prompt> {
  const prompt = promptOf(words, words === undefined ? await readStdin() : await readStdinIfMeant());
  if (prompt) return prompt;
  throw invalidInput('There is no prompt. Give one as an argument or on stdin.');
}

/** As `readPipedPrompt`, for a command that can do without a prompt. */
export async function readOptionalPrompt(words: string | undefined): Promise<Prompt | undefined> {
  return promptOf(words, await readStdinIfMeant());
}

/** A loop's own input looks like any other pipe, so whoever runs in one is told what was taken. */
export function sayStdinAttached(prompt: Prompt | undefined): void {
  const [attached] = prompt?.filter((part) => part.type === 'attachment') ?? [];
  if (!attached) return;
  const count = attached.content.trimEnd().split('\n').length;
  console.error(`Attached ${count} line${count > 1 ? 's' : ''} from stdin. In a "while read" loop, add "< /dev/null".`);
}

function promptOf(words: string | undefined, content: string): Prompt | undefined {
  if (words === undefined) return content.trim() ? [{ type: 'text', text: content }] : undefined;
  const attached: Prompt = content.trim() ? [{ type: 'attachment', uri: 'stdin', content, encoding: 'utf8' }] : [];
  return [{ type: 'text', text: words }, ...attached];
}

/** A shell's pipe is read to its end. What a program has left open gets a moment to bring something. */
async function readStdinIfMeant(): Promise<string> {
  const stdin = fstatSync(0);
  // The rest of a file that a `while read` loop has begun is that loop's.
  if (stdin.isFile()) return platform.isStdinPartlyRead() ? '' : readStdin();
  if (!stdin.isFIFO() && !stdin.isSocket()) return '';
  // A process that was kept from running gets one more look at its input.
  const late = sleep(stdin.isFIFO() ? PIPE_TIMEOUT_MS : SOCKET_TIMEOUT_MS, false, { ref: false }).then(nextTurn);
  if (await Promise.race([once(process.stdin, 'readable'), late])) return readStdin();
  if (stdin.isFIFO() && !isHeldByAncestor()) {
    console.error('Waiting for the end of stdin. "< /dev/null" skips this.');
    return readStdin();
  }
  if (stdin.isFIFO())
    console.error('Nothing came on stdin, so the prompt goes without it. "< /dev/null" skips this wait.');
  process.stdin.destroy();
  return '';
}

/** In a shell's pipeline a sibling writes. An ancestor that holds the pipe open may be waiting for this process. */
function isHeldByAncestor(): boolean {
  for (let pid = process.ppid; pid > 0; pid = identify(pid)?.parent ?? 0)
    if (platform.writesToOurStdin(pid)) return true;
  return false;
}

async function readStdin(): Promise<string> {
  const text = process.stdin.isTTY ? '' : decodeText(await buffer(process.stdin));
  // A diff may touch one file in another encoding, and is still worth sending.
  if (text.includes('\uFFFD'))
    console.error('Some of stdin is not UTF-8, and reaches Claude as "\uFFFD". Convert it with iconv.');
  // Claude Code would drop the separators of `find -print0`, and the names would run together.
  return text.replaceAll('\0', '\n');
}
