import { InvalidArgumentError } from 'commander';

/** Reads a command-line value that must be a whole number of at least `least`. */
export function wholeNumber(least: number) {
  return (value: string) => {
    if (!/^\d+$/.test(value) || Number(value) < least)
      throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
    return Number(value);
  };
}
