import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { isInResult, type ToolCall, type ToolContent, type ToolStatus } from '../../../model/tools.ts';
import { Icon, type IconName, Picture } from '../controls/icons.tsx';
import { Path } from '../controls/path.tsx';
import type { ToolEntry } from '../remote/timeline.ts';
import { Code } from './code.tsx';
import { Diff } from './diff.tsx';
import { Markdown } from './markdown.tsx';
import { asOnTerminal } from './terminal-output.ts';

const MARKS: Record<ToolStatus, { name: IconName; label: string }> = {
  pending: { name: 'circle', label: 'Pending' },
  running: { name: 'spinner', label: 'Running' },
  completed: { name: 'check', label: 'Done' },
  failed: { name: 'cross', label: 'Failed' },
};

interface Props {
  summary: ComponentChildren;
  mark?: VNode;
  /** Called only while the fold is open, so a closed one costs nothing however much it holds. */
  children(): ComponentChildren;
}

export function ToolRow({ entry: { call, output, steps } }: { entry: ToolEntry }): VNode {
  const printed = call.shell?.output ?? output;
  return (
    <Fold summary={summaryOf(call)} mark={<Icon {...MARKS[call.status]} />}>
      {() => (
        <>
          <Contents contents={call.details} />
          {steps.map((step) =>
            step.type === 'tool' ? (
              <ToolRow key={step.call.id} entry={step} />
            ) : (
              !isInResult(call, step.text) && <Markdown key={step.messageId} text={step.text} />
            ),
          )}
          {printed ? <Code text={asOnTerminal(printed)} /> : <Contents contents={call.result.map(redrawn)} />}
          {Boolean(call.shell?.exitCode) && <p class="notice">Exit code {call.shell?.exitCode}</p>}
        </>
      )}
    </Fold>
  );
}

/** A log that Claude reads can redraw its lines too. */
function redrawn(content: ToolContent): ToolContent {
  return content.type === 'code' && /\r(?!\n)/.test(content.text)
    ? { ...content, text: asOnTerminal(content.text) }
    : content;
}

/** A title ends with its file, if it is about one, unless it was too long and has been cut before that. */
export function titleOf({ title, kind, locations: [place] }: ToolCall): string {
  const name = kind === 'read' || kind === 'edit' ? place?.path.split('/').at(-1) : undefined;
  return name && title.endsWith('…') ? `${title}/${name}` : title;
}

function summaryOf(call: ToolCall): VNode | string {
  return call.kind === 'read' || call.kind === 'edit' ? <Path path={titleOf(call)} /> : call.title;
}

/** What a call does, in full, for whoever is to approve it. One that has only a title shows its input. */
export function CallDetails({ call }: { call: ToolCall }): VNode | null {
  if (call.details.length > 0) return <Contents contents={call.details} />;
  if (Object.keys(call.input).length === 0) return null;
  return <Code text={JSON.stringify(call.input, null, 2)} language="json" />;
}

function Contents({ contents }: { contents: ToolContent[] }): VNode {
  return <>{contents.map(draw)}</>;
}

function draw(content: ToolContent): VNode {
  switch (content.type) {
    case 'markdown':
      return <Markdown text={content.text} />;
    case 'code':
      return <Code text={content.text} language={content.language} />;
    case 'diff':
      return <Diff edit={content} />;
    case 'image':
      return <Picture mimeType={content.mimeType} data={content.data} />;
  }
}

export function Fold({ summary, mark, children }: Props): VNode {
  const [open, setOpen] = useState(false);
  return (
    <details class="fold" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <Icon name="chevron" />
        <span class="fold-title">{summary}</span>
        {mark}
      </summary>
      {open && <div class="fold-body">{children()}</div>}
    </details>
  );
}
