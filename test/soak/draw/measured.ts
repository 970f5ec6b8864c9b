import type { Distribution } from './dice.ts';

type Points = [least: number, median: number, p90: number, p99: number, most: number];

const spread = (...[least, median, p90, p99, most]: Points): Distribution => [
  [0, least],
  [0.5, median],
  [0.9, p90],
  [0.99, p99],
  [1, most],
];

/**
 * Real use, from the public checkpoints of entireio/cli and entireio/external-agents. The prompts are the 1,777 of 304
 * conversations. The rest is from the 9,359 messages of half of them.
 */
export const MEASURED = {
  prompt: { lines: spread(1, 1, 6, 159, 444), characters: spread(1, 83, 487, 6380, 53_940) },
  textBeforeCall: { lines: spread(1, 1, 3, 14, 74), characters: spread(12, 89, 254, 819, 2259) },
  lastText: { lines: spread(1, 15, 45, 107, 198), characters: spread(21, 776, 1759, 3767, 6344) },
  callsInMessage: spread(1, 1, 2, 4, 10),
  msFromCallToNextBlock: spread(1, 748, 2115, 9169, 43_826),
  /** Shares of the messages that have a call. */
  hasThinking: 0.67,
  hasTextBeforeCall: 0.42,
};
