import type { VNode } from 'preact';
import type { UsageLimit } from '../../../model/session.ts';
import { describeSpent, formatCost } from '../../../model/tokens.ts';
import type { ComposerStatus } from '../../protocol/messages.ts';

/** From here on, when a limit resets is worth its room. */
const NEARLY_USED_PERCENT = 80;

export function UsageLine({ usage, spent }: ComposerStatus): VNode {
  return (
    <p class="usage">
      {usage && (
        <Gauge
          percent={(100 * usage.contextUsed) / (usage.contextSize || 1)}
          words="context"
          title={`${usage.contextUsed.toLocaleString()} of ${usage.contextSize.toLocaleString()} tokens`}
        />
      )}
      {usage?.fiveHour && <Limit limit={usage.fiveHour} words="of 5 hours" />}
      {usage?.weekly && <Limit limit={usage.weekly} words="of the week" />}
      {spent?.tokens ? (
        <span title={describeSpent(spent)}>
          {spent.costUsd !== undefined && `${formatCost(spent.costUsd)} estimated, `}
          {spent.tokens.toLocaleString('en', { notation: 'compact' })} tokens
        </span>
      ) : null}
    </p>
  );
}

function Limit({ limit: { usedPercent, resetsAt }, words }: { limit: UsageLimit; words: string }): VNode {
  const format = { weekday: 'short', hour: 'numeric', minute: '2-digit' } as const;
  const resets = resetsAt ? `resets ${new Date(resetsAt * 1000).toLocaleString(undefined, format)}` : undefined;
  const isNear = resets && usedPercent >= NEARLY_USED_PERCENT;
  return <Gauge percent={usedPercent} words={isNear ? `${words}, ${resets}` : words} title={resets} />;
}

function Gauge({ percent, words, title }: { percent: number; words: string; title: string | undefined }): VNode {
  const whole = Math.min(100, Math.round(percent));
  return (
    <span class="gauge" title={title}>
      <svg viewBox="0 0 20 20" aria-hidden="true">
        <circle cx="10" cy="10" r="8" />
        <circle cx="10" cy="10" r="8" pathLength={100} stroke-dasharray={`${whole} 100`} />
      </svg>
      {`${whole}% ${words}`}
    </span>
  );
}
