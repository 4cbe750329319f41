// Adds the `cache_control` without which Claude caches nothing.
//
//   before: client.messages.create({ model, messages })
//   after:  client.messages.create({ model, messages, cache_control: { type: 'ephemeral' } })
import { writerOf } from '../syntax/languages';
import type { Evidence } from '../../core/model/evidence';
import { hostProviderOf } from '../../core/providers';
import { addImport } from '../edit/imports';
import { addEntry, addOption, addToListOption } from '../edit/options';
import { Plan } from '../edit/plan';
import { attempt, Refusal, refuse } from '../edit/refusal';
import { ingredientsOf } from '../flow/values';
import type { Marking, Request } from '../frameworks/framework';
import { isConversation } from '../prompt/conversation';
import { endpointOf, needsMarker, rulesOf } from '../prompt/endpoint';
import { markersNear } from '../prompt/markers';
import { requestAround } from '../prompt/requests';
import { workspaceOf } from '../semantic/workspace';
import { symbolsOf } from '../semantic/symbols';
import type { Fix, Remedies } from '../site';
import { loopsAround } from '../syntax/control';
import type { SourceFile } from '../syntax/tree';
import type { Node } from '../syntax/tree';
import { callAround, callOf, nameOf, unwrap, valueAt } from '../syntax/shapes';
import { markSystem } from './mark-system';

export function addBreakpoint(node: Node, evidence: Evidence | undefined): Remedies {
  const request = requestAround(node);
  if (!request || !(needsMarker(request, evidence) || evidence?.api === 'anthropic')) return { fixes: [] };
  if (!request.marking && !request.api && /^(a?invoke|a?stream|pipe|)$/.test(callOf(request.node)?.name ?? '')) {
    return { fixes: [], advice: chainAdvice(request) };
  }
  const fix = attempt(() => fixFor(request, evidence));
  if (!(fix instanceof Refusal)) return { fixes: [fix] };
  const writer = writerOf(node.file);
  const reason = `${fix.message} Add this to the last block that the next request repeats, and keep to four markers.`;
  const code = writer.entry('cache_control', writer.record({ type: writer.string('ephemeral') }));
  return { fixes: [], advice: request.api ? { reason, code, language: writer.language } : { reason: fix.message } };
}

function fixFor(request: Request, evidence: Evidence | undefined): Fix {
  const plan = new Plan();
  const room = roomForMarkers(request, evidence);
  // The marker on a request goes on its last block. That only pays where the next request repeats that block.
  const isSingle = request.api === 'anthropic' && !isConversation(request) && evidence?.layer !== 'messages';
  if (isSingle) markSystem(plan, request);
  else markRequest(plan, request, request.marking ?? refuse(whyUnmarkable(request)));
  const isCovered = isSingle || markSystemToo(plan, request, room > 1);
  const note = [
    'Claude then caches the prompt for five minutes. Writing it costs a quarter more than plain input, and reading it a tenth or less.',
    'It raises the bill if the tools or the system prompt change on every turn.',
    !isCovered && 'The system prompt gets no marker of its own, so it is written again when early messages change.',
  ];
  return {
    id: 'add-breakpoint',
    title: 'Add cache_control',
    note: note.filter(Boolean).join(' '),
    edits: plan.finish(),
  };
}

function whyUnmarkable({ api }: Request): string {
  return api ? 'How a marker is passed in this format depends on the gateway.' : 'The request goes through a wrapper.';
}

