import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Card, Editor, ModelRequest, Scene } from '../../support/index.ts';
import { inScene } from '../../support/scene.ts';
import { jsonLines } from '../../support/shell.ts';
import { checkAnswer, checkVerdict } from '../checks/answers.ts';
import { check, Fault, type FaultKind } from '../checks/fault.ts';
import { checkBox, checkNotLost, checkOutcome, checkShown } from '../checks/prompts.ts';
import { checkModNotice, checkOrder, checkText } from '../checks/text.ts';
import { WaitWatch } from '../checks/waits.ts';
import { type Mode, type Plan, plainPlan } from '../draw/plans.ts';
import type { Setup } from '../draw/setup.ts';
import { callsOf, hadFault, mainMessages, type Round, type View, wasKilled } from '../record.ts';
import type { StagedRound } from './author.ts';
import { fileOf, startingFiles } from './calls.ts';
import { Director } from './director.ts';
import { evidenceOf } from './evidence.ts';
import { Stage } from './stage.ts';
import { writeUserFiles } from './user-files.ts';
import { editorItems, logItems } from './viewers.ts';
import { Vigil } from './vigil.ts';

export interface SittingOptions {
  setup: Setup;
  /** Each plan with its number. The next is taken when the last has been played. */
  plans: Iterable<[number, Plan]>;
  /** The path of `bin/tandem.js`. */
  tandem: string;
  slackMs: number;
  ignored: readonly FaultKind[];
  onRound(round: Round): void;
}

export interface Failure {
  error: unknown;
  /** Undefined once all rounds have been played. */
  round: number | undefined;
  evidence: string;
}

