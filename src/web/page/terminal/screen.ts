import { FitAddon } from '@xterm/addon-fit';
import { UnicodeGraphemesAddon } from '@xterm/addon-unicode-graphemes';
import { Terminal } from '@xterm/xterm';
import type { RemoteSession } from '../remote/remote-session.ts';

/** Narrower than this, smaller type is worth the extra columns. */
const NARROW_PX = 600;

export interface ScreenOptions {
  /** Claude has exited. */
  onExit(): void;
  /** The user wants the keyboard back: the terminal takes Tab for itself. */
  onLeave(): void;
}

/** Shows Claude's own interface in `element`, and returns the function that closes it. */
export function openScreen(element: HTMLElement, session: RemoteSession, options: ScreenOptions): () => void {
  allowScriptedStyles();
  const { fontFamily, backgroundColor, color } = getComputedStyle(element);
  const terminal = new Terminal({
    fontFamily,
    fontSize: element.clientWidth < NARROW_PX ? 11 : 13,
    theme: { background: backgroundColor, foreground: color },
    // Claude Code's own theme may be one for a light background.
    minimumContrastRatio: 3,
    allowProposedApi: true,
  });
  // Emoji must be as wide as Claude Code takes them to be.
  terminal.loadAddon(new UnicodeGraphemesAddon());
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  terminal.open(element);
  fit.fit();

  terminal.attachCustomKeyEventHandler((event) => {
    const leaves = event.ctrlKey && event.key === ']';
    if (leaves) options.onLeave();
    return !leaves;
  });
  terminal.onData((data) => session.tell({ type: 'terminal-input', data }));
  terminal.onResize((size) => session.tell({ type: 'terminal-resize', size }));
  const touches = new AbortController();
  scrollByTouch(element, terminal, touches.signal);
  const observer = new ResizeObserver(() => fit.fit());
  observer.observe(element);

  session.terminal = { output: (data) => terminal.write(data), exit: options.onExit };
  void session.act({ type: 'terminal-open', size: { cols: terminal.cols, rows: terminal.rows } });
  // On a phone, focus would cover half of the screen with a keyboard.
  if (!matchMedia('(pointer: coarse)').matches) terminal.focus();

  return () => {
    session.terminal = undefined;
    session.tell({ type: 'terminal-close' });
    touches.abort();
    observer.disconnect();
    terminal.dispose();
  };
}

/** xterm.js scrolls only by the wheel. A full-screen Claude scrolls itself, and so is sent the wheel's reports. */
function scrollByTouch(element: HTMLElement, terminal: Terminal, signal: AbortSignal): void {
  let lastY = 0;
  element.addEventListener(
    'pointerdown',
    ({ clientY }) => {
      lastY = clientY;
    },
    { signal },
  );
  const scroll = ({ pointerType, clientX, clientY }: PointerEvent): void => {
    const rowHeight = element.clientHeight / terminal.rows;
    const rows = pointerType === 'touch' ? Math.trunc((lastY - clientY) / rowHeight) : 0;
    lastY -= rows * rowHeight;
    if (terminal.modes.mouseTrackingMode === 'none') terminal.scrollLines(rows);
    else {
      const wheel = { deltaY: Math.sign(rows), deltaMode: WheelEvent.DOM_DELTA_LINE, clientX, clientY, bubbles: true };
      for (let left = Math.abs(rows); left > 0; left--) terminal.element?.dispatchEvent(new WheelEvent('wheel', wheel));
    }
  };
  element.addEventListener('pointermove', scroll, { signal });
}

/**
 * xterm.js styles itself in two ways that the content security policy forbids, and has no option for a nonce. So style
 * elements that a script creates get the page's nonce, and spans' style attributes go through the CSS object
 * model. Markup gains nothing by this, as the parser calls neither.
 */
function allowScriptedStyles(): void {
  const nonce = document.querySelector<HTMLLinkElement>('link[rel=stylesheet]')?.nonce ?? '';
  document.createElement = (tag: string): HTMLElement => {
    const element = Document.prototype.createElement.call(document, tag);
    if (tag === 'style') element.nonce = nonce;
    if (tag === 'span') element.setAttribute = setAttribute;
    return element;
  };
}

function setAttribute(this: HTMLElement, name: string, value: string): void {
  if (name === 'style') this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
}
