// A marker behind a fault that strikes on every turn raises the bill: each turn pays for a write and reads nothing.
import type { Request } from '../frameworks/framework';
import { requestsWith } from '../prompt/routes';
import { nodeOf } from '../prompt/sites';
import { workspaceOf } from '../semantic/owner';
import type { Site } from '../site';

/** Whether a site of lint's changes the tools or the system prompt from turn to turn. */
export function strikesEachTurn({ cause, severity }: Site): boolean {
  return cause === 'system-changed' || (severity === 'warning' && /^dynamic-value$|-reordered$/.test(cause));
}

/** Whether a site is part of a request's tools or system prompt. Undefined where it leads to no request at all. */
export function feeds(site: Site, { node }: Request): boolean | undefined {
  const start = nodeOf(workspaceOf(node.file), site);
  const requests = start ? requestsWith(start) : [];
  if (requests.length) return requests.some((request) => request.node === node);
  const isInside = site.related.some(
    ({ file, start, end }) => file === node.file.path && node.start <= start && end <= node.end,
  );
  return isInside || undefined;
}

export function warningAbout(site: Site | undefined, { node }: Request): string {
  const place = site ? ` at ${workspaceOf(node.file).file(site.file)?.relativePath}:${site.line}` : '';
  return `The start of this prompt keeps changing${place}. Mend that first: until then, a marker makes each turn pay a quarter more for a write that the next turn cannot read.`;
}
