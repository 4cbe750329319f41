import { dollars, list, percent, plural } from '../../src/core/base/format';
import type { RunCost } from '../../src/core/model/outcome';
import type { Heading } from '../../src/editor/messages';

/** Why the figures before an edit are not those in the sidebar. Empty where they are the same. */
export function whyNotAsSidebar(before: RunCost, sidebar: NonNullable<Heading['sidebar']>): string {
  const isSameRate = percent(before.hitRate) === percent(sidebar.hitRate);
  const isSameCost = dollars(before.inputUsd) === dollars(sidebar.usd);
  if (isSameRate && isSameCost) return '';

  const shown: string[] = [];
  if (!isSameRate) shown.push(`${percent(sidebar.hitRate)} cached`);
  if (!isSameCost && sidebar.usd !== null) shown.push(`${dollars(sidebar.usd)} spent`);

  const reasons: string[] = [];
  const isSameTurns = sidebar.turns === before.turns.length;
  if (!isSameTurns) reasons.push(`counts ${plural(sidebar.turns, 'turn')} (this run has ${before.turns.length})`);
  if (sidebar.basis !== 'estimated') reasons.push('uses the billed figures');
  const hasOutputTokens = sidebar.output > 0;
  if (!reasons.length && (!isSameRate || !hasOutputTokens)) reasons.push('counts the captured run, not a replay');
  if (!isSameCost && hasOutputTokens) reasons.push('adds the cost of the replies');
  return shown.length ? `The sidebar says ${list(shown)}, because it ${list(reasons)}.` : '';
}
