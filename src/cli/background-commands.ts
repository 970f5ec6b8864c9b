import { type Command, Option } from 'commander';
import type { LogFlags } from '../terminal/background/log.ts';
import type { SendFlags } from '../terminal/background/send.ts';
import type { WaitFlags } from '../terminal/background/wait.ts';
import {
  parseCount,
  promptFrom,
  readTargetOptions,
  SESSION,
  timeoutOption,
  withSessionOptions,
  withTargetOptions,
} from './session-options.ts';

const EXIT_CODES =
  'Exits with 0 when the work is done, 3 when a person is needed, 4 on the timeout, 1 if the turn failed.';

export function backgroundCommands(program: Command): void {
  withTargetOptions(program.command('start'))
    .description('start a session in the background, and print its id')
    .usage('[options] [prompt] [-- claude-arguments]')
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExample:\n  tandem start --name login --worktree "Fix the login test"')
    .action(async ({ json }: { json?: boolean }, command: Command) => {
      const { options, operands } = readTargetOptions(command);
      await (await import('../terminal/background/start.ts')).start(options, { prompt: promptFrom(operands), json });
    });

  withSessionOptions(program.command('send'))
    .description('send a message, behind any open card; an ended session is resumed')
    .usage('[options] <session> [prompt] [-- claude-arguments]')
    .argument('[session]', "its name, its id, or the id's first characters")
    .option('--wait', 'print the reply, and exit as "tandem wait" does')
    .option('--last', "with --wait: print only the turn's last message")
    .addOption(timeoutOption())
    .addHelpText('after', '\nExample:\n  tandem send login "Now update the docs" --wait')
    .action(async (_session, { wait, last, timeout }: SendFlags, command: Command) => {
      const { options, operands } = readTargetOptions(command);
      const [session, ...words] = operands;
      const { send } = await import('../terminal/background/send.ts');
      process.exitCode = await send({ ...options, session }, { prompt: promptFrom(words), wait, last, timeout });
    });

  program
    .command('wait')
    .description('return when each session is idle or needs a person, and say which')
    .argument('[session...]', 'names or ids; without any, all live sessions')
    .option('--any', 'return with the first')
    .addOption(new Option('-q, --quiet', 'print only which are ready; with --any, one of them').conflicts('json'))
    .addOption(timeoutOption())
    .option('--json', 'print JSON')
    .addHelpText('after', `\n${EXIT_CODES}\n\nExample:\n  tandem wait login docs --any --timeout 600`)
    .action(async (sessions: string[], flags: WaitFlags) => {
      process.exitCode = await (await import('../terminal/background/wait.ts')).wait(sessions, flags);
    });

  program
    .command('log')
    .description('print the conversation of a session, live or ended')
    .argument(...SESSION)
    .option('-f, --follow', 'go on printing until the session ends')
    .option('-n, --tail <n>', 'only the last n messages and tool calls', parseCount)
    .option('--json', 'print one event a line')
    .addHelpText('after', '\nExample:\n  tandem log login --tail 5 --follow')
    .action(async (session: string | undefined, flags: LogFlags) => {
      process.exitCode = await (await import('../terminal/background/log.ts')).log(session, flags);
    });

  program
    .command('cancel')
    .description('stop the turn, and return once it has stopped')
    .argument(...SESSION)
    .addHelpText('after', '\nExample:\n  tandem cancel login')
    .action(async (session: string | undefined) => (await import('../terminal/sessions/manage.ts')).cancel(session));

  program
    .command('rename')
    .description('name a session, live or ended')
    .argument('<session>', "the session's name, its id, or the id's first characters")
    .argument('<name>', 'the new name, which "claude --resume" knows too')
    .addHelpText('after', '\nExample:\n  tandem rename 3f2a login')
    .action(async (session: string, name: string) =>
      (await import('../terminal/sessions/manage.ts')).rename(session, name),
    );
}
