// Blame for what was or was not cached: the marker that sets a place and a lifetime, and the request that needs one.
import { rulesFor } from '../../core/providers';
import { trace } from '../flow/trace';
import type { Request } from '../frameworks/framework';
import type { Node } from '../syntax/tree';
import { candidateAt, fromLint, type Candidate, type Inquiry } from './candidate';
import { requestsFor, settingsOf } from './requests';

const KEYS = ['cache_control', 'cacheControl', 'cachePoint'];
const MAX_REQUESTS = 10;

export function blameMarker(inquiry: Inquiry): Candidate[] {
  const { cause, api, model } = inquiry.evidence;
  const usesMarkers = api === 'anthropic' || api === 'converse' || rulesFor({ model }).entries === 'marked';
  const markers = usesMarkers ? KEYS.flatMap((key) => settingsOf(inquiry, key)) : [];
  const requests = requestsFor(inquiry)
    .slice(0, MAX_REQUESTS)
    .map((each) => ({ ...each, own: markersOf(each.request, markers) }));
  if (cause === 'no-breakpoint') {
    // Where the likeliest request has its marker by now, a less likely one does not inherit the blame.
    const marked = requests.find(({ own }) => own.length > 0)?.score ?? 0;
    const bare = requests.filter(({ own, score }) => !own.length && score >= marked);
    const linted = fromLint(inquiry, ({ file, start }) => {
      const same = bare.find(({ request: { node } }) => node.file.path === file && node.start === start);
      return 1.2 * (same?.score ?? 0);
    });
    const message = 'This request has no `cache_control`.';
    return [...linted, ...bare.map(({ request, score }) => candidateAt(request.node, score, message))];
  }
  const atMarkers = (nodes: Node[], score: number): Candidate[] =>
    nodes.map((node) => candidateAt(node, score, 'This marker decides what is cached, and for how long.'));
  const found = requests.flatMap(({ request, score, own }) => [
    ...atMarkers(own, 1.1 * score),
    candidateAt(request.node, (!usesMarkers || own.length ? 1 : 0.7) * score, 'The request is made here.'),
  ]);
  return [...found, ...atMarkers(markers, 0.6)];
}

function markersOf({ node, options, messages, endpoint }: Request, markers: Node[]): Node[] {
  // A framework's model or chain can hold the marker too.
  const inputs = new Set([...options.values(), messages, ...endpoint]);
  const flow = markers.length ? [...inputs].flatMap((value) => (value ? trace(value, 300) : [])) : [];
  const holders = [
    node,
    ...flow.map((step) => step.write?.node ?? step.node).filter(({ kind }) => kind !== 'function'),
  ];
  return markers.filter((marker) => holders.some((holder) => holder.contains(marker) || holder.parent === marker));
}
