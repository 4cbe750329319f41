// Blame for what was or was not cached: the marker that sets a place and a lifetime, and the request that needs one.
import { trace } from '../flow/trace';
import type { Request } from '../prompt/requests';
import type { Node } from '../syntax/node';
import { candidateAt, fromLint, type Candidate, type Inquiry } from './candidate';
import { requestsFor, settingsOf } from './requests';

const KEYS = ['cache_control', 'cacheControl', 'cachePoint'];
const MAX_REQUESTS = 10;

export function blameMarker(inquiry: Inquiry): Candidate[] {
  const { cause, api, model } = inquiry.evidence;
  const lacksMarker = cause === 'no-breakpoint';
  const usesMarkers = api === 'anthropic' || api === 'converse' || /claude/.test(model ?? '');
  const markers = usesMarkers ? KEYS.flatMap((key) => settingsOf(inquiry, key)) : [];
  const atMarkers = (nodes: Node[], score: number): Candidate[] =>
    lacksMarker
      ? []
      : nodes.map((node) => candidateAt(node, score, 'This marker decides what is cached, and for how long.'));
  const requests = requestsFor(inquiry).slice(0, MAX_REQUESTS);
  const found = requests.flatMap(({ request, score }) => {
    const own = markersOf(request, markers);
    const fits = !usesMarkers || own.length > 0 !== lacksMarker;
    const message = lacksMarker ? 'This request has no `cache_control`.' : 'The request is made here.';
    return [...atMarkers(own, 1.1 * score), candidateAt(request.node, (fits ? 1 : 0.7) * score, message)];
  });
  const linted = fromLint(inquiry, ({ file, start }) => {
    const same = requests.find(({ request: { node } }) => node.file.path === file && node.start === start);
    return 1.2 * (same?.score ?? 0);
  });
  return [...linted, ...found, ...atMarkers(markers, 0.6)];
}

function markersOf({ node, options }: Request, markers: Node[]): Node[] {
  const flow = markers.length ? [...options.values()].flatMap((value) => trace(value, 300)) : [];
  const holders = [
    node,
    ...flow.map((step) => step.write?.node ?? step.node).filter(({ kind }) => kind !== 'function'),
  ];
  return markers.filter((marker) => holders.some((holder) => holder.contains(marker)));
}
