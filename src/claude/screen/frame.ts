/** Claude says this before it takes the keyboard, whichever of its setting, variable and flag asked for the mode. */
export const SCREEN_READER_BANNER = '[Screen Reader Mode: on';

/** The screen at one moment. */
export interface Frame {
  lines: string[];
  /** In screen reader mode, the last lines that have scrolled off the top, as a tall dialog's do. */
  above?: string[];
  cursor: { x: number; y: number };
  title: string;
  /** Claude draws for a screen reader: plain lines, with no rules, glyphs or highlight. */
  isFlat?: boolean;
}
