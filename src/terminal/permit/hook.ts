import { buffer } from 'node:stream/consumers';
import { comingCall } from '../../claude/hooks/command-hook.ts';
import { type HookReply, passThrough } from '../../claude/hooks/replies.ts';
import { decodeText } from '../../lib/decode.ts';
import { printable } from '../../lib/text.ts';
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
  const call = comingCall(hook, env);
  if (!call) return passThrough();
  // In a Tandem session the host decides this, by who is watching.
  const asText = env.TANDEM_QUESTIONS === 'text' && !env.TANDEM_SESSION;
  const { reply, notice } = routeQuestion({
    toolName: call.toolName,
    input: call.input,
    stored: (questions) => storedAnswers(call.projectFolder, questions),
    chatViewer: asText ? 'a text-only client (TANDEM_QUESTIONS=text)' : undefined,
    hintAtStored: true,
  });
  // A session tells its viewers by itself.
  return { ...reply, systemMessage: notice && !env.TANDEM_SESSION ? printable(notice) : undefined };
}
