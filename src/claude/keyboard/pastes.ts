// Claude Code remembers a paste until the next submit, also one that has left the box, and the middle of a long prompt
// that was cancelled counts as one. Where it finds the same text again, it tells the model that the user did not write it.

/** Less than this is never taken for a paste. */
const PASTE_CHARACTERS = 800;
const PASTE_LINES = 3;
/** Claude Code removes control characters as it submits, which is after it has looked for pastes. */
const SEAM = '\x01';
/** After each line, and in a long one before a letter or sign that no emoji or accent is joined to. */
const SEAM_PLACES = /\n(?=[\s\S])|[^\n]{400}[^\n]{0,200}?(?<!\p{Cf})(?=[\p{L}\p{N}\p{P}\p{Sm} ])/gu;

export function isPasteSized(text: string): boolean {
  return text.length > PASTE_CHARACTERS || text.split('\n', PASTE_LINES).length === PASTE_LINES;
}

/** The same prompt once it is submitted, and until then like no earlier paste. */
export function unlikeAnyPaste(text: string): string {
  return text.trimEnd().replace(SEAM_PLACES, `$&${SEAM}`) + text.slice(text.trimEnd().length);
}