/** A chain may not pass a marker on, so it is bound to the model. */
function chainAdvice({ node, endpoint }: Request): Remedies['advice'] {
  const writer = writerOf(node.file);
  const pipedInto = (pipe: Node): Node | undefined =>
    pipe.operator === '|' ? pipe.children[1] : nameOf(pipe) === 'pipe' ? callOf(pipe)?.args[0] : undefined;
  const isClaude = (step: Node): boolean =>
    ingredientsOf(step).some(({ text }) => /^(new )?ChatAnthropic\(/.test(text));
  const model = [node, ...endpoint.flatMap(ingredientsOf)].flatMap((each) => pipedInto(each) ?? []).find(isClaude);
  const cause = 'A chain may not pass a marker on to its model.';
  if (!model) return { reason: `${cause} Bind \`cache_control\` to the model where the chain is made.` };
  const reason = `${cause} Where the chain is made, put this in place of the model.`;
  const code = writer.bound(model.text, 'cache_control', writer.record({ type: writer.string('ephemeral') }));
  return { reason, code, language: writer.language };
}

/** With a marker of its own, the system prompt is still read when the history is trimmed or a new conversation starts. */
function markSystemToo(plan: Plan, request: Request, hasRoom: boolean): boolean {
  const system = request.options.get('system');
  if (!system) return true;
  const ingredients = ingredientsOf(system);
  if (markersNear(request).some(({ parent }) => parent && ingredients.includes(parent))) return true;
  return request.api === 'anthropic' && hasRoom && !(attempt(() => markSystem(plan, request)) instanceof Refusal);
}

/** A fifth breakpoint is refused by the API, so every marker has to be counted with certainty. */
function roomForMarkers(request: Request, evidence: Evidence | undefined): number {
  const { options, node } = request;
  if (request.open) refuse('Some options of the request come from elsewhere, and may hold markers.');
  const head = ['system', 'tools'].flatMap((key) => options.get(key) ?? []).flatMap(ingredientsOf);
  const markers = markersNear(request);
  if (options.has('cache_control') || markers.some((marker) => options.get('providerOptions')?.contains(marker))) {
    refuse('The request already asks for caching.');
  }
  const isSingle = (marker: Node): boolean => {
    const fn = marker.closest('function');
    const repeats = marker.closest('comprehension') ?? loopsAround(marker).find((loop) => !loop.contains(node));
    const symbols = symbolsOf(marker);
    const isShared =
      fn &&
      !fn.contains(node) &&
      (callAround(fn) !== undefined || !symbols.isSearchedFully(fn) || symbols.callSites(fn).length !== 1);
    return head.some((part) => part === marker.parent) && !repeats && !isShared;
  };
  if (!markers.every(isSingle)) refuse('Other code sets markers here, and there is no telling how many.');
  const room = (rulesOf(request, evidence).mostBreakpoints ?? 4) - markers.length;
  return room > 0 ? room : refuse('The request has four breakpoints, and a fifth is an error.');
}

function markRequest(plan: Plan, request: Request, marking: Marking): void {
  const { node, options } = request;
  const writer = writerOf(node.file);
  const marker = writer.record({ type: writer.constant('ephemeral', request.messages ?? node) });
  const isBedrock =
    hostProviderOf(endpointOf(request))?.id === 'bedrock' ||
    [node.file, ...request.endpoint.flatMap(ingredientsOf)].some(({ text }) => /Bedrock/.test(text));
  if (isBedrock) refuse('Bedrock does not take a marker on the whole request.');

  if (marking.kind === 'middleware') {
    addImport(plan, node.file, [marking.name], marking.module);
    return addToListOption(plan, marking.call, 'middleware', `${marking.name}(${marking.args})`);
  }
  if (marking.kind === 'call-option') {
    const changes = writer.addCallOption(marking.call, 'cache_control', marker);
    const settings = marking.call.args[1];
    if (changes) return plan.add(...changes);
    return settings?.kind === 'object'
      ? addEntry(plan, settings, 'cache_control', marker)
      : refuse('The options of the call are made elsewhere.');
  }
  const isSdk = request.api === 'anthropic' && callOf(node)?.name !== 'post';
  const isEarly = isSdk && !options.has('extra_body') && pinsEarlySdk(node.file);
  addNested(plan, request, isEarly ? ['extra_body', ...marking.path] : marking.path, marker);
}

/** Adds a value under some keys, inside the objects that are there already. */
function addNested(plan: Plan, request: Request, [first = '', ...rest]: string[], value: string): void {
  const writer = writerOf(request.node.file);
  const nested = (keys: string[]): string => keys.reduceRight((inner, key) => writer.record({ [key]: inner }), value);
  let object = request.options.get(first);
  if (!object) return addOption(plan, request, first, nested(rest));
  for (const [index, key] of rest.entries()) {
    const holder = unwrap(object);
    if (holder.kind !== 'object' || holder.children.some(({ kind }) => kind === 'spread'))
      refuse(`\`${first}\` is made elsewhere.`);
    object = valueAt(holder, key);
    if (!object) return addEntry(plan, holder, key, nested(rest.slice(index + 1)));
  }
}

/** Early versions of the Python SDK reject the argument, but pass it on from `extra_body`. */
function pinsEarlySdk(file: SourceFile): boolean {
  const pins = /\banthropic\S*\s*(==|~=|<=?|= *"[\^~]?)\s*0\./;
  return (
    file.language.hasPackages &&
    workspaceOf(file)
      .files()
      .some(({ path, text }) => /\.(txt|toml)$/.test(path) && pins.test(text))
  );
}
