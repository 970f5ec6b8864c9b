import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { askClaudeVersion, isSupported, locateClaude, OLDEST_SUPPORTED } from '../../claude/install/locate.ts';
import type { Viewer } from '../../host/client/viewer.ts';
import { TandemError } from '../../lib/errors.ts';
import { printable } from '../../lib/text.ts';
import { Chat } from '../../terminal/chat/chat.ts';
import { openChatSession } from '../../terminal/chat/chat-command.ts';
import { USER_PROMPT } from '../../terminal/chat/conversation-printer.ts';
import { pipedChat } from '../../terminal/chat/piped-chat.ts';
import { sayIgnored } from '../../terminal/sessions/open-target.ts';
import type { TargetOptions } from '../../terminal/sessions/session-target.ts';
import { untilInterrupted } from '../../terminal/tty/exit.ts';
import { hasTerminal } from '../../terminal/tty/raw-terminal.ts';
import { painterFor } from '../../terminal/tty/style.ts';
import { DEMO_FILE, DEMO_PROMPT, DemoScript } from './demo-script.ts';
import { enterScratchHome } from './scratch-session.ts';

const NO_EFFECT = ['--keep-alive', '--trust', '--notify'];

/** `tandem chat --demo`. Gives the exit code. */
export async function runDemo({ claudePath, questions, typed }: TargetOptions): Promise<number> {
  sayIgnored(
    typed.filter((flag) => NO_EFFECT.includes(flag)),
    'the demo has a session and a folder of its own',
  );
  const claude = await findClaude(claudePath);
  const paint = painterFor(process.stdout);
  const narrate = (lines: string): void => void process.stdout.write(`${paint('cyan', printable(lines))}\n`);
  narrate(`This demo runs the real Claude Code ${claude.version} on a scripted model, in a scratch home and folder.`);
  narrate('It uses no login and no network, and leaves nothing behind.\n');

  return untilInterrupted(async (lifetime) => {
    const script = new DemoScript();
    const { spec } = await enterScratchHome((request) => script.reply(request), claude.path, lifetime);
    script.path = join(spec.cwd, DEMO_FILE.name);
    writeFileSync(script.path, DEMO_FILE.content);
    const open = (): Promise<Viewer> => openChatSession({ ...spec, questions, mode: 'default' }, lifetime);

    if (hasTerminal()) {
      await new Chat(
        { viewer: await open(), rejoin: open, firstPrompt: DEMO_PROMPT, isOver: () => script.isOver },
        lifetime,
      ).run();
      if (!script.isOver) return 0;
      narrate(`\nThat is the demo. ${DEMO_FILE.name} now reads:\n\n${readFileSync(script.path, 'utf8')}`);
      narrate('For a real session, run "tandem chat" or "tandem run", or add "tandem acp" to your editor.');
    } else {
      process.stdout.write(`${USER_PROMPT}${DEMO_PROMPT}\n`);
      await pipedChat(await open(), [{ type: 'text', text: DEMO_PROMPT }], lifetime);
      narrate('\nWith no terminal to answer on, the question came as text. Run the demo in one to answer it.');
    }
    return 0;
  });
}

/** The Claude Code that the user named, else the installed one, else the one that a checkout has for its tests. */
async function findClaude(named: string | undefined): Promise<{ path: string; version: string }> {
  const platformPackage = `@anthropic-ai/claude-code-${process.platform}-${process.arch}`;
  const inPackage = (name: string): string =>
    join(dirname(createRequire(import.meta.filename).resolve(`${name}/package.json`)), 'claude');
  const inCheckout = [platformPackage, `${platformPackage}-musl`].map((name) => (): string => inPackage(name));

  let firstProblem: unknown;
  for (const locate of [(): string => locateClaude(named), ...(named ? [] : inCheckout)]) {
    try {
      const path = locate();
      const version = await askClaudeVersion(path, process.env);
      if (version && isSupported(version)) return { path, version };
      const problem = `${path} is not Claude Code ${OLDEST_SUPPORTED} or later. Update it, or name another with --claude.`;
      firstProblem ??= new TandemError('unavailable', problem);
    } catch (error) {
      firstProblem ??= error;
    }
  }
  throw firstProblem;
}
