import type { Command } from 'commander';
import { TandemError } from '../lib/errors.ts';
import { readSessionOptions, withSessionOptions } from './session-options.ts';

export function acpCommands(program: Command): void {
  withSessionOptions(program.command('acp'))
    .description('serve an editor over the Agent Client Protocol on stdio')
    .usage('[options] [-- claude-arguments]')
    .addHelpText('after', '\nExample, as the command that an editor runs:\n  tandem acp --keep-alive -- --model sonnet')
    .action(async (_flags, command: Command) => {
      const { options, operands } = readSessionOptions(command);
      if (operands.length > 0)
        throw new TandemError('invalid-input', `Unexpected "${operands[0]}". Arguments for Claude go after "--".`);
      const { serveAcp } = await import('../acp/serve.ts');
      // Output that a client no longer reads would keep the process alive.
      await serveAcp(options).finally(() => setImmediate(() => process.exit()));
    });
}
