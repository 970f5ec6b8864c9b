/** `base` is the commit at which the branch left the main one. */
export type Baseline = 'head' | 'base';

export interface ChangedFile {
  /** From the session's folder. */
  path: string;
  kind: 'added' | 'modified' | 'deleted' | 'renamed';
  oldPath?: string;
  added: number;
  removed: number;
  /** Changes whenever the file's diff may have. */
  stamp: string;
}

export type ChangeList = { folder: string } & (
  | {
      type: 'git';
      /** What the files are compared with, in words. */
      against: string;
      files: ChangedFile[];
      /** How many more files have changed than are listed. */
      unlisted: number;
    }
  | { type: 'no-git'; reason: string }
);

export interface Hunk {
  /** The number of its first line on each side. Unset where its place in the file is unknown. */
  start?: { old: number; new: number };
  /** Each begins with its sign: `+`, `-` or a space. */
  lines: string[];
}

/** `remark` says why there are no hunks. */
export interface FileDiff {
  hunks: Hunk[];
  remark?: string;
}
