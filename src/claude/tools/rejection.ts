import type { ToolCall } from '../../model/tools.ts';

/** Whether a call failed because it was refused in Claude's own dialog. */
export function isRejection({ status, result }: ToolCall): boolean {
  return status === 'failed' && result.some((part) => 'text' in part && /doesn't want to proceed/.test(part.text));
}
