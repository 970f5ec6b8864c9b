import { join } from 'node:path';
import { isTrusted } from '../../claude/install/trust.ts';
import { newWorktreeName } from '../../claude/install/worktree.ts';
import { attachmentFolderIn } from '../../claude/keyboard/prompt-text.ts';
import type { ClaudeArguments } from '../../claude/process/arguments.ts';
import { withoutStrayPrompts } from '../../claude/process/invocation.ts';
import { claudeEnvironment } from '../../claude/process/launch.ts';
import type { Claude, Owner } from '../../claude/run/claude.ts';
import { startClaude } from '../../claude/run/start.ts';
import type { Exit } from '../../claude/screen/terminal.ts';
import { findTranscript } from '../../claude/transcript/file/locations.ts';
import { TandemError } from '../../lib/errors.ts';
import { log } from '../../lib/log.ts';
import { Emitter, Serial } from '../../lib/waiting.ts';
import type { Choices, SessionSpec, TerminalSize } from '../../model/session.ts';
import { findConversation, heldElsewhere, openElsewhere, type StoredConversation } from '../../store/history.ts';

/** With no terminal attached. Tall, so that a panel or a list fits whole. */
const UNSEEN_SIZE: TerminalSize = { cols: 120, rows: 80 };

export interface ClaudeRunnerOptions {
  spec: SessionSpec;
  /** Throws where the conversation cannot go on. */
  specForStart(stored: StoredConversation | undefined): SessionSpec;
  given: ClaudeArguments;
  folder: string;
  choicesForStart(): Choices;
  nameForStart(): string | undefined;
  owner: Owner;
}

/** Keeps at most one Claude running for a session, and resumes the conversation in each new one. */
export class ClaudeRunner {
  readonly started = new Emitter<Claude>();
  /** Claude has gone although nobody here asked it to. */
  readonly lost = new Emitter<Exit>();
  readonly #options: ClaudeRunnerOptions;
  readonly #steps = new Serial();
  #claude: Claude | undefined;
  #size = UNSEEN_SIZE;
  #starts = 0;
  #isFirstStart = true;
  #isClosed = false;
  #hasGotTrust = false;
  #isModForbidden = false;

  constructor(options: ClaudeRunnerOptions) {
    this.#options = options;
  }

  get claude(): Claude | undefined {
    return this.#claude?.process.terminal.gone.aborted ? undefined : this.#claude;
  }

  /** The running Claude, started if need be. */
  ensure(): Promise<Claude> {
    return this.#steps.run(() => this.claude ?? this.#start());
  }

  stop(): Promise<void> {
    return this.#steps.run(() => this.#claude?.stop());
  }

  close(): Promise<void> {
    this.#isClosed = true;
    void this.claude?.stop();
    return this.stop();
  }

  resize(size: TerminalSize = UNSEEN_SIZE): void {
    this.#size = size;
    this.claude?.process.terminal.resize(size);
  }

  async #start(): Promise<Claude> {
    const { given, folder, owner } = this.#options;
    await this.#claude?.ended;
    if (this.#isClosed) throw new TandemError('host-closing', 'The session is ending.');
    const stored = await findConversation(this.#options.spec.id);
    const spec = this.#options.specForStart(stored);
    const worktree = this.#worktreeFor(stored);
    // A stored conversation has its name in it.
    const name = stored ? undefined : this.#options.nameForStart();
    const args = [
      ...this.#conversationArguments(stored),
      ...(this.#isFirstStart ? given.rest : withoutStrayPrompts(given.rest)),
    ];
    if (name) args.push(`--name=${name}`);
    if (worktree) args.push(`--worktree=${worktree}`);
    if (given.prompt !== undefined && this.#isFirstStart) args.push('--', given.prompt);
    // Asked for a worktree in a folder that is not trusted, Claude exits. So one is started only to show its dialog.
    const lacksTrust = worktree && !this.#hasGotTrust && !isTrusted(spec.cwd, claudeEnvironment(spec));
    const claude = await startClaude({
      spec,
      owner,
      choices: this.#options.choicesForStart(),
      args: lacksTrust ? [] : args,
      given,
      folder: join(folder, String(++this.#starts)),
      attachmentFolder: attachmentFolderIn(folder),
      size: this.#size,
      isWatched: this.#size !== UNSEEN_SIZE,
      isModForbidden: this.#isModForbidden,
      onlyUntilStarted: lacksTrust ? () => this.#noteTrust() : undefined,
    });
    this.#claude = claude;
    claude.process.terminal.resize(this.#size);
    this.started.emit(claude);
    void claude.ended.then((exit) => {
      this.#isFirstStart &&= !claude.process.hasStarted();
      this.#isModForbidden ||= claude.hasRefusedMod;
      if (claude.hasRefusedMod) this.#startAgain();
      else if (!claude.wasStopped) this.lost.emit(exit);
    });
    return claude;
  }

  #noteTrust(): void {
    if (this.#hasGotTrust) return;
    this.#hasGotTrust = true;
    void this.stop();
    this.#startAgain();
  }

  #startAgain(): void {
    this.ensure().catch((error: unknown) => log.error('Claude did not start again', error));
  }

  /** A conversation goes back into its worktree by itself, and the flag would take it to another. */
  #worktreeFor(stored: StoredConversation | undefined): string | undefined {
    const { spec, given } = this.#options;
    if (stored) return this.#isFirstStart ? spec.worktree : undefined;
    // Without a name, each start would make another.
    return (
      spec.worktree ?? (given.worktree === true ? newWorktreeName({ id: spec.id, cwd: spec.cwd }) : given.worktree)
    );
  }

  #conversationArguments(stored: StoredConversation | undefined): string[] {
    const { spec, given } = this.#options;
    const holder = stored && openElsewhere(stored);
    if (holder) throw heldElsewhere(holder, stored.resumeId);
    if (stored) return ['--resume', stored.resumeId];
    const id = given.sessionId ?? spec.id;
    // A first prompt that was blocked leaves a transcript with no conversation in it, which takes the id all the same.
    if (given.resumeArgs.length === 0) return [id === spec.id && findTranscript(id) ? '--resume' : '--session-id', id];
    return [...(given.sessionId ? ['--session-id', given.sessionId] : []), ...given.resumeArgs];
  }
}
