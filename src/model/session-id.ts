/** The prefix by which a message names a session. */
export function shortSessionId(id: string): string {
  return id.slice(0, 8);
}
