import { asFields, asText } from '../../lib/fields.ts';
import { sizeOf } from '../../lib/files.ts';
import { hasEnded, type ToolCall } from '../../model/tools.ts';
import { LAST_RECORDS_MS, LAUNCH_RECORD_MS } from '../timing.ts';
import { blocksOf, bounded, markdown } from '../tools/content.ts';
import { launchIn } from '../tools/launches.ts';
import type { TranscriptDecoder } from './decode/decoder.ts';
import type { TranscriptEntry } from './decode/entries.ts';
import { type TranscriptRecord, timeOf } from './file/records.ts';
import { SubagentFiles, type SubagentPlace } from './file/subagent-files.ts';
import { TranscriptTail } from './file/tail.ts';
import { type IsEarly, Subagent } from './subagent.ts';

const NO_LIMIT = Number.POSITIVE_INFINITY;

/** A workflow's run, by the call that last started it. */
interface Run {
  callId: string;
  taskId: string;
}

interface Live {
  isEarly: IsEarly;
  isShown(callId: string): boolean;
}

/** The subagents, teammates and workflow agents of one transcript. Each has a transcript of its own. */
export class Subagents {
  #files: SubagentFiles;
  readonly #cwd: string;
  /** Unset for a stored transcript. */
  readonly #live: Live | undefined;
  readonly #isEarly: IsEarly;
  readonly #known = new Map<string, Subagent>();
  /** The ids of those that may still write, each with the time that it was first heard of. */
  readonly #working = new Map<string, number>();
  /** Teammates outlast the call that started them. */
  readonly #teammates = new Set<Subagent>();
  readonly #runs = new Map<string, Run>();
  readonly #pastBytes = new Map<string, number>();

  /** For a replay, `upTo` is the time after which their records are left unread. */
  constructor(transcriptPath: string, cwd: string, live?: Live, upTo = NO_LIMIT) {
    this.#isEarly = live?.isEarly ?? ((record) => timeOf(record) > upTo);
    this.#live = live;
    this.#files = new SubagentFiles(transcriptPath);
    this.#cwd = cwd;
  }

