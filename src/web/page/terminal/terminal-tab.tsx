import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { RemoteSession } from '../remote/remote-session.ts';

/** What Claude's interface needs and a phone's keyboard lacks. */
const KEYS = [
  { face: 'Esc', name: 'Esc', data: '\x1b' },
  { face: 'Tab', name: 'Tab', data: '\t' },
  { face: '⇧Tab', name: 'Shift+Tab', data: '\x1b[Z' },
  { face: '^C', name: 'Ctrl+C', data: '\x03' },
  { face: '←', name: 'Left', data: '\x1b[D' },
  { face: '↑', name: 'Up', data: '\x1b[A' },
  { face: '↓', name: 'Down', data: '\x1b[B' },
  { face: '→', name: 'Right', data: '\x1b[C' },
  { face: '↵', name: 'Enter', data: '\r' },
];

export function TerminalTab({ session }: { session: RemoteSession }): VNode {
  const screen = useRef<HTMLDivElement>(null);
  const [exited, setExited] = useState(false);
  const [starts, setStarts] = useState(0);

  useEffect(() => {
    let close: (() => void) | undefined;
    let wanted = true;
    setExited(false);
    const onLeave = (): void => document.getElementById('chat-tab')?.focus();
    // xterm.js is as large as the rest of the page, and most visits never need it.
    import('./screen.ts').then(
      ({ openScreen }) => {
        if (wanted && screen.current)
          close = openScreen(screen.current, session, { onLeave, onExit: () => setExited(true) });
      },
      () => session.report('The terminal could not be loaded. Reload the page.'),
    );
    return () => {
      wanted = false;
      close?.();
    };
  }, [session, session.joinings, starts]);

  return (
    <div class="terminal-tab" role="tabpanel" aria-label="Terminal">
      {exited && (
        <p class="banner warning" role="status">
          <span>Claude Code has exited.</span>
          <button type="button" onClick={() => setStarts(starts + 1)}>
            Start it again
          </button>
        </p>
      )}
      <div class="screen" ref={screen} />
      <p class="terminal-hint">Ctrl+] moves the keyboard out of the terminal.</p>
      <div class="keys">
        {KEYS.map(({ face, name, data }) => (
          <button
            key={name}
            type="button"
            aria-label={name}
            // Taking the focus would close the phone's keyboard.
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => session.tell({ type: 'terminal-input', data })}
          >
            {face}
          </button>
        ))}
      </div>
    </div>
  );
}
