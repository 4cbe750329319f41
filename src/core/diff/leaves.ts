import { VERBATIM } from '../apis/normalise';
import { isObject, type Json } from '../base/json';
import type { Block } from '../model/block';

/** The smallest part of a block that differs. Either side is undefined where it is absent. */
export interface Leaf {
  /** The place in the request as sent. */
  path: string;
  before?: Json;
  after?: Json;
  /** Both sides as they were sent, where both are strings. */
  sent?: [string, string];
}

type PathKey = string | number;

const MOST = 12;

/** The first differences between two versions of a block, in the order in which the later one was sent. */
export function leaves(before: Block, after: Block): Leaf[] {
  const found: Leaf[] = [];
  const report = (steps: PathKey[], old: Json | undefined, fresh: Json | undefined): void => {
    const from = locate(before, steps);
    const to = locate(after, steps);
    const sent = typeof from.value === 'string' && typeof to.value === 'string';
    found.push({
      path: fresh === undefined ? from.path : to.path,
      before: old,
      after: fresh,
      sent: sent ? [from.value as string, to.value as string] : undefined,
    });
  };
  const compare = (old: Json | undefined, fresh: Json | undefined, steps: PathKey[], verbatim: boolean): void => {
    if (old === fresh || found.length >= MOST) return;
    if (Array.isArray(old) && Array.isArray(fresh)) {
      if (isShuffled(old, fresh)) return report(steps, old, fresh);
      for (let i = 0; i < Math.max(old.length, fresh.length); i++) compare(old[i], fresh[i], [...steps, i], verbatim);
    } else if (isObject(old) && isObject(fresh)) {
      const oldKeys = Object.keys(old);
      const keys = Object.keys(fresh);
      if (verbatim && isShuffled(oldKeys, keys)) return report(steps, old, fresh);
      const asSent = locate(after, steps).value;
      const ordered = new Set([...(isObject(asSent) ? Object.keys(asSent) : []), ...keys, ...oldKeys]);
      for (const key of ordered) compare(old[key], fresh[key], [...steps, key], verbatim || VERBATIM.has(key));
    } else {
      report(steps, old, fresh);
    }
  };
  compare(before.content.value, after.content.value, [], false);
  return found.length ? found : [{ path: after.path, before: before.content.value, after: after.content.value }];
}

/** The same items in another order. */
export function isShuffled(a: Json[], b: Json[]): boolean {
  if (a.length !== b.length) return false;
  const first = a.map((item) => JSON.stringify(item));
  const second = b.map((item) => JSON.stringify(item));
  return first.some((item, i) => item !== second[i]) && first.sort().join() === second.sort().join();
}

/** Follows steps through the normalised value as far as the value that was sent has them: a string ends the path. */
function locate(block: Block, steps: PathKey[]): { path: string; value: Json | undefined } {
  let path = block.path;
  let value: Json | undefined = block.raw;
  for (const step of steps) {
    if (typeof value === 'string') break;
    if (typeof step === 'number') value = Array.isArray(value) ? value[step] : undefined;
    else value = isObject(value) ? value[step] : undefined;
    path += typeof step === 'number' ? `[${step}]` : `.${step}`;
  }
  return { path, value };
}
