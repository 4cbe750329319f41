// A marker behind a fault that strikes on every turn raises the bill: each turn pays for a write and reads nothing.
import type { Site } from '../site';
import { firstStep, routesFrom } from './trace/forward';
import { nodeOf } from './trace/site';
import type { Sending } from './trace/request';

/** Whether a site of lint's changes the tools or the system prompt from turn to turn. */
export function strikesEachTurn({ cause, severity }: Site): boolean {
  return cause === 'system-changed' || (severity === 'warning' && /^dynamic-value$|-reordered$/.test(cause));
}

/** Whether a site is part of a request's tools or system prompt. Undefined where it leads to no request at all. */
export function feeds(site: Site, { node }: Sending): boolean | undefined {
  const start = nodeOf(node.file.workspace, site);
  const routes = start ? routesFrom(firstStep(start)) : [];
  if (routes.length) return routes.some(({ request }) => request.node === node);
  const isInside = site.related.some(
    ({ file, start, end }) => file === node.file.path && node.start <= start && end <= node.end,
  );
  return isInside || undefined;
}

export function warningAbout(site: Site | undefined, { node }: Sending): string {
  const place = site ? ` at ${node.file.workspace.file(site.file)!.relativePath}:${site.line}` : '';
  return `The start of this prompt keeps changing${place}. Mend that first: until then, a marker makes each turn pay a quarter more for a write that the next turn cannot read.`;
}
