// Blame for faults of the request itself: its model, its parameters and its cache markers.
import { literalOf } from '../flow/grain';
import { trace } from '../flow/trace';
import { mayHoldRequest, requestCallsIn, requestOf, type Request } from '../prompt/requests';
import { isConversation, isForClaude } from '../rules/no-breakpoint';
import type { Node } from '../syntax/node';
import { entryOf, nameOf, targetOf, valueOf } from '../syntax/shapes';
import { constantOf } from '../syntax/strings';
import { quote, words } from '../syntax/words';
import { candidateAt, fromLint, type Candidate, type Inquiry } from './candidate';

const MAX_REQUESTS = 40;

/** The requests that could have made this traffic, likeliest first, scored up to 1. */
export function requestsFor({ workspace, evidence }: Inquiry): { request: Request; score: number }[] {
  const files = workspace.files().filter((file) => file.grammar && !file.isTest && mayHoldRequest(file));
  return files
    .flatMap(requestCallsIn)
    .flatMap((node) => requestOf(node) ?? [])
    .filter(({ api }) => !api || api === evidence.api)
    .map((request) => {
      const model = request.options.get('model');
      const named = model && constantOf(literalOf(model));
      const sameModel =
        !named || !evidence.model ? 0.8 : evidence.model.includes(named) || named.includes(evidence.model) ? 1 : 0.5;
      const sameApi = request.api || (evidence.api === 'anthropic' && isForClaude(request)) ? 1 : 0.7;
      const converses = request.open || (request.messages && isConversation(request, trace(request.messages, 100)));
      const isExample = /(^|\/)(examples?|scripts|docs?)\//.test(request.node.file.relativePath);
      return { request, score: sameModel * sameApi * (converses ? 1 : 0.7) * (isExample ? 0.8 : 1) };
    })
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_REQUESTS);
}

/** Where a model or a parameter is chosen. A value that is written out cannot change, unless two requests differ. */
export function blameParameter(inquiry: Inquiry): Candidate[] {
  const { workspace, evidence } = inquiry;
  const fallback =
    evidence.cause === 'model-changed' ? 'model' : evidence.cause === 'cache-key-changed' ? 'prompt_cache_key' : '';
  const path = (evidence.param ?? fallback).split('.');
  const spellings = [path[0]!, path.join('_')].map(words);
  const message = (node: Node): string =>
    `${quote(node)} sets \`${path.join('.')}\`, which differs between the requests.`;
  const passed = requestsFor(inquiry).flatMap(({ request, score }) => {
    const value = [...request.options].find(([key]) => spellings.includes(words(key)))?.[1];
    if (!value) return [candidateAt(request.node, 0.2 * score, 'The request is made here.')];
    const flow = trace(value, 200);
    const branches = flow.filter(({ node, write, next }) => {
      const rivals = write?.kind === 'value' ? flow.filter((other) => other.next === next) : [];
      return (
        node.kind === 'ternary' ||
        node.kind === 'index' ||
        rivals.length > 1 ||
        (node.parent?.kind === 'return' &&
          node.closest('function') !==
            node.closest(({ type }) => type === 'if_statement' || type === 'program')?.closest('class') &&
          flow.filter((other) => other.next === next).length > 1)
      );
    });
    const isFixed =
      !branches.length &&
      flow.every(({ node }) => /^(string|name|object|other)$/.test(node.kind)) &&
      !flow.some(({ write }) => write?.kind === 'parameter');
    return [
      ...branches.slice(0, 2).map(({ node }) => candidateAt(node, 0.9 * score, message(node))),
      candidateAt(value, (isFixed ? 0.5 : 0.85) * score, message(value)),
    ];
  });
  // A wrapper may set it far from any call that looks like a request.
  const keys =
    path.join('_') === 'model'
      ? []
      : [path.join('_'), path.join('_').replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()), path[0]!];
  const set = [...new Set(keys)].flatMap((key) =>
    settingsOf(inquiry, key).flatMap((setting) => valueOf(setting) ?? []),
  );
  const elsewhere = set
    .filter((node) => workspace.file(node.file.path))
    .map((node) => candidateAt(node, /^(string|other)$/.test(node.kind) ? 0.35 : 0.55, message(node)));
  return [...fromLint(inquiry, () => 1.2), ...passed, ...elsewhere];
}

/** The marker that sets a lifetime or a place, and the request that needs one. */
export function blameMarker(inquiry: Inquiry): Candidate[] {
  const { cause } = inquiry.evidence;
  const requests = requestsFor(inquiry);
  const markers =
    cause === 'no-breakpoint'
      ? []
      : ['cache_control', 'cacheControl', 'cachePoint'].flatMap((key) => settingsOf(inquiry, key));
  const usesMarkers =
    /^(anthropic|converse)$/.test(inquiry.evidence.api) || /claude/.test(inquiry.evidence.model ?? '');
  const ofRequests = requests.slice(0, 10).flatMap(({ request, score }) => {
    const flow = [...request.options.values()].flatMap((value) => trace(value, 300));
    const own = markers.filter(
      (marker) =>
        request.node.contains(marker) || flow.some(({ node }) => node.contains(marker) && node.kind !== 'function'),
    );
    const isMarked = /cache_?control/i.test(request.node.text) || own.length > 0;
    const weight = cause === 'no-breakpoint' ? (isMarked ? 0.6 : 1) : isMarked || !usesMarkers ? 1 : 0.8;
    return [
      ...own.map((marker) => candidateAt(marker, 1.1 * score, 'This marker decides what is cached, and for how long.')),
      candidateAt(request.node, weight * score, 'The request is made here.'),
    ];
  });
  const loose = usesMarkers
    ? markers.map((marker) => candidateAt(marker, 0.6, 'This marker decides what is cached, and for how long.'))
    : [];
  const linted = fromLint(
    inquiry,
    (site) =>
      1.2 *
      (requests.find(({ request }) => request.node.file.path === site.file && request.node.start === site.start)
        ?.score ?? 0),
  );
  return [...linted, ...ofRequests, ...loose];
}

/** The pairs and assignments that give a key its value. */
function settingsOf({ workspace }: Inquiry, key: string): Node[] {
  const files = workspace.filesWith(key).filter((file) => !file.isTest);
  return files.slice(0, 60).flatMap((file) =>
    file.occurrences(key).flatMap((word) => {
      const setting = word.closest(({ kind }) => kind === 'pair' || kind === 'assignment');
      const target = setting && targetOf(setting);
      if (!setting || !target?.contains(word) || !valueOf(setting)) return [];
      return (setting.kind === 'pair' ? entryOf(setting)?.key : target.kind !== 'name' && nameOf(target)) === key
        ? [setting]
        : [];
    }),
  );
}
