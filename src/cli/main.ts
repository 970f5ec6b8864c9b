import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { messageOf } from '../lib/errors.ts';
import { printable } from '../lib/text.ts';
import { commandGroups } from './commands.ts';

const program = new Command('tandem')
  .description('One live Claude Code session in your editor, terminal and browser.')
  .version(manifest.version)
  // So that `tandem run --version` is Claude's.
  .enablePositionalOptions()
  .showSuggestionAfterError()
  .addHelpText('after', '\nExample:\n  tandem chat --demo');
for (const register of commandGroups) register(program);
// Only now, or the commands would inherit it.
program.showHelpAfterError('To talk to Claude, use "tandem run" or "tandem chat". --help lists the commands.');

const args = process.argv.slice(2);
// An editor may be configured with the bare command, to which it appends a flag for signing in.
const fromEditor = args[0] === undefined ? !process.stdin.isTTY : args[0].startsWith('--login=');
program.parseAsync(fromEditor ? ['acp', ...args] : args, { from: 'user' }).catch((error: unknown) => {
  process.stderr.write(`tandem: ${printable(messageOf(error))}\n`);
  process.exitCode = 1;
});
