import type { VNode } from 'preact';
import type { ToolCall, ToolContent, ToolStatus } from '../../../model/tools.ts';
import { Fold } from '../controls/fold.tsx';
import { Icon, type IconName } from '../controls/icons.tsx';
import type { ToolEntry } from '../remote/timeline.ts';
import { Code } from './code.tsx';
import { Diff } from './diff.tsx';
import { Markdown } from './markdown.tsx';
import { Picture } from './picture.tsx';

const MARKS: Record<ToolStatus, { name: IconName; label: string }> = {
  pending: { name: 'circle', label: 'Pending' },
  running: { name: 'spinner', label: 'Running' },
  completed: { name: 'check', label: 'Done' },
  failed: { name: 'cross', label: 'Failed' },
};

// biome-ignore lint/suspicious/noControlCharactersInRegex: commands colour their output with these
const COLOUR_CODES = /\x1b\[[\d;]*[mK]/g;

export function ToolRow({ entry: { call, output, steps } }: { entry: ToolEntry }): VNode {
  const printed = (call.shell?.output ?? output).replace(COLOUR_CODES, '');
  return (
    <Fold summary={call.title} mark={<Icon {...MARKS[call.status]} />}>
      {() => (
        <>
          <Contents contents={call.details} />
          {steps.map((step) => (
            <ToolRow key={step.call.id} entry={step} />
          ))}
          {printed ? <Code text={printed} /> : <Contents contents={call.result} />}
          {Boolean(call.shell?.exitCode) && <p class="notice">Exit code {call.shell?.exitCode}</p>}
        </>
      )}
    </Fold>
  );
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
      return <Diff path={content.path} oldText={content.oldText} newText={content.newText} />;
    case 'image':
      return <Picture mimeType={content.mimeType} data={content.data} />;
  }
}
