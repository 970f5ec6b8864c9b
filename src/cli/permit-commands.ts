import type { Command } from 'commander';
import type { AllowFlags, DenyFlags } from '../terminal/permit/permit.ts';
import { SESSION } from './session-options.ts';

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
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExample:\n  tandem ls --all')
    .action(async (flags: { json?: boolean; all?: boolean }) =>
      (await import('../terminal/sessions/listings.ts')).printSessions(flags),
    );

  program
    .command('stop')
    .description('end a live session, which can be loaded again')
    .argument(...SESSION)
    .addHelpText('after', '\nExample:\n  tandem stop 3f2a')
    .action(async (session: string | undefined) => (await import('../terminal/sessions/stop.ts')).stop(session));
}
