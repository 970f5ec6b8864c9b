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
  plus: 'M12 5v14M5 12h14',
  attach: 'M19 11l-7.5 7.5a4.5 4.5 0 01-6.4-6.4l7.8-7.8a3 3 0 014.3 4.3l-7.7 7.7a1.5 1.5 0 01-2.2-2.2l7-7',
  edit: 'M5 19l1-4L16 5l3 3L9 18zM14 7l3 3',
  camera: 'M3.5 8h4L9 5.5h6L16.5 8h4v11h-17zM12 10a3 3 0 100 6 3 3 0 000-6',
  settings: 'M4 7h9M17 7h3M15 5v4M4 17h3M11 17h9M9 15v4',
  clock: 'M12 4a8 8 0 100 16 8 8 0 000-16M12 8v4l2.5 2',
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

/** Only pixels that came with the conversation are shown: nothing is fetched, and SVG is a document. */
export function Picture({ mimeType, data }: { mimeType: string; data: string }): VNode {
  if (!/^image\/(png|jpeg|gif|webp)$/.test(mimeType)) return <p class="notice">[{mimeType}]</p>;
  return <img class="picture" alt="Attached" src={`data:${mimeType};base64,${data}`} />;
}
