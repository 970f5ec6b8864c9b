import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../../../lib/errors.ts';
import { printable } from '../../../lib/text.ts';
import { ATTACHMENT_LIMITS } from '../../protocol/commands.ts';
import { Icon, type IconName, Picture } from '../controls/icons.tsx';
import { Problem } from '../controls/messages.tsx';
import type { Draft } from '../state/draft.ts';
import { OVER_THE_LIMIT } from '../state/draft.ts';
import { useSettled } from '../state/hooks.ts';
import { readAttachment } from './files.ts';

export interface Attaching {
  /** The attachments so far, and what went wrong with any. */
  tray: VNode;
  buttons: VNode;
  /** For the text box. */
  handlers: { onPaste(event: ClipboardEvent): void; onDrop(event: DragEvent): void };
  dismissProblems(): void;
}

/** Adds files to a draft: from the camera, the picker, a paste or a drop. */
export function useAttaching(draft: Draft): Attaching {
  const [problems, setProblems] = useState<string[]>([]);
  const attach = async (files: File[]): Promise<void> => {
    const failures = new Set<string>();
    for (const file of files) {
      if (draft.attachments.length >= ATTACHMENT_LIMITS.count) failures.add(OVER_THE_LIMIT);
      else await draft.attach(readAttachment(file)).catch((error: unknown) => failures.add(messageOf(error)));
    }
    setProblems([...failures]);
  };
  const take = (event: Event, data: DataTransfer | null): void => {
    if (!data?.files.length) return;
    // Cells or a paragraph from an office program come with a picture of themselves, and the text is what was meant.
    if (data.types.includes('text/plain') && data.types.includes('text/html') && event.type === 'paste') return;
    event.preventDefault();
    void attach([...data.files]);
  };
  return {
    tray: <Tray draft={draft} problems={draft.isOverLimit ? [OVER_THE_LIMIT] : problems} />,
    buttons: (
      <>
        <Picker icon="attach" label="Attach images or files" onFiles={attach} />
        <Picker icon="camera" label="Take a photo" onFiles={attach} />
      </>
    ),
    handlers: {
      onPaste: (event) => take(event, event.clipboardData),
      onDrop: (event) => take(event, event.dataTransfer),
    },
    dismissProblems: () => setProblems([]),
  };
}

function Tray({ draft, problems }: { draft: Draft; problems: string[] }): VNode {
  const isSettled = useSettled(draft.attachments.length);
  return (
    <div class="tray">
      {draft.attachments.map((attachment, index) => (
        <button
          key={index}
          type="button"
          class="thumbnail"
          aria-label={`Remove ${attachment.name ?? `image ${index + 1}`}`}
          aria-disabled={!isSettled}
          onClick={() => isSettled && draft.setAttachments(draft.attachments.toSpliced(index, 1))}
        >
          {attachment.name === undefined ? <Picture {...attachment} /> : <span>{printable(attachment.name)}</span>}
          <Icon name="cross" />
        </button>
      ))}
      {!draft.attachmentsAreStored && <p class="notice">The browser has no room to keep these over a reload.</p>}
      <Problem text={problems.join('\n')} />
    </div>
  );
}

function Picker({ icon, label, onFiles }: { icon: IconName; label: string; onFiles(files: File[]): void }): VNode {
  const pick = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    onFiles([...(currentTarget.files ?? [])]);
    // The same file may be picked again.
    currentTarget.value = '';
  };
  const source = icon === 'camera' ? ({ capture: 'environment', accept: 'image/*' } as const) : { multiple: true };
  return (
    <label class={`icon-button file-button ${icon}`} title={label}>
      <Icon name={icon} />
      <input type="file" aria-label={label} onChange={pick} {...source} />
    </label>
  );
}
