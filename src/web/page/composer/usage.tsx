import type { VNode } from 'preact';
import type { Usage, UsageLimit } from '../../../model/session.ts';

/** From here on, when a limit resets is worth its room. */
const NEARLY_USED_PERCENT = 80;

export function UsageLine({ usage: { contextUsed, contextSize, fiveHour, weekly } }: { usage: Usage }): VNode {
  return (
    <p class="usage">
      <Gauge
        percent={(100 * contextUsed) / (contextSize || 1)}
        words="context"
        title={`${contextUsed.toLocaleString()} of ${contextSize.toLocaleString()} tokens`}
      />
      {fiveHour && <Limit limit={fiveHour} words="of 5 hours" />}
      {weekly && <Limit limit={weekly} words="of the week" />}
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
