import { type Command, InvalidArgumentError } from 'commander';
import { invalidInput } from '../lib/errors.ts';
import { claudeOption, notifyOption, readSessionOptions, withSessionOptions } from './session-options.ts';

interface WebFlags {
  port?: number;
  publicUrl?: URL;
  newToken?: boolean;
}

const HELP = `
--notify, --claude and the arguments after "--" are for the sessions that the page starts or resumes.

Examples:
  tandem web
  tandem web --port 7777 --public-url https://laptop.example.ts.net`;

export function webCommands(program: Command): void {
  program
    .command('web')
    .description('serve a page for all your sessions on loopback, and print its address')
    .usage('[options] [-- claude-arguments]')
    .option('--port <number>', 'listen on this port from now on; 0 is any free one, for this run', parsePort)
    .option('--public-url <origin>', "accept a tunnel's origin too, and print it as a QR code", parseOrigin)
    .option('--new-token', 'replace the token, so that old bookmarks and notifications stop working')
    .addOption(notifyOption())
    .addOption(claudeOption())
    .allowExcessArguments()
    .addHelpText('after', HELP)
    .action(async ({ port, publicUrl, newToken }: WebFlags, command: Command) => {
      const { options, operands } = readSessionOptions(command);
      if (operands.length > 0) throw invalidInput(`Unexpected "${operands[0]}". A port is given as --port NUMBER.`);
      const { serveWeb } = await import('../web/server/server.ts');
      await serveWeb({ port, publicUrl, newToken, session: { ...options, questions: 'auto' } });
    });
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a number from 0 to 65535.');
}

function parseOrigin(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url;
  throw new InvalidArgumentError('Give an origin with no path, such as https://laptop.example.ts.net.');
}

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
      // The first session needs the list of models, which can come while the rest loads. A failure shows there.
      (await import('../claude/install/catalog.ts')).generalCatalog(options).catch(() => undefined);
      const { serveAcp } = await import('../acp/serve.ts');
      // Output that a client no longer reads would keep the process alive.
      await serveAcp(options).finally(() => setImmediate(() => process.exit()));
    });
}
