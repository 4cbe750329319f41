// The piece of code that the search for a passage has reached.
import type { TextChange } from '../../../../core/model/evidence';
import type { Node } from '../../../syntax/tree';
import { charactersOf, isString, type Character } from './characters';
import { CLOCK_NAME, nameFor } from './names';
import type { Value } from './passage';
import { belongsToClock, isConstant } from './values';

/** The value that blame or lint has named, and what is known of it. */
export interface BlamedValue {
  node: Node;
  isClock: boolean;
  change: TextChange | undefined;
}

/** An expression that holds the blamed value, and little else. */
export interface Fragment extends Value {
  /** Its text has a label or a heading. */
  hasOwnLabel: boolean;
  /** It is in some prompts and not in others, or is a list of any length. */
  comesAndGoes: boolean;
  /** What a label or a variable on the way has called it. */
  name?: string;
}

export const LIST_CANNOT_MOVE = 'The lines of this list are written where Cacheblame cannot move them.';

/** The name of the reminder that holds a fragment. */
export function reminderNameOf({ node, name }: Pick<Fragment, 'node' | 'name'>, isClock: boolean): string {
  if (isClock) return CLOCK_NAME;
  if (name !== undefined) return name;
  const values = isString(node) ? charactersOf(node).flatMap(({ value }) => value?.node ?? []) : [];
  return nameFor(values.find((value) => !belongsToClock(value)) ?? node);
}

/** Whether the blamed value is a clock, and nothing else among these characters changes. */
export function holdsOnlyClock(characters: Character[], blamed: BlamedValue): boolean {
  const isOfClock = (node: Node): boolean => node.contains(blamed.node) || belongsToClock(node) || isConstant(node);
  return blamed.isClock && characters.every(({ value }) => !value || isOfClock(value.node));
}