  /** The transcripts that may still grow. */
  get paths(): string[] {
    return [...this.#working.keys()].flatMap((id) => {
      const subagent = this.#known.get(id);
      return subagent ? this.#files.transcriptOf(subagent.place) : [];
    });
  }

  moveTo(transcriptPath: string): void {
    this.#files = new SubagentFiles(transcriptPath);
    for (const { place, tail } of this.#known.values()) tail.moveTo(this.#files.transcriptOf(place));
  }

  /** Leaves out what has been written so far, as Claude can wake a subagent of an earlier run. */
  skipPast(): void {
    for (const place of this.#files.all()) this.#pastBytes.set(place.id, sizeOf(this.#files.transcriptOf(place)));
  }

  nameOf(agentId: string): string | undefined {
    const subagent = this.#find(agentId);
    const { description, agentType, name, teamName } = subagent ? this.#files.descriptionOf(subagent.place) : {};
    return asText(teamName && name) || asText(description) || asText(agentType) || undefined;
  }

  wordsOf(agentId: string): string {
    return this.#known.get(agentId)?.words ?? '';
  }

  follow(agentId: string): void {
    if (!this.#working.has(agentId)) this.#working.set(agentId, performance.now());
  }

  /** Decodes a record of the parent, with all that a subagent did coming before the end of its call. */
  *decode(record: TranscriptRecord, decoder: TranscriptDecoder): Generator<TranscriptEntry> {
    // A stored subagent's file also holds the runs that it was resumed for later.
    const until = this.#live ? NO_LIMIT : timeOf(record);
    this.#noteLaunch(record);
    // A handed-back report reaches Claude as a message, a whole turn before the notice that the subagent has ended.
    const sender = this.#known.get(asText(asFields(record.origin).senderTaskId));
    if (sender) yield* this.#read(sender, until);
    if (sender?.handedBack) yield* this.#expand(decoder.completeSubagent(sender.parentId), until);
    yield* this.#expand(decoder.decode(record), until);
  }

  /** Whether it is one that a call has set to work, and not a helper of Claude Code's own. */
  isFollowed(agentId: string): boolean {
    return this.#working.has(agentId);
  }

  /** The subagent, once its news may be told. It starts before its parent's call is written, and waits for that. */
  ifDue(id: string): Subagent | undefined {
    const since = this.#working.get(id);
    const subagent = this.#find(id);
    if (since === undefined || !subagent) return undefined;
    const run = this.#runs.get(subagent.place.runId ?? '');
    subagent.parentId ||= run?.callId ?? asText(this.#files.descriptionOf(subagent.place).toolUseId);
    const { parentId, isLaunched } = subagent;
    const isDue = parentId ? this.#live?.isShown(parentId) : performance.now() - since > LAUNCH_RECORD_MS;
    return isLaunched || isDue ? subagent : undefined;
  }

  /** The news of each subagent. */
  *read(): Generator<TranscriptEntry> {
    for (const id of this.#working.keys()) {
      const subagent = this.ifDue(id);
      if (subagent) yield* this.#read(subagent, NO_LIMIT);
    }
  }

  /** For a stored transcript: what its teammates were set to do by the time of this record. */
  *teammatesUpTo(record: TranscriptRecord): Generator<TranscriptEntry> {
    for (const teammate of this.#teammates) yield* this.#read(teammate, timeOf(record));
  }

  /** Ends all that is open, for a transcript that will not go on. */
  *end(decoder: TranscriptDecoder): Generator<TranscriptEntry> {
    for (const teammate of this.#teammates) yield* this.#finish(teammate, NO_LIMIT);
    yield* this.#expand(decoder.end(), NO_LIMIT);
  }

  #noteLaunch({ toolUseResult, message }: TranscriptRecord): void {
    const launch = launchIn(toolUseResult);
    const callId = launch && asText(blocksOf(asFields(message).content)[0]?.tool_use_id);
    if (!callId) return;
    if (launch.kind === 'workflow') {
      this.#runs.set(launch.runId, { callId, taskId: launch.id });
      return;
    }
    const subagent = this.#find(launch.id) ?? this.#at({ id: launch.id });
    subagent.parentId = callId;
    subagent.isLaunched = true;
    this.follow(launch.id);
    if (launch.kind === 'teammate') this.#teammates.add(subagent);
  }

  /** Puts the rest of a subagent's calls before the entry that ends its own. */
  *#expand(entries: TranscriptEntry[], until: number): Generator<TranscriptEntry> {
    for (const entry of entries) {
      if (entry.type === 'task-finished') {
        const teammate = this.#known.get(entry.taskId);
        if (teammate && this.#teammates.delete(teammate)) yield* this.#finish(teammate, until);
      }
      // Claude is told of a workflow's end, and never of its agents'.
      if (entry.type === 'task-reported')
        for (const { place } of this.#agentsOfRun(({ taskId }) => taskId === entry.taskId))
          yield { type: 'task-reported', taskId: place.id };
      if (entry.type === 'tool' && hasEnded(entry.call)) yield* this.#endCall(entry.call, until);
      else yield entry;
    }
  }

  *#endCall(call: ToolCall, until: number): Generator<TranscriptEntry> {
    const agents = this.#agentsOfRun(({ callId }) => callId === call.id);
    for (const agent of agents) agent.parentId = call.id;
    const own = agents.length > 0 ? undefined : this.#startedBy(call.id);
    const giveUpAt = this.#live && call.status === 'completed' ? performance.now() + LAST_RECORDS_MS : 0;
    for (const subagent of own ? [own] : agents) yield* this.#finish(subagent, until, giveUpAt);
    yield { type: 'tool', call: own?.handedBack ? { ...call, result: markdown(bounded(own.handedBack)) } : call };
    if (own) own.handedBack = '';
  }

  *#finish(subagent: Subagent, until: number, giveUpAt = 0): Generator<TranscriptEntry> {
    yield* this.#read(subagent, until);
    while (!subagent.looksComplete && performance.now() < giveUpAt) {
      yield { type: 'lagging' };
      yield* this.#read(subagent, until);
    }
    for (const entry of this.#expand(subagent.decoder.end(), until)) yield* subagent.take(entry);
    this.#working.delete(subagent.place.id);
  }

  *#read(subagent: Subagent, until: number): Generator<TranscriptEntry> {
    for (const record of subagent.records(until, this.#isEarly)) {
      for (const entry of this.decode(record, subagent.decoder)) yield* subagent.take(entry);
    }
  }

  #startedBy(callId: string): Subagent | undefined {
    for (const id of this.#working.keys()) {
      const subagent = this.#known.get(id);
      if (subagent?.parentId === callId && !this.#teammates.has(subagent)) return subagent;
    }
    return undefined;
  }

  #agentsOfRun(isIt: (run: Run) => boolean): Subagent[] {
    const [runId] = [...this.#runs].find(([, run]) => isIt(run)) ?? [];
    return runId ? this.#files.agentsOf(runId).map((place) => this.#at(place)) : [];
  }

  #find(id: string): Subagent | undefined {
    const place = this.#known.get(id)?.place ?? this.#files.find(id);
    return place && this.#at(place);
  }

  #at(place: SubagentPlace): Subagent {
    const known = this.#known.get(place.id);
    if (known) return known;
    const past = this.#pastBytes.get(place.id);
    const subagent = new Subagent(place, new TranscriptTail(this.#files.transcriptOf(place), past), this.#cwd);
    subagent.isLaunched = past !== undefined;
    this.#known.set(place.id, subagent);
    return subagent;
  }
}
