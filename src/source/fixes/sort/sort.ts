// Sorts tools, or a listing, on a copy and by code point: a locale's order differs between machines.
//
//   before: tools: registry.list()
//   after:  tools: [...registry.list()].sort((a, b) => (a.name < b.name ? -1 : 1))
import { Plan } from '../../edit/plan';
import { attempt, firstSafe, Refusal, refuse } from '../../edit/refusal';
import { isSorted } from '../../flow/order';
import type { Remedies, Site } from '../../site';
import { writerOf } from '../../syntax/languages';
import { unwrap } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';
import { whereJoined, whereListed } from './places';
import { whereSent } from './sent';

export function sortOnCopy(site: Site, node: Node): Remedies {
  const isTools = site.cause === 'tools-reordered';
  // Tools are sorted last, after every source has added its own. A listing is sorted before it is cut short.
  const finders = isTools ? [whereSent, whereListed] : [whereListed, whereJoined];
  const edits = attempt(() =>
    firstSafe(
      finders.map((find) => () => {
        const plan = new Plan();
        const sorts = find(node).filter(({ list }) => !isSorted(unwrap(list)));
        if (!sorts.length) refuse('Cacheblame could not tell where this list is complete, or what to sort it by.');
        for (const { list, order } of sorts) plan.add(...writerOf(list.file).sort(list, order));
        return plan.finish();
      }),
    ),
  );
  const subject = isTools ? 'tools' : 'items';
  if (edits instanceof Refusal) {
    const reason = `${edits.message} Sort a copy of the ${subject} by a fixed key, once the list is complete.`;
    return { fixes: [], advice: { reason } };
  }
  const title = isTools ? 'Sort the tools' : 'Sort the listing';
  const note = `The order no longer depends on where the ${subject} come from. The first request afterwards misses the cache once.`;
  return { fixes: [{ id: 'sort', title, note, edits, isSafe: true }] };
}
