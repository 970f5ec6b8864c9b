import { failureOf, TandemError } from '../../lib/errors.ts';
import { log } from '../../lib/log.ts';
import type { Reply } from '../../model/cards.ts';
import {
  CANCELLED,
  type CardOutcome,
  END_TURN,
  isCancelled,
  type TurnOutcome,
  wasCutShort,
} from '../../model/outcomes.ts';
import type { Choices, SessionSpec } from '../../model/session.ts';
import { InferredSource } from '../inferred/inferred-source.ts';
import { cachedCatalog } from '../install/catalog.ts';
import { isOffered } from '../install/slash-commands.ts';
import type { ModLink } from '../mod/link.ts';
import { ModSource } from '../mod/mod-source.ts';
import { refusesPlugin } from '../mod/plugin.ts';
import type { ClaudeArguments } from '../process/arguments.ts';
import type { ClaudeProcess } from '../process/instance.ts';
import { mayBlockPrompts } from '../process/preflight.ts';
import { becomeReady, explainExit } from '../process/readiness.ts';
import type { Exit } from '../screen/terminal.ts';
import type { ClaudeEvent, Emit, ModAbsence } from '../stream/events.ts';
import { LiveOutput } from '../stream/live-output.ts';
import { Output } from '../stream/output.ts';
import { Work } from '../stream/work.ts';
import { CALL_SETTLE_MS, IDLE_SOON_MS, RECORD_STALLED_MS } from '../timing.ts';
import type { TranscriptMarker } from '../transcript/decode/entries.ts';
import { Waits, type WaitsOwner } from '../waits/waits.ts';
import { Background } from './background.ts';
import { Canceller } from './canceller.ts';
import { type HookOwner, HookRouter } from './hook-router.ts';
import { Limits } from './limits.ts';
import { awaitMcpServers } from './mcp-servers.ts';
import { PromptSubmitter } from './prompt-submitter.ts';
import { ScreenWatcher } from './screen-watcher.ts';
import { Sources } from './sources.ts';

/** The session that a Claude works for: it takes the events, and is asked the few things that only it knows. */
export interface Owner extends WaitsOwner, HookOwner {
  take: Emit;
  costUsd(): number | undefined;
  /** Whether a viewer's message has been typed, and not yet taken. */
  hasTypedMessage(): boolean;
}

export interface Wiring {
  spec: SessionSpec;
  launchedWith: Choices;
  limits: ClaudeArguments['limits'];
  process: ClaudeProcess;
  link: ModLink;
  withheld: ModAbsence | undefined;
  owner: Owner;
}

/** One run of Claude Code: a stream of what it does, and the few things that can be asked of it. */
export class Claude {
  readonly process: ClaudeProcess;
  readonly launchedWith: Choices;
  readonly background: Background;
  readonly submitter: PromptSubmitter;
  readonly hooks: HookRouter;
  /** Resolves after its last event, once nothing of it is left. */
  readonly ended: Promise<Exit>;
  /** Tandem has ended this Claude, which so has not failed. */
  wasStopped = false;
  /** This Claude has once had its input box, its mod and its MCP servers. */
  wasReady = false;
  /** This Claude would not start with the mod, which a policy forbids. */
  hasRefusedMod = false;
  readonly #spec: SessionSpec;
  readonly #owner: Owner;
  readonly #link: ModLink;
  readonly #work = new Work();
  readonly #output: Output;
  readonly #inferred: InferredSource;
  readonly #sources: Sources;
  readonly #waits: Waits;
  readonly #canceller: Canceller;
  #isEnding = false;
  #lastPrompt: { text: string; recordId?: string } | undefined;
  #recordedBytes: number | undefined;

