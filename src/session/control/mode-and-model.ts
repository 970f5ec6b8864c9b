import { cachedCatalog } from '../../claude/install/catalog.ts';
import { standsFor } from '../../claude/install/models.ts';
import { forbiddenModes, userDefaults } from '../../claude/install/settings.ts';
import { cycleToMode, needsLaunchFlag } from '../../claude/keyboard/mode-cycle.ts';
import { pickModel } from '../../claude/keyboard/model-picker.ts';
import type { ClaudeArguments } from '../../claude/process/arguments.ts';
import { claudeEnvironment } from '../../claude/process/launch.ts';
import { findObstacle } from '../../claude/process/preflight.ts';
import type { Claude } from '../../claude/run/claude.ts';
import type { Observation } from '../../claude/screen/observation.ts';
import { invalidInput } from '../../lib/errors.ts';
import { log } from '../../lib/log.ts';
import { Serial } from '../../lib/waiting.ts';
import { type Choices, isStricter, MODE_LABELS, type Mode, type SessionSpec } from '../../model/session.ts';
import type { RecordKeeper } from '../../store/session-record.ts';
import type { EventLog } from '../state/event-log.ts';
import type { Status } from '../state/status.ts';
import type { Transcripts } from '../state/transcripts.ts';
import type { Turns } from '../turn/turns.ts';
import type { ClaudeRunner } from './claude-runner.ts';
import type { StartingChoices } from './starting-choices.ts';

interface Dependencies {
  spec: SessionSpec;
  given: ClaudeArguments;
  record: RecordKeeper;
  status: Status;
  eventLog: EventLog;
  transcripts: Transcripts;
  turns: Turns;
  runner: ClaudeRunner;
}

/** Brings Claude to the mode, model and effort that the user chose, each at the first moment that is safe. */
export class ModeAndModel {
  /** The modes that Claude Code has reported as turned off. */
  disabledModes: Mode[] = [];
  readonly #deps: Dependencies;
  readonly #steps = new Serial();
  /** What a new Claude is started with. Whatever is unset is left to the user's own defaults. */
  #chosen: Choices;
  /** Chosen, and not yet in effect in the running Claude. */
  #wanted: Choices = {};
  /** The footer's mode at the last look. Only a change of it is news. */
  #shown: Mode | undefined;
  /** What Claude last said that it runs on. */
  #reported: Pick<Choices, 'model' | 'effort'> = {};
  /** A picker that is not recognised becomes a card, and would do so again at each try. */
  readonly #failedToPick = new WeakSet<Claude>();
  #presumedModel: string | undefined;
  #awaitsRest = false;
  /** Set from a start or a change of model until a turn ends or someone types. Claude then leaves Auto if it must. */
  #mayLoseAuto = false;

