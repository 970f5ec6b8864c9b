import { log } from '../../lib/log.ts';
import type { Card } from '../../model/cards.ts';
import type { SlashCommand, UsageLimit } from '../../model/session.ts';
import type { HookEvent } from '../hooks/events.ts';
import type { InferredSource } from '../inferred/inferred-source.ts';
import { modesDisabledIn } from '../install/settings.ts';
import type { ModLink } from '../mod/link.ts';
import type { ModSource } from '../mod/mod-source.ts';
import type { ListedCommand, Measure, Report } from '../mod/protocol.ts';
import type { ClaudeProcess } from '../process/instance.ts';
import { policyObstacle } from '../process/preflight.ts';
import type { Emit, ModAbsence, Source, TextBefore } from '../stream/events.ts';
import type { Output } from '../stream/output.ts';
import type { Work } from '../stream/work.ts';
import { COMMANDS_AGAIN_MS, FLASH_MS, MOD_LINK_MS, UNRESPONSIVE_MS } from '../timing.ts';
import type { TranscriptMarker } from '../transcript/decode/entries.ts';

const REPLY_HOOKS: HookEvent['type'][] = ['streamed', 'call-announced', 'stopped', 'failed'];

interface Dependencies {
  process: ClaudeProcess;
  link: ModLink;
  /** Why no mod was offered to this Claude, if none was. */
  withheld: ModAbsence | undefined;
  mod: ModSource;
  inferred: InferredSource;
  output: Output;
  work: Work;
  emit: Emit;
  isOffered(builtIn: string): boolean;
}

/** Goes by the mod for as long as that is linked, and by inference before and after. */
export class Sources implements Source {
  readonly #deps: Dependencies;
  readonly #obstructed = new AbortController();
  #current: Source;
  #hadMod = false;
  #describing: NodeJS.Timeout | undefined;

