import { join } from 'node:path';
import { asText, isRecord } from '../../lib/fields.ts';
import { readJsonIfAny } from '../../lib/files.ts';
import type { Frame } from './frame.ts';
import { type Dialog, readDialog } from './read-dialog.ts';
import { readFlatDialog } from './read-flat-dialog.ts';
import { type InputBox, PRESUMED_BOX, readInputBox, titleLooksBusy } from './read-input-box.ts';

const STATUSES = ['idle', 'busy', 'shell', 'waiting'] as const;

/** Claude's own word on what it is doing. It is undocumented, lags, and can be read half-written. */
export interface StatusFile {
  status: (typeof STATUSES)[number];
  waitingFor: string;
  /** Set where it is the mod's word instead, which is neither late nor half-written. */
  isReported?: true;
}

/** What can be told of Claude from outside at one moment. */
export interface Observation {
  box?: InputBox;
  dialog?: Dialog;
  /** `elsewhere`: something other than the input box has the keyboard or is about to, and no work shows. */
  activity: 'idle' | 'busy' | 'elsewhere';
  /** With neither a status nor a title, only the spinner tells of work, and a background subagent has none. */
  isScreenAlone: boolean;
  status?: StatusFile;
  /** What the spinner says while Claude works, such as `Pondering… (thinking)`, without its time and tokens. */
  spinner?: string;
}

export function readStatusFile(configFolder: string, pid: number): StatusFile | undefined {
  const file = readJsonIfAny(join(configFolder, 'sessions', `${pid}.json`));
  if (!isRecord(file)) return undefined;
  const status = STATUSES.find((known) => known === file.status);
  return status && { status, waitingFor: asText(file.waitingFor) };
}

/** Any one signal of work counts as busy, so that losing the others never ends a turn early. */
export function observationOf(frame: Frame, status: StatusFile | undefined): Observation {
  const box = readInputBox(frame);
  const title = titleLooksBusy(frame.title);
  // Conversation text can look like the spinner, so the screen is believed only where nothing else speaks.
  const isBusy = status?.status === 'busy' || (title ?? (!status && box?.looksBusy));
  // For a second or two after text was in the box, Claude keeps a dialog back and only its status tells of it.
  const isElsewhere = !box || status?.status === 'waiting';
  return {
    box,
    dialog: box || isBusy ? undefined : dialogOn(frame, status),
    activity: isBusy ? 'busy' : isElsewhere ? 'elsewhere' : 'idle',
    isScreenAlone: !status && title === undefined,
    status,
    spinner: isBusy ? box?.spinner : undefined,
  };
}

/** Whether the screen shows neither a box nor a dialog, while Claude's status says that it waits for nothing. */
export function hidesBox(frame: Frame, { box, status }: Observation): boolean {
  return !box && status !== undefined && status.status !== 'waiting' && !dialogOn(frame, status);
}

export function withPresumedBox(observation: Observation): Observation {
  return { ...observation, box: PRESUMED_BOX, activity: observation.activity === 'busy' ? 'busy' : 'idle' };
}

/** Claude's status tells of nearly every dialog. Against its word, only one that cannot be mistaken counts. */
function dialogOn(frame: Frame, status: StatusFile | undefined): Dialog | undefined {
  const dialog = frame.isFlat ? readFlatDialog(frame) : readDialog(frame);
  return !status || status.status === 'waiting' || dialog?.isDistinct ? dialog : undefined;
}