  constructor(deps: Dependencies, { chosen, presumedModel }: StartingChoices) {
    this.#deps = deps;
    this.#chosen = chosen;
    this.#presumedModel = presumedModel;
    deps.turns.ending.on(() => {
      this.#mayLoseAuto = false;
      deps.status.update({ deferred: undefined });
      this.#store();
    });
    deps.eventLog.added.on(({ type }) => type === 'user' && queueMicrotask(() => this.#store()));
    deps.runner.started.on(({ process }) => {
      // A choice that was made after this start took its own has found no Claude to apply to.
      if (this.isPending) this.applySoon();
      process.keyboard.typed.on(() => {
        this.#mayLoseAuto = false;
      });
      // A choice that found Claude busy or in a dialog has no turn's end to wait for.
      process.terminal.changed.on(() => {
        if (this.#awaitsRest && !deps.turns.current && isAtRest(process.terminal.look())) this.applySoon();
      });
    });
  }

  /** A mode that waits, and that an approval could carry. */
  get modeForApproval(): Mode | undefined {
    const { mode } = this.#wanted;
    const launchedIn = this.#deps.runner.claude?.launchedWith.mode;
    return mode && !needsLaunchFlag(mode, launchedIn) ? mode : undefined;
  }

  /** The mode that viewers show, while Claude is still in a wider one. */
  get stricterMode(): { chosen: Mode; inForce: Mode | undefined } | undefined {
    const [chosen, inForce] = [this.#wanted.mode, this.#shown];
    return chosen && (!inForce || isStricter(chosen, inForce)) ? { chosen, inForce } : undefined;
  }

  /** The modes that an approval may not lead to. */
  get closedModes(): Mode[] {
    const { runner } = this.#deps;
    const forbidden = this.#forbiddenModes;
    const canBypass = !needsLaunchFlag('bypassPermissions', runner.claude?.launchedWith.mode);
    return canBypass ? forbidden : [...forbidden, 'bypassPermissions'];
  }

  get #forbiddenModes(): Mode[] {
    const { spec, given } = this.#deps;
    return [...forbiddenModes(spec.cwd, claudeEnvironment(spec), given), ...this.disabledModes];
  }

  choose(choices: Choices): void {
    const { spec, given, status, turns, eventLog, runner } = this.#deps;
    if (choices.mode && this.#forbiddenModes.includes(choices.mode))
      throw invalidInput(`Claude Code's settings turn off the mode "${MODE_LABELS[choices.mode].name}". Pick another.`);
    if (choices.mode === 'bypassPermissions') {
      const launch = { cwd: spec.cwd, env: claudeEnvironment(spec), args: given.rest, given };
      const obstacle = findObstacle({ ...launch, mode: choices.mode });
      if (obstacle) throw obstacle;
    }
    const picks = Object.entries(choices).filter(([, value]) => value !== undefined);
    const changes: Choices = Object.fromEntries(
      picks.filter(([key, value]) => key === 'mode' || status.current[key as keyof Choices] !== value),
    );
    this.#wanted = { ...this.#wanted, ...changes };
    const deferred = (['model', 'effort'] as const).filter((key) => this.#wanted[key]);
    if (turns.isClaudeWorking && deferred.length > 0) status.update({ deferred });
    this.#set(Object.fromEntries(picks));
    if (!turns.current) this.applySoon();
    else if (choices.mode && runner.claude && turns.isClaudeWorking && !this.modeForApproval)
      eventLog.notice('info', 'Claude Code has to restart for this mode, so it takes effect after this turn.');
  }

  /** Claude has taken this mode from an approval. */
  adopt(mode: Mode): void {
    this.#wanted.mode = undefined;
    this.#set({ mode });
  }

  /** The choices for a Claude that starts now, and so has them all in effect. */
  takeForStart(): Choices {
    const { effort } = this.#chosen;
    this.#mayLoseAuto = true;
    this.#wanted = {};
    this.#shown = undefined;
    this.#reported = {};
    return { ...this.#chosen, effort: effort === 'default' ? undefined : effort };
  }

  noteFooter(mode: Mode): void {
    if (mode === this.#shown) return;
    const isFirstLook = this.#shown === undefined;
    this.#shown = mode;
    if (!this.#wanted.mode) this.#follow(mode);
    else if (isFirstLook) this.applySoon();
  }

  #follow(mode: Mode): void {
    const { spec, given, status, eventLog } = this.#deps;
    // Claude enters Plan by a call of its own.
    const hasLostAuto = this.#mayLoseAuto && status.current.mode === 'auto' && mode !== 'auto' && mode !== 'plan';
    // With nothing chosen or set, Auto was only our guess at the user's default.
    if (
      hasLostAuto &&
      (this.#chosen.mode ?? this.#chosen.model ?? userDefaults(spec.cwd, claudeEnvironment(spec), given).mode)
    )
      eventLog.notice(
        'warning',
        `Claude Code does not offer Auto mode with this model or account, so the mode is ${MODE_LABELS[mode].name}.`,
      );
    if (mode !== 'auto') this.#mayLoseAuto = false;
    this.#set({ mode });
  }

  /** Follows a change that was made in Claude's own picker. */
  noteModel({ model, effort }: Pick<Choices, 'model' | 'effort'>): void {
    const { spec, status } = this.#deps;
    const before = this.#reported;
    this.#reported = { model: model ?? before.model, effort: effort ?? before.effort };
    if (this.#presumedModel && model && !this.#chosen.model) status.update({ model });
    if (model) this.#presumedModel = undefined;
    if (this.#wanted.model || this.#wanted.effort) return;
    if (
      model &&
      before.model &&
      model !== before.model &&
      !standsFor(this.#chosen.model, model, cachedCatalog({ cwd: spec.cwd, claudePath: spec.claudePath }))
    )
      this.#set({ model });
    if (effort && before.effort && effort !== before.effort) this.#set({ effort });
  }

  /** Where a model lacks fast mode, the choice stands, and holds again on one that has it. */
  noteSpeed(fast: boolean): void {
    const { status, eventLog } = this.#deps;
    if (this.isPending || fast === (status.current.fast ?? false)) return;
    if (!fast && this.#chosen.fast)
      eventLog.notice('info', 'Fast mode is off: Claude Code does not offer it with this model or account.');
    status.update({ fast });
  }

  applySoon(): void {
    this.#awaitsRest = false;
    this.applyWhileIdle().catch((error: unknown) => log.error('could not apply a choice', error));
  }

  /** Between turns. What keys cannot reach is reached by starting Claude again. */
  applyWhileIdle(): Promise<void> {
    return this.#steps.run(async () => {
      const { runner, turns } = this.#deps;
      for (let claude = runner.claude; claude && this.isPending; claude = runner.claude) {
        const { terminal, hasStarted } = claude.process;
        const { box, activity } = terminal.look();
        this.#awaitsRest = turns.isClaudeWorking || (hasStarted() && !isAtRest({ box, activity }));
        if (this.#awaitsRest) return;
        if (!box && this.#canWaitForStart(claude)) return;
        if (box && (await this.#cycle(claude)) && (await this.#pick(claude))) continue;
        // Some dialogs come up a moment after the box. The choice then waits for their answer.
        if (box && !terminal.look().box) return;
        await this.#restart(claude);
      }
    });
  }

  /** Whether a prompt must wait for `applyWhileIdle`. */
  get isPending(): boolean {
    return Object.values(this.#wanted).some((value) => value !== undefined);
  }

  /** A mode alone needs no restart, unless this start would stop at the warning about Bypass. */
  #canWaitForStart({ launchedWith }: Claude): boolean {
    const { model, effort, fast } = this.#wanted;
    const isModeAlone = this.modeForApproval !== undefined && !model && !effort && fast === undefined;
    const { spec, given } = this.#deps;
    const mode = launchedWith.mode ?? userDefaults(spec.cwd, claudeEnvironment(spec), given).mode;
    return isModeAlone && mode !== 'bypassPermissions';
  }

  /** While a hook is held in mid-turn. Auto mode can be entered only between two requests to the API. */
  applyUnderHook(isBetweenRequests: boolean): Promise<void> | undefined {
    if (!this.modeForApproval) return undefined;
    return this.#steps.run(async () => {
      const { claude } = this.#deps.runner;
      await claude?.callsSettled();
      if (!claude || !this.modeForApproval || claude.isAsking) return;
      const { keyboard, terminal } = claude.process;
      if (isBetweenRequests || this.#wanted.mode !== 'auto') await this.#cycle(claude);
      // Until then a call asks, which is the cautious side of Auto.
      else if (this.#shown === 'bypassPermissions') await keyboard.borrow(() => cycleToMode(terminal, 'default'));
    });
  }

  async #restart(claude: Claude): Promise<void> {
    const { eventLog, runner } = this.#deps;
    if (claude.background.hasCommands)
      eventLog.notice('warning', 'Claude Code restarts for this choice, which ends its background commands.');
    const draft = claude.process.hasStarted() ? await claude.process.input.takeDraft() : undefined;
    await runner.stop();
    (await runner.ensure()).process.input.keepDraft(draft);
  }

  async #cycle({ process: { keyboard, terminal }, launchedWith }: Claude): Promise<boolean> {
    const { mode } = this.#wanted;
    if (!mode) return true;
    const isThere = terminal.look().box?.mode === mode;
    if (
      !isThere &&
      (needsLaunchFlag(mode, launchedWith.mode) || !(await keyboard.borrow(() => cycleToMode(terminal, mode))))
    )
      return false;
    this.#shown = mode;
    if (this.#wanted.mode === mode) this.#wanted.mode = undefined;
    return true;
  }

  async #pick(claude: Claude): Promise<boolean> {
    const { transcripts } = this.#deps;
    const { model, effort, fast } = this.#wanted;
    // Claude's own switch for that writes the user's settings.
    if (fast !== undefined) return false;
    if (!model && !effort) return true;
    // Before its first prompt a Claude has nothing to lose by a restart, and may yet put up a dialog.
    if (!transcripts.isRemembered || this.#failedToPick.has(claude)) return false;
    const isPicked = await pickModel(claude.process, { model, effort });
    if (!isPicked) this.#failedToPick.add(claude);
    if (isPicked && this.#wanted.model === model) this.#wanted.model = undefined;
    if (isPicked && this.#wanted.effort === effort) this.#wanted.effort = undefined;
    this.#reported = {};
    return isPicked;
  }

  #set(choices: Choices): void {
    this.#chosen = { ...this.#chosen, ...choices };
    this.#deps.status.update(choices);
    if (choices.model) this.#mayLoseAuto = true;
    this.#store();
  }

  #store(): void {
    const { record, status, transcripts } = this.#deps;
    const choices = { ...this.#chosen, mode: status.current.mode, at: Date.now() };
    try {
      if (transcripts.isRemembered) record.save({ choices });
    } catch (error) {
      log.error('could not store the choices', error);
    }
  }
}

function isAtRest({ box, activity }: Pick<Observation, 'box' | 'activity'>): boolean {
  return !!box && activity === 'idle';
}