  /** Each part is made after all that it uses. */
  constructor({ spec, launchedWith, limits, process, link, withheld, owner }: Wiring) {
    const work = this.#work;
    const emit: Emit = (event) => this.#emit(event);
    const output = new Output(emit, owner.workingFolder);
    const liveOutput = new LiveOutput(output.calls, emit);
    const isMoreComing = (): boolean => output.awaitsSubagent || work.mayGoOn || owner.hasTypedMessage();
    const mod = new ModSource({ link, output, work, emit, isMoreComing });
    const inferred = new InferredSource({
      output,
      work,
      emit,
      isMoreComing,
      mayBlockPrompts: () => mayBlockPrompts(spec, process.env),
    });
    const sources = new Sources({
      process,
      link,
      withheld,
      mod,
      inferred,
      output,
      work,
      emit,
      isOffered: offeredBuiltIns(spec),
    });
    const waits = new Waits({ spec, process, owner, output, work, emit, awaitText: sources.awaitText.bind(sources) });
    const background = new Background({ link, calls: output.calls, emit });
    const submitter = new PromptSubmitter({ input: process.input, output, work });
    const canceller = new Canceller({ process, work, submitter, background, kill: () => void this.stop() });
    new ScreenWatcher({ process, owner, work, submitter, canceller, background, waits, emit });

    this.hooks = new HookRouter({
      process,
      owner,
      sources,
      output,
      liveOutput,
      background,
      work,
      submitter,
      canceller,
      waits,
      limits: new Limits(limits, sources, owner.costUsd),
      emit,
    });
    this.process = process;
    this.launchedWith = launchedWith;
    this.background = background;
    this.submitter = submitter;
    this.#spec = spec;
    this.#owner = owner;
    this.#link = link;
    this.#output = output;
    this.#inferred = inferred;
    this.#sources = sources;
    this.#waits = waits;
    this.#canceller = canceller;
    this.ended = process.terminal.exited.then((exit) => this.#close(exit)).then(() => process.ended);

    process.terminal.gone.addEventListener('abort', () => liveOutput.stop());
    output.markers.on((marker) => this.#noteMarker(marker));
    output.changed.on(() => this.#noteRecorded());
    work.began.on(() => emit({ type: 'work-began' }));
    work.ended.on((outcome) => void this.#endWork(outcome));
    work.stopping.on((outcome) => {
      emit({ type: 'work-stopping', outcome });
      waits.endAll({ type: 'cancelled' });
    });
  }

  get hasMod(): boolean {
    return this.#sources.hasMod;
  }

  /** Whether a call may have its dialog up, which the key for the mode would approve. */
  get isAsking(): boolean {
    return this.#output.calls.at('asking').length > 0;
  }

  /** Waits for its input box, its mod and its MCP servers. False if `signal` aborted or it exited first. */
  async ready(signal: AbortSignal): Promise<boolean> {
    // A dialog that was only warmed up into has to be looked at now.
    this.process.terminal.changed.emit();
    const { obstructed } = this.#sources;
    const isReady = await becomeReady(this.process, AbortSignal.any([signal, obstructed]));
    obstructed.throwIfAborted();
    if (!isReady) return false;
    await this.#sources.awaitMod(signal);
    const names = Object.keys(this.#spec.mcpServers ?? {});
    this.wasReady ||= await awaitMcpServers(names, this.process, this.#owner.take, signal);
    return this.wasReady && !signal.aborted;
  }

  /** After a turn's end it shows as busy for a moment longer. */
  async becomesIdle(signal: AbortSignal): Promise<boolean> {
    return !!(await this.process.terminal.until(
      ({ activity }) => activity === 'idle' && !this.#work.isOn && !this.#isEnding,
      {
        signal,
        timeoutMs: IDLE_SOON_MS,
      },
    ));
  }

  /** Resolves once each call that a hook has let go has run, or has asked. */
  async callsSettled(): Promise<void> {
    const { calls } = this.#output;
    await calls.changed.until(() => calls.at('released').length === 0, { timeoutMs: CALL_SETTLE_MS });
  }

  /** Resolves with the outcome once Claude has the reply, or with `undefined` if that card is not open. */
  reply(cardId: string, reply: Reply, viewerId?: string): Promise<CardOutcome | undefined> {
    return this.#waits.reply(cardId, reply, viewerId);
  }

  /** Resolves once its transcript has all that viewers have been shown, which is some 100 ms later. */
  async written(): Promise<void> {
    const output = this.#output;
    await output.changed.until(() => !output.follower?.tailOf()?.unwritten.length, { timeoutMs: RECORD_STALLED_MS });
  }

  /** Has Claude forget this prompt and all after it. Files stay as they are. False if it is not in its context. */
  async rewind(recordId: string, viewerId: string): Promise<boolean> {
    if (!this.hasMod) throw cannotRewind();
    const length = (): number => this.#output.follower?.tailOf()?.bytes ?? 0;
    const before = length();
    if (!(await this.#link.order('rewind', recordId))) return false;
    // Its record follows, and from then on a replay leaves those turns out.
    await this.#output.changed.until(() => length() > before, { timeoutMs: RECORD_STALLED_MS });
    this.#emit({ type: 'rewound', viewerId });
    this.#recordedBytes = undefined;
    this.#noteRecorded();
    return true;
  }

  relistCommands(): void {
    this.#sources.describeAgain();
  }

  /** Stops all that it does, waits for or has put off. */
  cancel(): void {
    if (this.#work.isOn || (this.#waits.isWaiting && this.process.hasStarted())) this.#work.stop(CANCELLED);
    this.#canceller.keepStopped();
  }

  async stop(): Promise<void> {
    this.wasStopped = true;
    const stopping = this.process.terminal.stop();
    this.#waits.abandon();
    await stopping;
    await this.ended;
  }

  /** Why it is gone, unless it was ended from here. */
  async failure(): Promise<TandemError | undefined> {
    const exit = await this.ended;
    return this.wasStopped ? undefined : explainExit(this.process, exit);
  }

  #emit(event: ClaudeEvent): void {
    if (event.type === 'user') {
      const isCommand = /^[/!]/.test(event.text);
      this.#inferred.notePromptRecorded(isCommand);
      this.#lastPrompt = isCommand ? undefined : event;
    }
    if (event.type === 'user' || event.type === 'prompt-accepted') this.process.input.noteVerdict('taken');
    this.#owner.take(event);
  }

  #noteMarker(marker: TranscriptMarker): void {
    const work = this.#work;
    this.#sources.noteMarker(marker);
    if (marker.type === 'task-finished') this.background.noteEnd(marker.taskId);
    else if (marker.type === 'title') this.#emit({ type: 'titled', title: marker.title });
    else if (marker.type === 'moved' && marker.folder) this.#emit(marker);
    else if (marker.type === 'command-over' && work.isCommand) work.tell({ type: 'stop', outcome: END_TURN });
    else if (marker.type === 'prompt-rejected') {
      this.process.input.noteVerdict('blocked');
      void this.#reclaim(true);
      if (work.phase !== 'running' && !this.#output.hasReplied) work.tell({ type: 'stop', outcome: END_TURN });
      this.#emit(marker);
    }
  }

  #reclaim(mayBeBlocked: boolean): Promise<string | undefined> {
    return this.process.input.reclaim(mayBeBlocked).catch((error: unknown) => {
      log.error('the input box was not tidied', error);
      return undefined;
    });
  }

  async #endWork(outcome: TurnOutcome): Promise<void> {
    const output = this.#output;
    output.read();
    const { input } = this.process;
    // Claude takes a cancelled prompt back unless it has kept some of its reply.
    const hasReplied = isCancelled(outcome) ? output.reply === 'recorded' : output.hasReplied;
    // A message that a hook blocks in mid-turn may leave no record.
    const mayBeBlocked = hasReplied && this.#owner.hasTypedMessage();
    if ((hasReplied && !mayBeBlocked) || 'error' in outcome) input.expectNoReturn();
    const unanswered = hasReplied || 'error' in outcome ? undefined : this.#lastPrompt;
    this.#lastPrompt = undefined;
    output.endWork(wasCutShort(outcome), this.hasMod);
    this.#isEnding = true;
    const messageId = await this.#reclaim(mayBeBlocked);
    const withdrawn = !messageId && unanswered && (await this.#hasForgotten(unanswered, outcome)) && unanswered.text;
    this.#isEnding = false;
    const isReturned = messageId && !hasReplied;
    if (isReturned) this.#emit({ type: 'prompt-returned', messageId });
    if (withdrawn) this.#emit({ type: 'prompt-withdrawn', text: withdrawn });
    if (!this.#work.isOn) this.#emit({ type: 'work-ended', outcome: isReturned || withdrawn ? CANCELLED : outcome });
    this.#noteRecorded();
  }

  /** The box shows it soonest, but another viewer's message may have taken the prompt out of there already. */
  async #hasForgotten({ text, recordId }: { text: string; recordId?: string }, outcome: TurnOutcome): Promise<boolean> {
    if (await this.process.input.isBackInBox(text)) return true;
    if (!this.hasMod || !recordId || !isCancelled(outcome)) return false;
    return !(await this.#link.order('remembers', recordId).catch(() => true));
  }

  #noteRecorded(): void {
    const tail = this.#output.follower?.tailOf();
    if (!tail || this.#work.isOn || this.#isEnding || tail.bytes === this.#recordedBytes) return;
    if (tail.unwritten.length > 0 && !this.process.terminal.gone.aborted) return;
    this.#recordedBytes = tail.bytes;
    this.#emit({ type: 'recorded', bytes: tail.bytes, running: this.#output.calls.running });
  }

  async #close(exit: Exit): Promise<void> {
    const { process } = this;
    this.hasRefusedMod = !process.hasStarted() && refusesPlugin(process.terminal.screen.frame().lines.join(''));
    this.wasStopped ||= this.hasRefusedMod;
    this.#waits.abandon();
    this.background.noteExit();
    process.input.expectNoReturn();
    const closing = this.#output.close();
    const hasQuit = exit.code === 0 && this.#work.isCommand;
    const failed = { error: failureOf(explainExit(process, exit)) };
    this.#work.tell({ type: 'abort', outcome: this.wasStopped ? CANCELLED : hasQuit ? END_TURN : failed });
    await closing;
  }
}

/** Claude Code lists many that act only on its own terminal, which the catalog leaves out. */
function offeredBuiltIns({ cwd, claudePath }: SessionSpec): (name: string) => boolean {
  let names: string[] | undefined;
  return (name) => {
    names ??= cachedCatalog({ cwd, claudePath })?.commands.map((command) => command.name);
    return names?.includes(name) ?? isOffered(name);
  };
}

export function cannotRewind(): TandemError {
  return new TandemError(
    'unavailable',
    'Without its mod, Tandem cannot keep a rewind. Use /rewind in "tandem attach".',
  );
}
