import { InvalidArgumentError } from 'commander';

export function turnNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Turns are numbered from 1.');
  return Number(text);
}
