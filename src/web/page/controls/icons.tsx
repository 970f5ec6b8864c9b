import type { VNode } from 'preact';

const PATHS = {
  back: 'M15 5l-7 7 7 7',
  chevron: 'M9 6l6 6-6 6',
  down: 'M12 5v14M6 13l6 6 6-6',
  send: 'M12 19V5M6 11l6-6 6 6',
  stop: 'M7 7h10v10H7z',
  more: 'M5 11.5v1M12 11.5v1M19 11.5v1',
  check: 'M5 12.5l4.5 4.5L19 7.5',
  cross: 'M7 7l10 10M17 7L7 17',
  circle: 'M12 5a7 7 0 100 14 7 7 0 000-14',
  spinner: 'M12 5a7 7 0 107 7',
  copy: 'M9 9h10v11H9zM5 15V4h10',
};

export type IconName = keyof typeof PATHS;

/** Without a label it is decoration, which a screen reader skips. */
export function Icon({ name, label }: { name: IconName; label?: string }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" role="img" aria-label={label} aria-hidden={!label}>
      <path d={PATHS[name]} />
    </svg>
  );
}
