// Puts the marker on the request as a whole. The provider or the library then moves it to the last block.
import { hostProviderOf } from '../../../core/providers';
import { addNestedOption, addOption, addToOptions } from '../../edit/options';
import type { EditPlan } from '../../edit/plan';
import { refuse } from '../../edit/refusal';
import { mayBeOlderThan } from '../../edit/versions';
import { ingredientsOf } from '../../flow/values';
import type { ModelRequest } from '../../frameworks/framework';
import { endpointOf } from '../../prompt/endpoint';
import { markersNear } from '../../prompt/markers';
import { isPython } from '../../syntax/file';
import { writerOf } from '../../syntax/languages';
import { callOf } from '../../syntax/shapes';
import { withoutItems } from '../../edit/statements';
import { markLangChainCall } from './langchain';
import { markerNear, type Target } from './target';

/** The first versions that know of a marker on the request. */
const PYTHON_SDK = '0.83';
const TYPESCRIPT_SDK = '0.78';

export function markRequest(plan: EditPlan, target: Target): void {
  const { request, style } = target;
  const marker = markerNear(request.messages ?? request.node);
  if (style === 'litellm') return addInjectionPoints(plan, request, ['system', -1]);
  if (request.options.has('cache_control')) refuse('The request already asks for caching.');
  if (isOnBedrockRuntime(target)) refuse('Bedrock takes a marker only on a block.');
  if (style === 'langchain') return markLangChainCall(plan, request);
  if (style === 'ai-sdk')
    return addNestedOption(plan, request, ['providerOptions', 'anthropic', 'cacheControl'], marker);
  if (style !== 'anthropic') refuse('This client takes no marker on the whole request.');

  const { file } = request.node;
  const writer = writerOf(file);
  if (isPythonSdk(request) && mayBeOlderThan(file, 'anthropic', PYTHON_SDK)) return markInExtraBody(plan, target);
  if (writer.language === 'typescript' && mayBeOlderThan(file, '@anthropic-ai/sdk', TYPESCRIPT_SDK)) {
    // An old SDK sends whatever it is given, and the compiler does not look for unknown keys in a spread.
    return addToOptions(plan, request, writer.spread(writer.record({ cache_control: marker })));
  }
  addOption(plan, request, 'cache_control', marker);
}

/** Every version of the Python SDK passes on what is in `extra_body`. */
export function markInExtraBody(plan: EditPlan, target: Target): void {
  const { request } = target;
  if (target.style !== 'anthropic' || !isPythonSdk(request) || isOnBedrockRuntime(target))
    refuse('This client has no `extra_body`.');
  if (request.options.has('cache_control')) refuse('The request already asks for caching.');
  const writer = writerOf(request.node.file);
  const marker = markerNear(request.node);
  const extra = request.options.get('extra_body');
  const spread = callOf(request.node)?.args.find(({ kind }) => kind === 'spread')?.children[0];
  if (spread?.kind === 'name' && (extra ?? request.hasUnseenOptions) && !(extra && request.node.contains(extra))) {
    // Other code may set `extra_body` on some paths only, so the marker joins it last.
    const body = `${spread.text}.setdefault(${writer.string('extra_body')}, {})`;
    return plan.addBefore(request.node, `${writer.access(body, ['cache_control'])} = ${marker}`);
  }
  addNestedOption(plan, request, ['extra_body', 'cache_control'], marker);
}

/** Removes a marker on the whole request if no later request repeats the last block. It would only pay for a write. */
export function removeRequestMarker(plan: EditPlan, { request, repeated, evidence }: Target): void {
  const isContinued = evidence?.repeats?.some((repeat) => repeat.isContinued);
  if (repeated === 'all' || (repeated === 'system' && isContinued)) return;
  const option = request.options.get('cache_control')?.parent;
  if (option?.kind === 'pair') plan.add(...withoutItems([option]));
}

/** LiteLLM marks the system message, or the message at an index. */
export function addInjectionPoints(plan: EditPlan, request: ModelRequest, places: ('system' | number)[]): void {
  if (request.options.has('cache_control_injection_points')) refuse('The request already asks for caching.');
  const writer = writerOf(request.node.file);
  const location = writer.string('message');
  const hasMarkers = markersNear(request).length > 0;
  const wanted = places.filter((place) => place !== 'system' || !hasMarkers || places.length === 1);
  const points = wanted.map((place) =>
    writer.record(place === 'system' ? { location, role: writer.string(place) } : { location, index: String(place) }),
  );
  const lines = points.map((point) => `${writer.indent}${point},\n`).join('');
  addOption(plan, request, 'cache_control_injection_points', `[\n${lines}]`);
}

function isPythonSdk({ node, isGuessed }: ModelRequest): boolean {
  const isPosted = /^(post|request|Request)$/.test(callOf(node)?.name ?? '');
  return isPython(node.file) && !isPosted && !isGuessed;
}

/** Of Bedrock's two endpoints, only `bedrock-mantle` takes a marker on the request. */
function isOnBedrockRuntime({ request, evidence }: Target): boolean {
  if (request.api === 'converse' || evidence?.api === 'converse') return true;
  const texts = [request.node.file, ...request.endpoint.flatMap(ingredientsOf)].map(({ text }) => text);
  const isBedrock = hostProviderOf(endpointOf(request))?.id === 'bedrock' || texts.some((text) => /Bedrock/.test(text));
  return isBedrock && !texts.some((text) => /bedrock-?mantle/i.test(text));
}
