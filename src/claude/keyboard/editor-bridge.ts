import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readJsonIfAny, writePrivateFile } from '../../lib/files.ts';
import { identify } from '../../lib/processes.ts';
import { shellQuote } from '../../lib/text.ts';
import { isExecutable, systemProgram } from '../install/locate.ts';

/**
 * A script that stands in for `VISUAL`. It swaps the text of Claude's input box for one that we offer, which is the
 * only way in that takes any text as it is. With nothing on offer it is the user's own editor.
 */
export class EditorBridge {
  readonly command: string;
  readonly #offer: string;
  /** Whoever creates this file has the offer: the script, or `withdraw`. */
  readonly #claim: string;
  readonly #draft: string;
  readonly #watched: string;
  /** Holds the pid of the user's own editor. */
  readonly #editing: string;

  /** `forPrompts` opens for Ctrl+G, and `usersEditor` for Claude's commands. */
  constructor(folder: string, forPrompts: string, usersEditor: string | undefined) {
    this.#offer = join(folder, 'offer');
    this.#claim = join(folder, 'claim');
    this.#draft = join(folder, 'draft');
    this.#watched = join(folder, 'watched');
    this.#editing = join(folder, 'editing');
    const script = join(folder, 'editor');
    writePrivateFile(script, this.#script(forPrompts, usersEditor), 0o700);
    // On a file system that is mounted `noexec`, a shell can still read it.
    this.command = isExecutable(script) ? script : `/bin/sh ${script}`;
  }

  get isOnOffer(): boolean {
    return !existsSync(this.#claim);
  }

  /** While it is, every key goes to that editor. */
  get isUsersEditorOpen(): boolean {
    const pid = readJsonIfAny(this.#editing);
    if (typeof pid !== 'number') return false;
    if (identify(pid)) return true;
    rmSync(this.#editing, { force: true });
    return false;
  }

  /** Says whether a person at a terminal would see an editor that opened now. */
  setWatched(watched: boolean): void {
    if (watched) writePrivateFile(this.#watched, '');
    else rmSync(this.#watched, { force: true });
  }

  offer(text: string): void {
    rmSync(this.#draft, { force: true });
    writePrivateFile(this.#offer, text);
    rmSync(this.#claim, { force: true });
  }

  /** Takes the offer back. False if the script has taken it. */
  withdraw(): boolean {
    try {
      writeFileSync(this.#claim, '', { flag: 'wx' });
      rmSync(this.#offer);
      return true;
    } catch {
      return false;
    }
  }

  /** What the box held, once the swap is complete. */
  swappedOut(): string | undefined {
    return !existsSync(this.#offer) && existsSync(this.#draft) ? readFileSync(this.#draft, 'utf8') : undefined;
  }

  #script(forPrompts: string, usersEditor: string | undefined): string {
    const [offer, claim, draft, watched] = [this.#offer, this.#claim, this.#draft, this.#watched].map(shellQuote);
    const mv = systemProgram('mv');
    return `#!/bin/sh
case \${1##*/} in claude-prompt-*.md)
  set -C
  if [ -e ${offer} ] && { true >${claim}; } 2>/dev/null; then
    # Each program that this starts adds 2 ms to the turn.
    if [ -s "$1" ]; then ${mv} "$1" ${draft}; else true >${draft}; fi && exec ${mv} -f ${offer} "$1"
    exit 1
  fi
  set +C
esac
# On a terminal it is Claude that calls, and otherwise one of its commands.
if [ -t 0 ]; then [ -e ${watched} ] || exit 0; echo $$ >${shellQuote(this.#editing)}; exec ${forPrompts} "$@"; fi
${usersEditor ? `exec ${usersEditor} "$@"` : 'echo "No editor is set. Set VISUAL or EDITOR." >&2; exit 1'}
`;
  }
}
