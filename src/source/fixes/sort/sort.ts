// Sorts tools, or a listing, on a copy and by code point: a locale's order differs between machines.
//
//   before: tools: registry.list()
//   after:  tools: [...registry.list()].sort((a, b) => (a.name < b.name ? -1 : 1))
import type { EditPlan } from '../../edit/plan';
import { firstSafe, refuse } from '../../edit/refusal';
import { isSortedByName } from '../../flow/sorted-by-name';
import type { Remedies, Site } from '../../site';
import { writerOf } from '../../syntax/languages';
import { unwrap } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';
import { offer } from '../offer';
import { whereJoined, whereListed, type Sort } from './places';
import { whereSent, whereSentByGuess } from './sent';

export function sortOnCopy(site: Site, node: Node): Remedies {
  const isTools = site.cause === 'tools-reordered';
  const subject = isTools ? 'tools' : 'items';
  const title = isTools ? 'Sort the tools' : 'Sort the listing';
  const note = `The order no longer depends on where the ${subject} come from. The first request afterwards misses the cache once.`;
  const byHand = { reason: `Sort a copy of the ${subject} by a fixed key, once the list is complete.` };

  // Tools are sorted last, after every source has added its own. A listing is sorted before it is cut short.
  const finders = isTools ? [whereSent, whereListed] : [whereListed, whereJoined];
  const write = (plan: EditPlan): void => firstSafe(finders.map((find) => () => addSorts(plan, find(node))));
  const known = offer([{ id: 'sort', title, note, isSafe: true, write }], byHand);
  if (known.fixes.length || !isTools) return known;

  // The code does not show what the tools are, so a trial has to tell which key they have.
  const guesses = [
    { id: 'sort-by-name', order: 'name' as const },
    { id: 'sort-by-name-key', order: ['name'] },
    { id: 'sort-by-function-name', order: ['function', 'name'] },
  ].map(({ id, order }) => ({
    id,
    title,
    note,
    write: (plan: EditPlan) => addSorts(plan, whereSentByGuess(node, order)),
  }));
  const guessed = offer(guesses, byHand);
  return guessed.fixes.length ? guessed : known;
}

function addSorts(plan: EditPlan, sorts: Sort[]): void {
  const needed = sorts.filter(({ list }) => !isSortedByName(unwrap(list)));
  if (!needed.length) refuse('Cacheblame could not tell where this list is complete, or what to sort it by.');
  for (const { list, order } of needed) plan.add(...writerOf(list.file).sort(list, order));
}
