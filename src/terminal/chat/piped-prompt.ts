import { once } from 'node:events';
import { fstatSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { invalidInput } from '../../lib/errors.ts';
import { decodeText } from '../../lib/text.ts';
import type { Prompt } from '../../model/prompt.ts';

/** A script may hand down a pipe that nobody ever writes to. Claude Code waits as long for one. */
const PIPE_TIMEOUT_MS = 3000;
/** Node gives every child process a socket, and leaves it open. What it means to send has been written by now. */
const SOCKET_TIMEOUT_MS = 100;

/** The prompt from the command line or from stdin. With both, what was piped in is an attachment to the words. */
export async function readPipedPrompt(words: string | undefined): Promise<Prompt> {
  const prompt = promptOf(words, words === undefined ? await readStdin() : await readStdinIfAny());
  if (prompt) return prompt;
  throw invalidInput('There is no prompt. Give one as an argument or on stdin.');
}

/** The same, for a command that can do without. A shell's pipe is there on purpose, and is waited for. */
export async function readOptionalPrompt(words: string | undefined): Promise<Prompt | undefined> {
  return promptOf(words, words === undefined && fstatSync(0).isFIFO() ? await readStdin() : await readStdinIfAny());
}

function promptOf(words: string | undefined, content: string): Prompt | undefined {
  if (words === undefined) return content.trim() ? [{ type: 'text', text: content }] : undefined;
  const attached: Prompt = content.trim() ? [{ type: 'attachment', uri: 'stdin', content, encoding: 'utf8' }] : [];
  return [{ type: 'text', text: words }, ...attached];
}

async function readStdinIfAny(): Promise<string> {
  const stdin = fstatSync(0);
  if (stdin.isFile()) return readStdin();
  if (!stdin.isFIFO() && !stdin.isSocket()) return '';
  const timeoutMs = stdin.isFIFO() ? PIPE_TIMEOUT_MS : SOCKET_TIMEOUT_MS;
  // A process that was kept from running gets one more look at its input.
  const late = sleep(timeoutMs, false, { ref: false }).then(nextTurn);
  if (await Promise.race([once(process.stdin, 'readable'), late])) return readStdin();
  if (stdin.isFIFO())
    process.stderr.write('Nothing came on stdin, so the prompt goes without it. "< /dev/null" skips this wait.\n');
  process.stdin.destroy();
  return '';
}

async function readStdin(): Promise<string> {
  const bytes = process.stdin.isTTY ? Buffer.alloc(0) : await buffer(process.stdin);
  try {
    return decodeText(bytes);
  } catch {
    // A diff may touch one file in another encoding, and is still worth sending.
    process.stderr.write('Some of stdin is not UTF-8, and reaches Claude as "\uFFFD". Convert it with iconv.\n');
    return bytes.toString();
  }
}
