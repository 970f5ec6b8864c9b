import { existsSync, readFileSync, rmSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { writePrivateFile } from '../lib/files.ts';
import { shellQuote } from '../lib/text.ts';

/**
 * A script that stands in for `VISUAL`. It swaps the text of Claude's input box for one that we offer, which is the
 * only way in that takes any text as it is. With nothing on offer it is the user's own editor.
 */
export class EditorBridge {
  readonly command: string;
  readonly #offer: string;
  readonly #draft: string;
  readonly #watched: string;

  constructor(folder: string, usersEditor: string | undefined) {
    this.command = join(folder, 'editor');
    this.#offer = join(folder, 'offer');
    this.#draft = join(folder, 'draft');
    this.#watched = join(folder, 'watched');
    writePrivateFile(this.command, this.#script(usersEditor), 0o700);
  }

  /** Says whether a person at a terminal would see an editor that opened now. */
  setWatched(watched: boolean): void {
    if (watched) writePrivateFile(this.#watched, '');
    else rmSync(this.#watched, { force: true });
  }

  offer(text: string): void {
    rmSync(this.#draft, { force: true });
    writePrivateFile(this.#offer, text);
  }

  /** Takes the offer back. False if the script has taken it: its `mv` and this cannot both succeed. */
  withdraw(): boolean {
    try {
      unlinkSync(this.#offer);
      return true;
    } catch {
      return false;
    }
  }

  /** What the box held, once the swap is complete. */
  swappedOut(): string | undefined {
    return existsSync(this.#draft) ? readFileSync(this.#draft, 'utf8') : undefined;
  }

  #script(usersEditor: string | undefined): string {
    const [offer, draft, watched] = [this.#offer, this.#draft, this.#watched].map(shellQuote);
    return `#!/bin/sh
case \${1##*/} in claude-prompt-*.md)
  if /bin/mv ${offer} ${offer}.taken 2>/dev/null; then
    /bin/mv "$1" ${draft}.new && /bin/mv ${offer}.taken "$1" && exec /bin/mv ${draft}.new ${draft}
    exit 1
  fi
esac
# On a terminal it is Claude that calls, and otherwise one of its commands.
if [ -t 0 ]; then [ -e ${watched} ] || exit 0
else ${usersEditor ? ':' : 'echo "No editor is set. Set VISUAL or EDITOR." >&2; exit 1'}
fi
exec ${usersEditor ?? 'vi'} "$@"
`;
  }
}
