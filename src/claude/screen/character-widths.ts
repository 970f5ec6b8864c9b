import type { ITerminalAddon } from '@xterm/headless';

/** Gives emoji the widths that Claude Code does. With others a full line spills over, and the input box is garbled. */
export async function loadCharacterWidths(): Promise<new () => ITerminalAddon> {
  // The addon reads its table from the start of a buffer's memory, and so gets garbage from a buffer in Node's pool.
  const { poolSize } = Buffer;
  Buffer.poolSize = 0;
  const graphemes = await import('@xterm/addon-unicode-graphemes').finally(() => {
    Buffer.poolSize = poolSize;
  });
  // Loaders differ in where they put a CommonJS module's exports.
  return (graphemes.default ?? graphemes).UnicodeGraphemesAddon;
}
