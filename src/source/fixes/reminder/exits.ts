// Finds the places where a prompt leaves the user's code, and so where its tags can be lifted.
import type { Evidence } from '../../../core/model/evidence';
import type { Request } from '../../frameworks/framework';
import { optionsOfCall } from '../../frameworks/options';
import { apiOfShape, wireRequest } from '../../frameworks/wire';
import { isConversation } from '../../prompt/conversation';
import { isSender, requestAround, requestsOf } from '../../prompt/requests';
import { requestsWith } from '../../prompt/routes';
import { symbolsOf } from '../../semantic/symbols';
import type { Workspace } from '../../semantic/workspace';
import { callOf, classOf, nameOf } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';

export interface Exits {
  /** The text is seen to reach all of these. The one that traffic shows comes first, then other conversations. */
  certain: Request[];
  /** Where there are none: each that it might reach. */
  possible: Request[];
}

export function exitsFor(workspace: Workspace, nodes: Node[], evidence: Evidence | undefined): Exits {
  const all = requestsOf(workspace);
  const reached = [...new Set(nodes.flatMap(requestsWith))];
  const senders = evidence ? all.filter((request) => request.lifting && isSender(request, evidence)) : [];
  const certain = [...new Set([...reached.filter(({ lifting }) => lifting), ...senders])];
  const rank = (request: Request): number => (senders.includes(request) ? 0 : isConversation(request) ? 1 : 2);
  if (certain.length) return { certain: certain.toSorted((a, b) => rank(a) - rank(b)), possible: [] };

  const [near] = nodes;
  const fits = ({ api, node }: Request): boolean =>
    (!near || node.file.language === near.file.language) &&
    (!evidence || !api || api === evidence.api) &&
    (!node.file.isExample || !!near?.file.isExample);
  const unknown = reached
    .filter(({ node }) => !symbolsOf(node).callees(node).length)
    .flatMap(({ node }) => asWireRequest(node) ?? []);
  const possible = all.filter((request) => request.lifting && fits(request));
  const continued = possible.filter((request) => isConversation(request));
  return {
    certain: [],
    possible: [...(continued.length ? continued : possible), ...(continued.length ? [] : unknown)],
  };
}

/** A request that is lifted twice would say that its sections have gone, so one inside another's wrapper is left out. */
export function withoutNested(requests: Request[]): Request[] {
  const isInside = (inner: Request, outer: Request): boolean => {
    const fn = inner.node.closest('function');
    if (!fn || !classOf(fn) || fn.contains(outer.node)) return false;
    return nameOf(fn) === callOf(outer.node)?.name && (!outer.api || outer.isGuessed === true);
  };
  return requests.filter((inner) => !requests.some((outer) => isInside(inner, outer)));
}

/** The request at a place that the user has pointed at. Any call will do whose options are those of a provider. */
export function exitAt(node: Node): Request | undefined {
  const known = requestAround(node);
  if (known?.lifting) return known;
  const call = node.kind === 'call' ? node : node.closest('call');
  return call && (asWireRequest(call) ?? (call.parent && exitAt(call.parent)));
}

function asWireRequest(node: Node): Request | undefined {
  const call = callOf(node);
  const api = call && apiOfShape(optionsOfCall(call));
  return call && api && { ...wireRequest(call, api), isGuessed: true };
}
