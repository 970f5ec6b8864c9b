import headless from '@xterm/headless';

/** The modes that a terminal is left in after this output. */
export async function stateAfter(output: string) {
  const xterm = new headless.Terminal({ allowProposedApi: true });
  await new Promise<void>((resolve) => xterm.write(output, resolve));
  const isCursorHidden = output.lastIndexOf('\x1b[?25l') > output.lastIndexOf('\x1b[?25h');
  return { ...xterm.modes, screen: xterm.buffer.active.type, isCursorHidden };
}
