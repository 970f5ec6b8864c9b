import type { ToolCall } from '../../model/tools.ts';

const STOPPED = 'Stopped by the user.';
const REFUSED = 'Refused: ';

/** The result of a call that was refused in Claude's own dialog, with what the user said there. */
export function rejectionText(said: string | undefined): string {
  return said ? REFUSED + said : STOPPED;
}

/** Whether a call has such a result. A tool's own errors are shown as code, so none can pass for one. */
export function isRejection({ status, result: [first] }: ToolCall): boolean {
  return (
    status === 'failed' && first?.type === 'markdown' && (first.text === STOPPED || first.text.startsWith(REFUSED))
  );
}
