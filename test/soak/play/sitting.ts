import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../../src/lib/errors.ts';
import { userText } from '../../support/clients.ts';
import type { Card, Editor, ModelRequest, Scene, Terminal } from '../../support/index.ts';
import { inScene } from '../../support/scene.ts';
import { check, Fault } from '../checks/fault.ts';
import { checkEachOnce } from '../checks/prompts.ts';
import { checkText, shownLines } from '../checks/text.ts';
import { WaitWatch } from '../checks/waits.ts';
import { keybindingsFile, type Setup, settingsFile, type TerminalSize } from '../draw/setup.ts';
import { plainStep, type Step } from '../draw/steps.ts';
import { isOwed, type Message } from '../record.ts';
import { Author } from './author.ts';
import { startingFiles } from './calls.ts';
import { CardDesk } from './card-desk.ts';
import { ClaudeStatus } from './claude-status.ts';
import { EditorView } from './editor-view.ts';
import { User } from './user.ts';
import { Vigil } from './vigil.ts';

export interface SittingOptions {
  setup: Setup;
  /** Each step with its number. */
  steps: [number, Step][];
  /** The path of `bin/tandem.js`. */
  tandem: string;
  slackMs: number;
  /** Ends the sitting after its present turn. */
  signal: AbortSignal;
  onTurn(): void;
}

export interface Failure {
  error: unknown;
  step: number;
  /** Tandem's logs, the wire, what the model said, and the attached screen. */
  evidence: string;
}

const FRAMES_IN_EVIDENCE = 150;

/** One session in a home of its own, from `session/new` to loading it again. It ends at its first fault. */
export class Sitting {
  readonly author: Author;
  modeChanges = 0;
  private readonly vigil = new Vigil();
  private readonly command: string[];
  private readonly editors: Editor[] = [];
  private terminal: Terminal | undefined;
  private look: (() => void) | undefined;
  private step = 0;

  constructor(private readonly options: SittingOptions) {
    this.author = new Author(options.setup.subscription);
    this.command = [process.execPath, options.tandem];
  }

  run(): Promise<Failure | undefined> {
    const { setup } = this.options;
    const script = (request: ModelRequest) =>
      this.author.reply(request).catch((error) => {
        this.vigil.fail(error);
        return [];
      });
    const home = { settings: settingsFile(setup), subscription: setup.subscription, files: startingFiles() };
    return inScene(script, { ...home, keepRequests: false }, (world) =>
      this.play(world)
        .then(
          () => undefined,
          (error) => ({ error, step: this.step, evidence: this.evidence(world) }),
        )
        .finally(() => {
          this.vigil.stop();
          // They have been reported as a fault, and the scene would throw them again.
          for (const { problems } of this.editors) problems.length = 0;
        }),
    );
  }

  private async play(world: Scene) {
    const { author, vigil, command } = this;
    const { setup, steps, slackMs, signal, onTurn } = this.options;
    author.folder = world.home.cwd;
    const keybindings = keybindingsFile(setup);
    if (keybindings) writeFileSync(join(world.home.configDir, 'keybindings.json'), JSON.stringify(keybindings));
    vigil.start(() => this.lookAround());

    const editor = await this.openEditor(world, (card) => vigil.guard(() => desk.receive(card)));
    const session = await vigil.inTime(editor.newSession({ mode: null }), 'a new session');
    const view = new EditorView(session);
    const desk = new CardDesk(session, view, author, (args) => world.tandem(args, { command }), !!setup.terminal);
    const claude = new ClaudeStatus(world.home.configDir);
    const watch = new WaitWatch(slackMs);
    this.look = () => {
      const turn = author.turns.at(-1);
      // A startup dialog is held back until the first prompt.
      if (!turn || desk.showsOffer) return;
      const pending = [...author.calls.values()].filter(({ message, results }) => message.turn === turn && !results[0]);
      const status = claude.read()?.status;
      watch.see({ now: performance.now(), status, pending, open: desk.open, cardsSoFar: desk.count });
    };

    const user = new User({ world, session, view, author, desk, claude, vigil });
    for (const [number, step] of steps) {
      if (signal.aborted) return;
      this.step = number;
      if (step.terminal) await this.attach(world, session.id, step.terminal);
      await user.play(number, step);
      this.modeChanges = user.modeChanges;
      onTurn();
    }
    // One more turn shows that the session has recovered, and sweeps up after a killed host.
    if (author.turns.at(-1)?.isDisrupted) await user.play(this.step + 1, plainStep('default'));

    this.terminal?.kill('SIGHUP');
    await this.leave(world, editor);
    await this.checkHistory(world, session.id);
  }

