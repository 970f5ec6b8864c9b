import { buffer } from 'node:stream/consumers';
import { type HookReply, passThrough } from '../../claude/hooks/replies.ts';
import { isRecord } from '../../lib/fields.ts';
import { decodeText, printable } from '../../lib/text.ts';
import { routeQuestion } from '../../session/asking/question-route.ts';
import { storedAnswers } from '../../store/preferences.ts';

/** Claude Code shows a `systemMessage` to the user, and not to the model. */
type CommandHookReply = HookReply & { systemMessage?: string };

/** The question rules as a PreToolUse command hook. It never fails: what it cannot read passes through. */
export async function runHook(): Promise<void> {
  if (process.stdin.isTTY) return console.error('This is for Claude Code to run. See "tandem hook --help".');
  const reply = await buffer(process.stdin)
    .then((bytes) => replyTo(JSON.parse(decodeText(bytes)), process.env))
    .catch(passThrough);
  console.log(JSON.stringify(reply));
}

function replyTo(hook: unknown, env: NodeJS.ProcessEnv): CommandHookReply {
  if (!isRecord(hook) || hook.hook_event_name !== 'PreToolUse') return passThrough();
  // The hook's `cwd` follows each `cd` of Claude's, and the project does not.
  const folder = env.CLAUDE_PROJECT_DIR || (typeof hook.cwd === 'string' ? hook.cwd : '.');
  // In a Tandem session the host decides this, by who is watching.
  const asText = env.TANDEM_QUESTIONS === 'text' && !env.TANDEM_SESSION;
  const { reply, notice } = routeQuestion({
    toolName: String(hook.tool_name),
    input: hook.tool_input,
    stored: (questions) => storedAnswers(folder, questions),
    chatViewer: asText ? 'a text-only client (TANDEM_QUESTIONS=text)' : undefined,
    hintAtStored: true,
  });
  // A session tells its viewers by itself.
  return { ...reply, systemMessage: notice && !env.TANDEM_SESSION ? printable(notice) : undefined };
}
