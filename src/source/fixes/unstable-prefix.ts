// A marker behind a fault that strikes on every turn raises the bill: each turn pays for a write and reads nothing.
import type { Request } from '../frameworks/framework';
import { lint } from '../lint/lint';
import { memo } from '../memo';
import { requestAround } from '../prompt/requests';
import { requestsWith } from '../prompt/routes';
import { nodeAt, nodeOf } from '../prompt/sites';
import { workspaceOf, type Workspace } from '../semantic/workspace';
import type { Site } from '../site';
import type { Node } from '../syntax/tree';

/** Whether a site of lint's changes the tools or the system prompt from turn to turn. */
function strikesEachTurn({ cause, severity }: Site): boolean {
  return cause === 'system-changed' || (severity === 'warning' && /^dynamic-value$|-reordered$/.test(cause));
}

/** Whether a site is part of a request's tools or system prompt. Undefined where it leads to no request at all. */
export function feeds(site: Site, { node }: Request): boolean | undefined {
  const senders = sendersOf(workspaceOf(node.file), site);
  return senders.length ? senders.includes(node) : undefined;
}

/** The sites of lint's that change a request's tools or system prompt from turn to turn. */
export function faultsOf({ node }: Request): Site[] {
  return faultsByRequest(workspaceOf(node.file)).get(node) ?? [];
}

const faultsByRequest = memo((workspace: Workspace) => {
  const faults = new Map<Node, Site[]>();
  for (const site of lint(workspace).filter(strikesEachTurn)) {
    for (const node of sendersOf(workspace, site)) faults.set(node, [...(faults.get(node) ?? []), site]);
  }
  return faults;
}, new Map<Node, Site[]>());

function sendersOf(workspace: Workspace, site: Site): Node[] {
  const start = nodeOf(workspace, site);
  const reached = start ? requestsWith(start) : [];
  const steps = site.related.flatMap((span) => nodeAt(workspace, span) ?? []);
  return (reached.length ? reached : steps.flatMap((step) => requestAround(step) ?? [])).map(({ node }) => node);
}

export function warningAbout(site: Site | undefined, { node }: Request): string {
  const place = site ? ` at ${workspaceOf(node.file).file(site.file)?.relativePath}:${site.line}` : '';
  return `The start of this prompt keeps changing${place}. Mend that first: until then, a marker makes each turn pay a quarter more for a write that the next turn cannot read.`;
}
