import type { Command } from 'commander';
import type { AllowFlags, DenyFlags } from '../terminal/permit/permit.ts';
import type { ListFlags } from '../terminal/sessions/listings.ts';
import { parseCount, SESSION } from './session-options.ts';

const CARD = ['[card]', "the card's id; needless where only one is open"] as const;

export function permitCommands(program: Command): void {
  const permit = program
    .command('permit')
    .description('see and answer what Claude waits for, in any live session')
    .addHelpText('after', '\nExample:\n  tandem permit ls');

  permit
    .command('ls')
    .description('show each open card, with the commands that answer it')
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExample:\n  tandem permit ls --json')
    .action(async (flags: { json?: boolean }) => (await import('../terminal/sessions/listings.ts')).printCards(flags));

  permit
    .command('allow')
    .description('answer a question, fill in a form, or approve a call or a plan')
    .argument(...SESSION)
    .argument(...CARD)
    .option('--input <json|@file|->', "the answers, the form's content, or a replacement for the tool's input")
    .option('--option <id>', "pick one of the card's options by its id, or a question's by its label")
    .option('--remember', 'give the same answers whenever Claude asks these questions in that project')
    .option('--global', 'with --remember: in every project')
    .addHelpText('after', `\nExample:\n  tandem permit allow 3f2a --input '{"answers":{"Which database?":"SQLite"}}'`)
    .action(async (session: string | undefined, card: string | undefined, flags: AllowFlags) =>
      (await import('../terminal/permit/permit.ts')).allow({ session, card }, flags),
    );

  permit
    .command('deny')
    .description('refuse a card')
    .argument(...SESSION)
    .argument(...CARD)
    .option('--message <text>', 'tell Claude why, or what to do instead')
    .option('--interrupt', 'also end the turn')
    .addHelpText('after', "\nExample:\n  tandem permit deny 3f2a --message 'Use pnpm, not npm.'")
    .action(async (session: string | undefined, card: string | undefined, flags: DenyFlags) =>
      (await import('../terminal/permit/permit.ts')).deny({ session, card }, flags),
    );

  program
    .command('ls')
    .description('list the live sessions, those that need you first')
    .option('-a, --all', 'also those that have ended, or that a plain claude has open')
    .option(
      '--search <words>',
      'those, live or ended, with all these words in one message, or in their name, title, folder and branch',
    )
    .option('--here', 'only those in this repository and its worktrees')
    .option('--limit <n>', 'at most this many', parseCount)
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExample:\n  tandem ls --search "login test" --here --limit 5')
    .action(async (flags: ListFlags) => (await import('../terminal/sessions/listings.ts')).printSessions(flags));

  program
    .command('stop')
    .description('end a live session, which can be loaded again')
    .argument(...SESSION)
    .option('--all', 'end every live session')
    .addHelpText('after', '\nExample:\n  tandem stop 3f2a')
    .action(async (session: string | undefined, flags: { all?: boolean }) =>
      (await import('../terminal/sessions/manage.ts')).stop(session, flags),
    );

  program
    .command('rm')
    .description("remove an ended session's worktree and branch, unless they hold work that is nowhere else")
    .argument('<session...>', 'names or ids')
    .addHelpText('after', '\nThe conversation stays.\n\nExample:\n  tandem rm login docs')
    .action(async (sessions: string[]) => {
      process.exitCode = await (await import('../terminal/sessions/manage.ts')).remove(sessions);
    });
}
