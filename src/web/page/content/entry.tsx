import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { COMPACTION_TEXTS } from '../../../model/events.ts';
import { joinParts } from '../../../model/prompt.ts';
import type { Message } from '../../protocol/commands.ts';
import { Icon, Picture } from '../controls/icons.tsx';
import type { Entry, UserEntry } from '../remote/timeline.ts';
import { Markdown } from './markdown.tsx';
import { StoredAnswersUsed } from './stored-answers.tsx';
import { Fold, ToolRow } from './tool-row.tsx';

export function EntryView({ entry, onGoBack }: { entry: Entry; onGoBack(entry: UserEntry): unknown }): VNode {
  return useMemo(
    () => (
      <div class={`entry ${entry.type}-entry`}>
        {entry.type === 'user' && entry.recordId && (
          <button type="button" class="icon-button" aria-label="Go back and edit" onClick={() => onGoBack(entry)}>
            <Icon name="edit" />
          </button>
        )}
        {draw(entry)}
      </div>
    ),
    [entry],
  );
}

export function Bubble({ text, attachments = [] }: Omit<Message, 'messageId'>): VNode {
  return (
    <div class="bubble" dir="auto">
      {attachments.map((image, index) => image.name === undefined && <Picture key={index} {...image} />)}
      {joinParts([text, ...attachments.flatMap(({ name }) => (name === undefined ? [] : `[${name}]`))])}
    </div>
  );
}

function draw(entry: Entry): VNode {
  switch (entry.type) {
    case 'user':
      return <Bubble text={entry.text} attachments={entry.images} />;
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
