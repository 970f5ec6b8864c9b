import { createHash } from 'node:crypto';

/** Values that a share of all cases stays under, from share 0 to share 1. */
export type Distribution = readonly (readonly [share: number, value: number])[];

/** The hard cases are in a distribution's top tenth, so this many draws come from there on top of its own share. */
const EXTRA_FROM_THE_TAIL = 0.1;

/** Random draws that follow from a name alone, so that any step can be drawn without those before it. */
export class Dice {
  private rolls = 0;

  constructor(private readonly name: string) {}

  chance(share: number) {
    return this.roll() < share;
  }

  between(least: number, most: number) {
    return least + Math.floor(this.roll() * (most - least + 1));
  }

  oneOf<const T>(choices: readonly T[]) {
    return choices[this.between(0, choices.length - 1)] as T;
  }

  weighted<Choice extends string>(weights: Record<Choice, number>) {
    const entries = Object.entries(weights) as [Choice, number][];
    return this.oneOf(entries.flatMap(([choice, weight]) => Array<Choice>(weight).fill(choice)));
  }

  from(distribution: Distribution) {
    return valueAt(distribution, this.chance(EXTRA_FROM_THE_TAIL) ? 0.9 + this.roll() / 10 : this.roll());
  }

  private roll() {
    return (
      createHash('sha256')
        .update(`${this.name}/${this.rolls++}`)
        .digest()
        .readUInt32BE() /
      2 ** 32
    );
  }
}

/** Between two measured points, sizes grow by a factor and not by an amount. */
function valueAt(distribution: Distribution, share: number) {
  const [fromShare, low] = distribution.findLast(([point]) => point <= share) ?? [0, 1];
  const [toShare, high] = distribution.find(([point]) => point > share) ?? [1, low];
  return Math.round(low * (high / low) ** ((share - fromShare) / (toShare - fromShare)));
}