  constructor(deps: Dependencies) {
    const { link, work, output, mod, inferred, process } = deps;
    this.#deps = deps;
    this.#current = inferred;
    output.isEarly = (record) => this.hasMod && mod.isEarly(record);
    work.catchUp = async () => (this.hasMod ? mod.sync() : undefined);
    process.input.fillEmptyBox = (text) => this.#fill(text);
    link.changed.on(() => this.#choose());
    link.reported.on((report) => this.#take(report));
    work.ended.on(() => this.#choose());
    this.#choose();
  }

  get hasMod(): boolean {
    return this.#current === this.#deps.mod;
  }

  /** Aborts, with the error, if a policy keeps Tandem from working with this Claude. */
  get obstructed(): AbortSignal {
    return this.#obstructed.signal;
  }

  /** Gives a mod that is loading time to link up, and says so if there can be none. */
  async awaitMod(signal: AbortSignal): Promise<void> {
    const { link, withheld, process, emit } = this.#deps;
    const timeoutMs = MOD_LINK_MS - (Date.now() - (process.start()?.at ?? 0));
    if (!withheld && timeoutMs > 0) await link.changed.until(() => link.isUp, { signal, timeoutMs });
    if (!link.isUp && !signal.aborted && (withheld || this.#hadMod))
      emit({ type: 'mod-absent', cause: withheld ?? 'lost' });
  }

  /** Brings the session's cost up to date. False where Claude Code cannot be asked. */
  async measure(): Promise<boolean> {
    const { link, process, emit } = this.#deps;
    await this.awaitMod(process.terminal.gone);
    const measure = link.isUp ? await link.order('measure', null).catch(() => undefined) : undefined;
    if (measure) emitMeasure(measure, emit);
    return measure?.cost !== undefined;
  }

  describeAgain(): void {
    for (const ms of COMMANDS_AGAIN_MS) setTimeout(() => this.#describeIn(0), ms).unref();
  }

  noteHook(event: HookEvent): void {
    const { link, withheld, emit } = this.#deps;
    // Claude loads its mods before it asks the model, however long that takes.
    if (REPLY_HOOKS.includes(event.type) && !link.isUp && !withheld && !this.#hadMod)
      emit({ type: 'mod-absent', cause: 'not-loaded' });
    this.#current.noteHook(event);
  }

  noteMarker(marker: TranscriptMarker): void {
    this.#current.noteMarker(marker);
  }

  awaitText(kind: Card['kind'], agentId?: string): TextBefore {
    const { mod, inferred } = this.#deps;
    const [withMod, without] = [this.hasMod && mod.awaitText(), inferred.awaitText(kind, agentId)];
    return (callIds) => (withMod && this.hasMod ? withMod : without)(callIds);
  }

  #choose(): void {
    const { link, mod, inferred, output, work, process } = this.#deps;
    // A mod that links up again in mid-turn has lost some reports, and would repeat some of the transcript.
    const hasWholeTurn = this.hasMod || !work.isOn || (!this.#hadMod && !output.hasReplied);
    const next = link.isUp && hasWholeTurn ? mod : inferred;
    if (next === this.#current || process.terminal.gone.aborted) return;
    this.#current = next;
    process.terminal.reported = undefined;
    if (next === inferred) {
      mod.standDown();
      if (work.phase === 'running') work.tell({ type: 'progress' });
      output.read();
      return;
    }
    this.#hadMod = true;
    link
      .order('setEditor', process.usersVisual ?? null)
      .catch((error: unknown) => log.error('VISUAL was not reset', error));
    this.describeAgain();
    link.order('policy', null).then(
      (settings) => {
        const obstacle = policyObstacle(settings.strictPluginOnlyCustomization);
        if (obstacle) this.#obstructed.abort(obstacle);
        this.#deps.emit({ type: 'modes-disabled', modes: modesDisabledIn([settings]) });
      },
      (error: unknown) => log.error('Claude Code did not tell its policy', error),
    );
  }

  #take(report: Report): void {
    const { mod, process, emit } = this.#deps;
    if (!this.hasMod) return;
    if (report.type === 'state') {
      const { status, waitingFor = '' } = report.state;
      process.terminal.reported = { status, waitingFor, isReported: true };
      process.terminal.changed.emit();
      // A command or a picker may have changed the model, the folder or the commands.
      if (status === 'idle') this.#describeIn(FLASH_MS);
    } else if (report.type === 'measure') emitMeasure(report.measure, emit);
    else {
      // A new conversation's rows must find its file being followed.
      if (report.type === 'row' ? report.role === 'user' : report.type === 'record') process.collect();
      mod.take(report);
    }
  }

  #describeIn(ms: number): void {
    const { link, emit, isOffered } = this.#deps;
    clearTimeout(this.#describing);
    this.#describing = setTimeout(() => askForFacts(link, emit, isOffered), ms).unref();
  }

  /** A Claude that stands still has its box tidied later, and the editor's way then says what is wrong. */
  async #fill(text: string): Promise<boolean> {
    const { link, process } = this.#deps;
    let isFilled: boolean | undefined;
    if (!this.hasMod) return false;
    void link
      .order('fill', text)
      .catch(() => false)
      .then((answer) => {
        isFilled = answer;
        process.terminal.changed.emit();
      });
    await process.terminal.changed.until(() => isFilled !== undefined, { timeoutMs: UNRESPONSIVE_MS });
    return isFilled === true;
  }
}

/** Asks Claude Code how it runs, of which it announces no change. `isOffered` picks among its built-in commands. */
async function askForFacts(link: ModLink, emit: Emit, isOffered: (name: string) => boolean): Promise<void> {
  try {
    const { model, folder, measure, commands } = await link.order('describe', null);
    emit({ type: 'model', model });
    emit({ type: 'moved', folder });
    emitMeasure(measure, emit);
    const offered = commands.filter(({ name, source }) => source !== 'builtin' || isOffered(name));
    emit({ type: 'commands', commands: offered.map(asTyped) });
  } catch (error) {
    if (link.isUp) log.error('Claude Code did not describe itself', error);
  }
}

function emitMeasure({ conversationId, context, cost, rateLimits }: Measure, emit: Emit): void {
  const limit = (window: string): UsageLimit | undefined => {
    const { percentUsed, resetsAt } = rateLimits.find(({ kind }) => kind === window) ?? {};
    if (percentUsed === undefined) return undefined;
    return { usedPercent: percentUsed, resetsAt: resetsAt ? Math.round(Date.parse(resetsAt) / 1000) : undefined };
  };
  const limits = { fiveHour: limit('five_hour'), weekly: limit('seven_day') };
  if (cost) emit({ type: 'cost', conversationId, usd: cost.usd });
  emit({
    type: 'status',
    facts: { usage: { contextUsed: context.tokens ?? 0, contextSize: context.window, ...limits } },
  });
}

/** A server's prompt is listed as `server:prompt (MCP)`. Editors end a name at a space, so it goes by its other one. */
function asTyped({ name, description }: ListedCommand): SlashCommand {
  const [, server, prompt] = /^(.+):(\S+) \(MCP\)$/.exec(name) ?? [];
  return { name: server ? `mcp__${server.replace(/[^\w-]/g, '_')}__${prompt}` : name, description };
}