  private lookAround() {
    const [problem] = this.editors.flatMap(({ problems }) => problems);
    check(!problem, 'protocol', `${problem}`);
    this.look?.();
    return Math.max(this.editors.at(-1)?.frames.at(-1)?.at ?? 0, this.author.messages.at(-1)?.request.receivedAt ?? 0);
  }

  private async openEditor(world: Scene, onCard?: (card: Card) => unknown) {
    const opening = world.editor({ command: this.command, args: ['acp'], profile: this.options.setup.editor, onCard });
    const editor = await this.vigil.inTime(opening, 'the agent to start');
    this.editors.push(editor);
    return editor;
  }

  private async attach(world: Scene, sessionId: string, size: TerminalSize) {
    const attached = this.terminal;
    try {
      if (attached) return attached.resize(size.cols, size.rows);
    } catch {
      // Its PTY closes a moment before its exit is told.
      await this.vigil.until(() => !this.terminal, 'the terminal to exit');
    }
    const terminal = world.terminal(['attach', sessionId], { command: this.command, ...size });
    this.terminal = terminal;
    // It ends with a killed Claude or host.
    void terminal.exited.then(() => {
      this.terminal = undefined;
    });
    await this.vigil.until(() => terminal.output(), 'the terminal to attach');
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

  /** Loaded again, the session shows every undisturbed turn whole, once and in order. */
  private async checkHistory(world: Scene, sessionId: string) {
    const { turns, messages } = this.author;
    const editor = await this.openEditor(world);
    const loaded = await this.vigil.inTime(editor.loadSession(sessionId), 'the session to load');
    try {
      const isStored = (message: Message) => isOwed(message) && !message.turn.isDisrupted;
      checkText(messages, shownLines(loaded.updates()), isStored);
      checkEachOnce(turns, [userText(loaded)]);
    } catch (error) {
      throw error instanceof Fault ? new Fault(error.kind, `in the loaded session, ${messageOf(error)}`) : error;
    }
    await this.leave(world, editor);
  }

  private evidence(world: Scene) {
    const logs = join(world.home.home, '.tandem/logs');
    const clock = (at = Number.NaN) => (at ? new Date(performance.timeOrigin + at).toISOString().slice(11) : 'never');
    const said = this.author.messages.slice(-8).map(({ thread, request, passages, calls, isFaulted, isDiscarded }) => {
      const blocks = [...passages.map(({ label }) => label), ...calls.map(({ id, results }) => ({ id, results }))];
      const facts = JSON.stringify({ thread, isFaulted, isDiscarded, blocks });
      return `${clock(request.receivedAt)} to ${clock(request.endedAt)} ${facts.slice(0, 800)}`;
    });
    const frames = (this.editors.at(-1)?.frames ?? [])
      .slice(-FRAMES_IN_EVIDENCE)
      .map(
        ({ at, params, result, error }) =>
          `${clock(at)} ${JSON.stringify(params?.update ?? params ?? result ?? error).slice(0, 500)}`,
      );
    const sections = [
      ['the model', said.join('\n')],
      ["the last request's new text", this.author.lastRequest?.texts.map((text) => text.slice(0, 600)).join('\n')],
      ['the wire', frames.join('\n')],
      ['the screen', this.terminal?.screen()],
      ...(existsSync(logs) ? readdirSync(logs) : []).map((name) => [name, readFileSync(join(logs, name), 'utf8')]),
    ];
    return sections.map(([title, content]) => `── ${title} ──\n${content ?? ''}`).join('\n');
  }
}
