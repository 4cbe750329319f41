// Keeps Claude's cache for an hour, to bridge idle gaps.
import type { Evidence } from '../../core/evidence';
import { requestCallsIn, requestOf } from '../prompt/requests';
import type { Remedies } from '../site';
import type { Node } from '../syntax/node';
import { valueOf } from '../syntax/shapes';
import { constantOf } from '../syntax/strings';
import { addEntry, literal } from '../edit/options';
import { Plan } from '../edit/plan';
import { quoted, record, styleOf } from '../edit/style';
import { markersOf } from './markers';
import { attempt, Refusal, refuse } from '../edit/refusal';
import { valueAt } from './tools';
import { sourcesOf } from './trace/backward';
import { sendingAround } from './trace/request';

export function longerLifetime(node: Node, evidence: Evidence | undefined): Remedies {
  if (evidence && evidence.api !== 'anthropic' && !/claude/.test(evidence.model ?? '')) return { fixes: [] };
  const edits = attempt(() => {
    const plan = new Plan();
    // A marker for an hour may not follow one for five minutes, so all of them change.
    for (const marker of new Set(markersWith(node).flatMap((each) => sourcesOf(valueOf(each) ?? each)))) {
      if (/^(None|null|undefined)$/.test(marker.text)) continue;
      if (marker.kind !== 'object' || !valueAt(marker, 'type')) refuse('One of the markers is made elsewhere.');
      const ttl = valueAt(marker, 'ttl');
      if (ttl && constantOf(ttl) === undefined) refuse('The lifetime is already a setting.');
      const isWidened = /as const/.test(marker.text);
      if (!ttl) addEntry(plan, marker, 'ttl', isWidened ? literal('1h', marker) : quoted('1h', styleOf(marker.file)));
      else if (constantOf(ttl) !== '1h') plan.replace(ttl, quoted('1h', styleOf(marker.file)));
    }
    const changes = plan.finish();
    return changes.length ? changes : refuse('No marker with a shorter lifetime was found.');
  });
  if (edits instanceof Refusal) {
    const style = styleOf(node.file);
    const code = record({ type: quoted('ephemeral', style), ttl: quoted('1h', style) }, style);
    return {
      fixes: [],
      advice: {
        reason: `${edits.message} For an hour, every marker has to read like this.`,
        code,
        language: style.language,
      },
    };
  }
  const note =
    'Every cache write then costs twice the input price instead of 1.25 times. That pays only if gaps of 5 to 60 minutes are common.';
  return { fixes: [{ id: 'longer-ttl', title: 'Keep the cache for one hour', note, edits, automatic: false }] };
}

/** The markers of the request at a node, or of the requests that the marker at the node is part of. */
function markersWith(node: Node): Node[] {
  const request = sendingAround(node);
  if (request) return markersOf(request);
  const requests = node.file.workspace
    .files()
    .flatMap((file) => (file.grammar && !file.isTest && /messages/.test(file.text) ? requestCallsIn(file) : []));
  const lists = requests.flatMap((call) => requestOf(call) ?? []).map(markersOf);
  const markers = lists.filter((list) => list.includes(node)).flat();
  return markers.length ? markers : refuse('Cacheblame could not follow this marker to a request.');
}