/** How long after Claude has come to rest a viewer may still be behind. */
const CATCH_UP_MS = 3000;
/** For words to come back into the box. There is no sign that none will. */
const RETURN_MS = 500;
/** A prompt's filler, which shows in the box when its tag has scrolled out. */
const PROMPT_WORDS = /t\d+m\d+z|\bu\d+\b|\[Pasted/;

/** One session in a home of its own, from `session/new` to loading it again. It ends at its first fault. */
export class Sitting {
  private readonly vigil: Vigil;
  private readonly command: string[];
  private readonly editors: Editor[] = [];
  private readonly waits: WaitWatch;
  private stage: Stage | undefined;
  private round: number | undefined = 0;
  private mode: Mode | undefined;

  constructor(private readonly options: SittingOptions) {
    this.vigil = new Vigil(options.ignored);
    this.waits = new WaitWatch(options.slackMs);
    this.command = [process.execPath, options.tandem];
  }

  run(): Promise<Failure | undefined> {
    const { subscription, mods } = this.options.setup;
    const script = async (request: ModelRequest) =>
      (await this.stage?.author.reply(request).catch(this.vigil.fail)) ?? [];
    return inScene(script, { subscription, mods, files: startingFiles(), keepRequests: false }, (world) =>
      this.play(world)
        .then(
          () => undefined,
          (error) => ({ error, round: this.round, evidence: this.stage ? evidenceOf(this.stage) : '' }),
        )
        .finally(() => {
          this.vigil.fail(new Error('The sitting is over'));
          // They have been reported as a fault, and the scene would throw them again.
          for (const { problems } of this.editors) problems.length = 0;
        }),
    );
  }

  private async play(world: Scene) {
    const { vigil, options } = this;
    writeUserFiles(world, options.setup);
    vigil.start(() => this.lookAround());
    const editor = await this.openEditor(world, (card) => stage.desk.receive(card));
    const session = await vigil.inTime(editor.newSession({ mode: null }), 'a new session');
    const stage: Stage = new Stage(world, session, options.setup, vigil, this.command);
    this.stage = stage;

    await this.playRound(stage, 0, plainPlan('default'));
    for (const [number, plan] of options.plans) await this.playRound(stage, number, plan);
    this.round = undefined;

    const { rounds } = stage.author;
    const shown: View = { name: 'the editor', items: editorItems(session) };
    const starts = 1 + rounds.filter(wasKilled).length;
    vigil.judge(() => checkModNotice(shown, options.setup.mods, starts), ...this.checksOf(shown, rounds));
    stage.terminal?.kill('SIGHUP');
    await this.leave(world, editor);

    const { stdout } = await stage.tandem(['log', session.id, '--json']);
    vigil.judge(...this.checksOf({ name: 'log', items: logItems(jsonLines(stdout)) }, rounds));
    const reader = await this.openEditor(world);
    const loaded = await vigil.inTime(reader.loadSession(session.id), 'the session to load');
    vigil.judge(...this.checksOf({ name: 'the loaded session', items: editorItems(loaded) }, rounds));
    await this.leave(world, reader);
  }

  private async playRound(stage: Stage, number: number, plan: Plan) {
    const { session, author, vigil } = stage;
    this.round = number;
    stage.beginRound();
    stage.note(`round ${number}: ${JSON.stringify(plan)}`);
    if (plan.terminal) await stage.attach(plan.terminal);
    if (plan.mode !== this.mode) await vigil.inTime(session.setMode(plan.mode), 'the mode to change');
    // Where a plan's turn leaves the mode depends on how far it got.
    this.mode = plan.mode === 'plan' ? undefined : plan.mode;

    const round = author.stage(number, plan);
    const director = new Director(stage, round);
    await director.play();
    const rounds = [round];
    // One more turn shows what Claude has kept and that the session has recovered.
    if (round.disruptedBy || hadFault(round) || round.prompts.some(({ shape }) => shape.isBlocked)) {
      const last = author.stage(number, plainPlan(plan.mode));
      rounds.push(last);
      await new Director(stage, last).play();
    }
    await stage.follow();
    if (!wasKilled(round)) await this.tidyUp(stage, round, rounds.at(-1) ?? round);

    const prompts = rounds.flatMap(({ prompts }) => prompts);
    await vigil.judgeWithin(CATCH_UP_MS + this.options.slackMs, () => {
      const views = stage.views();
      const closed = stage.follower?.events.filter(({ type }) => type === 'card-closed') ?? [];
      return [
        ...prompts.flatMap((prompt) => [() => checkOutcome(prompt), () => checkNotLost(prompt, views)]),
        ...views.flatMap((view) => this.checksOf(view, rounds)),
        ...rounds.flatMap(callsOf).flatMap((call) => {
          const effect = stage.world.read(fileOf(call));
          const outcome = JSON.stringify(closed.findLast(({ cardId }) => cardId === call.id)?.outcome);
          return [() => checkAnswer(call, effect), () => checkVerdict(call, effect, outcome)];
        }),
      ];
    });
    for (const played of rounds) this.options.onRound(played);
  }

  /** The person goes back to the box and looks at what it holds. A draft is sent, and anything else deleted. */
  private async tidyUp(stage: Stage, round: Round, last: StagedRound) {
    const { person, vigil } = stage;
    if (!person) return;
    if (round.plan.wandersTo) await person.comeBack();
    if (round.prompts.some(({ isSent, isKept }) => isSent && !isKept)) await sleep(RETURN_MS);
    const draft = round.prompts.find(({ shape }) => shape.writer === 'draft');
    await vigil.judgeWithin(CATCH_UP_MS + this.options.slackMs, () => {
      const { box } = person;
      for (const prompt of round.prompts) prompt.isInBox = box.includes(prompt.tag);
      return [() => checkBox(round.prompts, box)];
    });
    if (draft?.isInBox && !round.prompts.some((other) => other !== draft && other.isInBox)) {
      stage.note(`person sends the draft ${draft.tag}`);
      await person.submit(draft);
      await vigil.until(() => draft.hasArrived, `the draft ${draft.tag} to reach the model`);
      await new Director(stage, last).settle();
    } else if (PROMPT_WORDS.test(person.box)) await person.emptyBox();
  }

  /** A viewer shows what the model was told and what it said, each once and in order. */
  private checksOf(view: View, rounds: Round[]) {
    const messages = rounds.flatMap(mainMessages);
    return [
      ...rounds.flatMap(({ prompts }) => prompts).map((prompt) => () => checkShown(prompt, view)),
      () => checkText(messages, view),
      () => checkOrder(messages, view, this.options.setup.mods),
    ];
  }

  /** Throws at a fault, and gives the time of the session's last sign of life. */
  private lookAround() {
    const [problem] = this.editors.flatMap(({ problems }) => problems);
    check(!problem, 'protocol', `${problem}`);
    const { stage } = this;
    const round = stage?.author.rounds.at(-1);
    // A panel is the person's own wait.
    if (stage && round && !stage.desk.showsAside && !round.plan.wandersTo?.startsWith('/')) {
      const { claude, pending, desk } = stage;
      const look = {
        now: performance.now(),
        status: claude.read()?.status,
        pending,
        open: desk.open,
        cardsSoFar: desk.count,
      };
      this.vigil.judge(() => this.waits.see(look));
    }
    return Math.max(this.editors.at(-1)?.frames.at(-1)?.at ?? 0, stage?.author.lastRequest?.receivedAt ?? 0);
  }

  private async openEditor(world: Scene, onCard?: (card: Card) => unknown) {
    const opening = world.editor({ command: this.command, args: ['acp'], profile: this.options.setup.editor, onCard });
    const editor = await this.vigil.inTime(opening, 'the agent to start');
    this.editors.push(editor);
    return editor;
  }

  private async leave(world: Scene, editor: Editor) {
    await this.vigil.inTime(editor.close(), 'the agent to exit');
    const live = join(world.home.home, '.tandem/live');
    const leftovers = () => {
      const files = existsSync(live) ? readdirSync(live) : [];
      return files.length > 0 ? files : world.processes().map(({ command }) => command);
    };
    await this.vigil
      .until(() => leftovers().length === 0, 'everything to end')
      .catch((error) => {
        throw error instanceof Fault && error.kind === 'stuck'
          ? new Fault('left behind', leftovers().join(', '))
          : error;
      });
  }
}
