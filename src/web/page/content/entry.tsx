import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { COMPACTION_TEXTS } from '../../../model/events.ts';
import type { Message } from '../../protocol/commands.ts';
import { Fold } from '../controls/fold.tsx';
import type { Entry } from '../remote/timeline.ts';
import { Markdown } from './markdown.tsx';
import { Picture } from './picture.tsx';
import { StoredAnswersUsed } from './stored-answers.tsx';
import { ToolRow } from './tool-row.tsx';

export function EntryView({ entry }: { entry: Entry }): VNode {
  return useMemo(() => <div class={`entry ${entry.type}-entry`}>{draw(entry)}</div>, [entry]);
}

export function Bubble({ text, images }: Omit<Message, 'messageId'>): VNode {
  return (
    <div class="bubble" dir="auto">
      {images?.map((image, index) => (
        <Picture key={index} {...image} />
      ))}
      {text}
    </div>
  );
}

function draw(entry: Entry): VNode {
  switch (entry.type) {
    case 'user':
      return <Bubble text={entry.text} images={entry.images} />;
    case 'text':
      return <Markdown text={entry.text} />;
    case 'thought':
      return <Fold summary="Thinking">{() => <Markdown text={entry.text} />}</Fold>;
    case 'tool':
      return <ToolRow entry={entry} />;
    case 'notice':
      if (entry.stored) return <StoredAnswersUsed answers={entry.stored.answers} />;
      return <p class={`notice ${entry.level}`}>{entry.text}</p>;
    case 'compaction': {
      const { status, summary } = entry;
      if (!summary) return <p class="notice">{COMPACTION_TEXTS[status]}</p>;
      return <Fold summary={COMPACTION_TEXTS[status]}>{() => <Markdown text={summary} />}</Fold>;
    }
  }
}
