import { expect, test } from 'vitest';
import { ask, IS_THOROUGH, pause, replies, scene, text, toolUse, WHICH_DATABASE } from '../support/index.ts';
import { type Mutation, mutant } from '../support/mutant.ts';

const COUNTS = { row: 7, step: 3, piece: 6, checked: 2, 'step-end': 3, record: 2, state: 5 };
const POINTS = Object.entries(COUNTS).flatMap(([type, count]) =>
  Array.from({ length: count }, (_, index) => ({ type, nth: index + 1 })),
);
const CASES = POINTS.flatMap((point) => ['for good', 'for a moment'].map((span) => ({ ...point, span })));
const USUAL = ['step 1 for a moment', 'step 3 for good', 'piece 2 for good', 'piece 5 for good'];

/** A host whose link breaks right after this report, with whatever else is in its batch unread. */
function breaksAfter({ type, nth, span }: (typeof CASES)[number]): Mutation[] {
  const emit = 'else this.reported.emit(report);';
  const isLast = `report.type === '${type}' && (this.heard = (this.heard ?? 0) + 1) === ${nth}`;
  return [
    ['claude/mod/link.ts', emit, `${emit} if (${isLast}) return void this.#drop();`],
    ['claude/mod/link.ts', '!this.#seenIds.has(id)', span === 'for good' ? '!this.#seenIds.size' : '$&'],
  ];
}

test.each(CASES.filter(({ type, nth, span }) => IS_THOROUGH || USUAL.includes(`${type} ${nth} ${span}`)))(
  'all text comes once and ahead of its card, and the turn ends, if the mod goes at $type $nth $span',
  async (point) => {
    const world = await scene(
      replies(
        // The dialog is up before the message ends, which holds up its record.
        [text(['Look', 'ing.']), toolUse('Bash', { command: 'touch looked' }), pause(200), text('Wait.')],
        [text(['Three would ', 'do.']), ask(WHICH_DATABASE)],
        [text('Noted.')],
        [text('Again.')],
      ),
    );
    const session = await world.session({ command: await mutant(world, ...breaksAfter(point)), profile: 'zed' });
    const turn = session.prompt('Pick a database');
    const permission = await session.nextCard();
    expect(session.text({ before: permission })).toMatch(/^Looking\./);
    permission.choose('allow_once');
    const question = await session.nextCard();
    expect(session.text({ before: question })).toMatch(/^Looking\.\s*Wait\.\s*Three would do\.$/);
    question.submit({ question_0: 'SQLite' });
    expect(await turn).toMatchObject({ stopReason: 'end_turn' });
    expect(world.lastResult()?.text).toContain('"Which database?"="SQLite"');
    await session.prompt('Once more');
    expect(session.text()).toMatch(/^Looking\.\s*Wait\.\s*Three would do\.\s*Noted\.\s*Again\.$/);
    expect(world.read(`${world.home.home}/.tandem/logs/session-${session.id}.log`)).toMatch(/mod has gone/);
  },
);
