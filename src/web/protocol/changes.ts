/** The last commit, the one at which the session began, or the one at which the branch did. */
export const BASELINES = ['head', 'session', 'base'] as const;
export type Baseline = (typeof BASELINES)[number];

export interface ChangedFile {
  /** From the top of the repository. */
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
      /** The top of the repository, if that is not the session's folder. */
      root?: string;
      files: ChangedFile[];
      /** How many more files have changed than are listed. */
      unlisted: number;
    }
  | { type: 'no-git'; reason: string }
);

export interface Hunk {
  /** The number of its first line on each side. Unset where its place in the file is unknown. */
  start?: { old: number; new: number };
  /** Each begins with its sign: `+`, `-` or a space, or `\` to say that the line before has no line end. */
  lines: string[];
}

/** `remark` says why there are no hunks. */
export interface FileDiff {
  hunks: Hunk[];
  remark?: string;
}
