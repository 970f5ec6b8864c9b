import type { Command } from 'commander';
import { invalidInput } from '../lib/errors.ts';
import { readSessionOptions, withSessionOptions } from './session-options.ts';

export function acpCommands(program: Command): void {
  withSessionOptions(program.command('acp'))
    .description('serve an editor over the Agent Client Protocol on stdio')
    .usage('[options] [-- claude-arguments]')
    .option('--login <account>', "run Claude Code's own sign-in instead: claudeai or console")
    .addHelpText('after', '\nExample, as the command that an editor runs:\n  tandem acp --keep-alive -- --model sonnet')
    .action(async (flags: { login?: string }, command: Command) => {
      const { options, operands } = readSessionOptions(command);
      if (operands.length > 0) throw invalidInput(`Unexpected "${operands[0]}". Arguments for Claude go after "--".`);
      // An editor appends the flag to its configured command, so it may come after Claude's arguments.
      const account = flags.login ?? /^--login=(.*)/.exec(options.claudeArgs.at(-1) ?? '')?.[1];
      if (account !== undefined) {
        const { logIn } = await import('../claude/process/account.ts');
        process.exitCode = await logIn(account, options.claudePath);
        return;
      }
      if (process.stdin.isTTY) console.error('This is for an editor to run, and waits for one. Ctrl+C ends it.');
      const { startAgent } = await import('../acp/start.ts');
      // Output that a client no longer reads would keep the process alive.
      await startAgent(options).finally(() => setImmediate(() => process.exit()));
    });
}
