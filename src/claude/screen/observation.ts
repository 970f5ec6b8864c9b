import { join } from 'node:path';
import { asText, isRecord } from '../../lib/fields.ts';
import { readJsonIfAny } from '../../lib/files.ts';
import type { Frame } from './emulator.ts';
import { type Dialog, readDialog } from './read-dialog.ts';
import { type InputBox, readInputBox, titleLooksBusy } from './read-input-box.ts';

const STATUSES = ['idle', 'busy', 'shell', 'waiting'] as const;

/** Claude's own word on what it is doing. It is undocumented, lags, and can be read half-written. */
export interface StatusFile {
  status: (typeof STATUSES)[number];
  waitingFor: string;
  version: string;
}

/** What can be told of Claude from outside at one moment. */
export interface Sight {
  box?: InputBox;
  dialog?: Dialog;
  /** `elsewhere`: something other than the input box has the keyboard or is about to, and no work shows. */
  activity: 'idle' | 'busy' | 'elsewhere';
  /** With neither a status nor a title, only the spinner tells of work, and a background subagent has none. */
  isScreenAlone: boolean;
  status?: StatusFile;
}

export function readStatusFile(configFolder: string, pid: number): StatusFile | undefined {
  const file = readJsonIfAny(join(configFolder, 'sessions', `${pid}.json`));
  if (!isRecord(file)) return undefined;
  const status = STATUSES.find((known) => known === file.status);
  return status && { status, waitingFor: asText(file.waitingFor), version: asText(file.version) };
}

/** Any one signal of work counts as busy, so that losing the others never ends a turn early. */
export function sightOf(frame: Frame, status: StatusFile | undefined): Sight {
  const box = readInputBox(frame);
  const title = titleLooksBusy(frame.title);
  // Conversation text can look like the spinner, so the screen is believed only where nothing else speaks.
  const isBusy = status?.status === 'busy' || (title ?? (!status && box?.looksBusy));
  // For a second or two after text was in the box, Claude keeps a dialog back and only its status tells of it.
  const isElsewhere = !box || status?.status === 'waiting';
  return {
    box,
    dialog: box || isBusy ? undefined : readDialog(frame),
    activity: isBusy ? 'busy' : isElsewhere ? 'elsewhere' : 'idle',
    isScreenAlone: !status && title === undefined,
    status,
  };
}
