import { type Command, Option } from 'commander';
import { invalidInput } from '../lib/errors.ts';
import type { TurnFlags } from '../terminal/chat/piped-chat.ts';
import {
  claudeOption,
  promptFrom,
  readSessionOptions,
  readTargetOptions,
  SESSION,
  timeoutOption,
  withSessionOptions,
  withTargetOptions,
} from './session-options.ts';

const NOT_FOR_DEMO = ['session', 'name', 'worktree', 'json', 'last', 'timeout'];

const RUN_HELP = `
Claude's own --name <name> and --worktree [name] name the session, and start it in a git worktree.
Ctrl+] detaches and leaves the session running.

Example:
  tandem run --continue`;

export function terminalCommands(program: Command): void {
  withTargetOptions(program.command('chat'))
    .description('chat line by line; without a terminal, print the reply and exit')
    .usage('[options] [prompt] [-- claude-arguments]')
    .option('--json', 'print the reply as events, one a line, and exit')
    .addOption(new Option('--last', "print only the turn's last message, and exit").conflicts('json'))
    .addOption(timeoutOption('stop the turn and exit with 4'))
    .addOption(new Option('--demo', 'try Tandem on a scripted model, with no login or network').conflicts(NOT_FOR_DEMO))
    .addHelpText('after', '\nExamples:\n  tandem chat --demo\n  git diff | tandem chat "Review this" -- --model sonnet')
    .action(async ({ json, last, timeout, demo }: TurnFlags & { demo?: boolean }, command: Command) => {
      const { options, operands } = readTargetOptions(command);
      const prompt = promptFrom(operands);
      if (demo && (prompt || options.claudeArgs.length > 0))
        throw invalidInput('The demo follows a script, so it takes no prompt and no arguments for Claude.');
      process.exitCode = demo
        ? await (await import('../testing/trials/demo.ts')).runDemo(options)
        : await (await import('../terminal/chat/chat-command.ts')).runChat(options, { prompt, json, last, timeout });
    });

  withSessionOptions(program.command('run'))
    .description("start a session with Claude's own interface in this terminal")
    .usage('[options] [claude-arguments]')
    .allowUnknownOption()
    .addHelpText('after', RUN_HELP)
    .action(async (_flags, command: Command) => {
      const { options, operands } = readTargetOptions(command);
      // The parser leaves our own `--` in place when it follows a flag that it does not know.
      const claudeArgs = [...operands.filter((word) => word !== '--'), ...options.claudeArgs];
      process.exitCode = await (await import('../terminal/attach/attach.ts')).run({ ...options, claudeArgs });
    });

  program
    .command('attach')
    .description("show a session in Claude's own interface, and resume it if it has ended")
    .argument(...SESSION)
    .addOption(claudeOption())
    .addHelpText('after', '\nCtrl+] detaches and leaves the session running.\n\nExample:\n  tandem attach 3f2a')
    .action(async (session: string | undefined, _flags, command: Command) => {
      const options = { ...readSessionOptions(command).options, questions: 'auto' as const, claudeArgs: [] };
      process.exitCode = await (await import('../terminal/attach/attach.ts')).attach(session, options);
    });

  program
    .command('doctor')
    .description('check this machine and the installed Claude Code, without spending tokens')
    .option('--json', 'print the findings as JSON')
    .addOption(claudeOption())
    .addHelpText('after', '\nExample:\n  tandem doctor --claude ~/.local/bin/claude')
    .action(async ({ json = false, claude }: { json?: boolean; claude?: string }) => {
      const [{ doctor }, { questionRound }] = await Promise.all([
        import('../terminal/doctor/doctor.ts'),
        import('../testing/trials/question-round.ts'),
      ]);
      process.exitCode = await doctor({ json, claudePath: claude || undefined, questionRound });
    });
}
