import type { Scene, Session, Terminal } from '../../support/index.ts';
import type { Setup, TerminalSize } from '../draw/setup.ts';
import { type Call, callsOf, type View } from '../record.ts';
import { Author } from './author.ts';
import { CardDesk } from './card-desk.ts';
import { ClaudeStatus } from './claude-status.ts';
import { Floor } from './floor.ts';
import { Person } from './person.ts';
import { editorItems, followLog, logItems } from './viewers.ts';
import type { Vigil } from './vigil.ts';

/** Claude's status file can lag by a second, so only after this does an idle Claude show that a call will not ask. */
const STATUS_LAG_MS = 1500;

/** One live session and everybody around it. */
export class Stage {
  readonly author: Author;
  readonly claude: ClaudeStatus;
  readonly floor: Floor;
  readonly desk = new CardDesk(this);
  /** What everybody did, for the report of a fault. */
  readonly diary: { at: number; what: string }[] = [];
  terminal: Terminal | undefined;
  person: Person | undefined;
  follower: ReturnType<typeof followLog> | undefined;
  /** Where the present round begins in the editor's stream. */
  mark = 0;
  private logMark = 0;

  constructor(
    readonly world: Scene,
    readonly session: Session,
    readonly setup: Setup,
    readonly vigil: Vigil,
    private readonly command: string[],
  ) {
    this.claude = new ClaudeStatus(world.home.configDir);
    this.floor = new Floor(vigil, () => this.pending.some((call) => this.mayAsk(call)));
    this.author = new Author(world.home.cwd, setup.subscription, async (call) => {
      await this.floor.beforeCall(call).catch(() => {});
      if (call.shape.kind === 'slow command') void this.desk.attend(call);
    });
  }

  /** The present round's calls that have gone out, and of which the model has heard nothing. */
  get pending() {
    const round = this.author.rounds.at(-1);
    return round ? callsOf(round).filter(({ sentAt, results }) => sentAt && !results[0]) : [];
  }

  get isIdle() {
    const status = this.claude.read()?.status;
    return status !== 'busy' && status !== 'waiting';
  }

  note(what: string) {
    this.diary.push({ at: performance.now(), what });
  }

  async tandem(args: string[], input?: string) {
    this.note(`tandem ${args.join(' ')}`);
    const running = this.world.tandem(args, { command: this.command, input });
    const result = await this.vigil.inTime(running, `tandem ${args[0]}`);
    this.note(`tandem ${args[0]} exited with ${result.code}: ${(result.stderr + result.stdout).slice(0, 200).trim()}`);
    return result;
  }

  beginRound() {
    this.mark = this.session.mark();
    this.logMark = this.follower?.events.length ?? 0;
  }

  /** What the live viewers show of the present round. */
  views(): View[] {
    const editor: View = { name: 'the editor', items: editorItems(this.session, { after: this.mark }) };
    const events = this.follower?.events.slice(this.logMark);
    return events ? [editor, { name: 'log --follow', items: logItems(events) }] : [editor];
  }

  /** Starts the script's log, at first and again after a kill. */
  async follow() {
    if (!this.setup.script || this.follower?.hasEnded === false) return;
    const follower = followLog(this.world, this.command, this.session.id);
    this.follower = follower;
    this.logMark = 0;
    await this.vigil.until(() => follower.events[0], 'the log to begin');
  }

  async attach(size: TerminalSize) {
    const { vigil } = this;
    try {
      if (this.terminal) return this.terminal.resize(size.cols, size.rows);
    } catch {
      // Its PTY closes a moment before its exit is told.
      await vigil.until(() => !this.terminal, 'the terminal to exit');
    }
    const terminal = this.world.terminal(['attach', this.session.id], { command: this.command, ...size });
    const person = this.setup.person ? new Person(terminal, vigil) : undefined;
    Object.assign(this, { terminal, person });
    // It ends with a killed Claude or host.
    void terminal.exited.then(() => Object.assign(this, { terminal: undefined, person: undefined }));
    await vigil.until(() => (person ? person.box : terminal.output()), 'the terminal to attach');
  }

  private mayAsk({ sentAt = 0, isRunning, message }: Call) {
    return !isRunning && !message.isDiscarded && !(performance.now() - sentAt > STATUS_LAG_MS && this.isIdle);
  }
}
