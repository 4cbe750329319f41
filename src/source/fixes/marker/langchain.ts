// Marks a request that LangChain sends. Which form reaches the provider depends on the version of its adapter.
import { addImport } from '../../edit/imports';
import { addEntry, addNestedOption, addToListOption } from '../../edit/options';
import type { EditPlan } from '../../edit/plan';
import { refuse } from '../../edit/refusal';
import { mayBeOlderThan } from '../../edit/versions';
import { ingredientsOf } from '../../flow/values';
import type { ModelRequest } from '../../frameworks/framework';
import { callsIn, isMentioned } from '../../frameworks/imports';
import { optionOf, optionsOfCall } from '../../frameworks/options';
import { insertion, replacement } from '../../syntax/change';
import { isPython } from '../../syntax/file';
import { writerOf } from '../../syntax/languages';
import { callOf } from '../../syntax/shapes';
import type { CallNode, Node } from '../../syntax/tree';
import { markerNear, type Target } from './target';

/** Earlier versions of `@langchain/anthropic` drop the call option. */
const TAKES_CALL_OPTION = '1.3.12';
/** From this one on, the call option overwrites a marker in `invocationKwargs`, also where it is not given. */
const OVERWRITES_KWARGS = '1.3.29';

const OTHER_MODELS = ['ChatOpenAI', 'AzureChatOpenAI', 'ChatGoogleGenerativeAI', 'ChatOllama', 'ChatGroq'];
const MODEL_FACTORIES = ['init_chat_model', 'initChatModel'];

/** With an agent's caching middleware, or the option of a model's call. */
export function markLangChainCall(plan: EditPlan, request: ModelRequest): void {
  const { node, marking } = request;
  const writer = writerOf(node.file);
  if (marking?.kind === 'middleware') {
    if (node.text.includes(marking.name)) refuse('The agent has the caching middleware already.');
    addImport(plan, node.file, [marking.name], marking.module);
    return addToListOption(plan, marking.call, 'middleware', `${marking.name}(${marking.args})`);
  }
  if (isPython(node.file) && mayUseOtherModels(node))
    refuse('The model may be of another provider, which would refuse the option.');
  if (!isPython(node.file) && mayBeOlderThan(node.file, '@langchain/anthropic', TAKES_CALL_OPTION))
    refuse('This version of @langchain/anthropic drops the option.');

  const marker = writer.record({ type: writer.string('ephemeral') });
  if (marking?.kind !== 'call-option') {
    // A chain or a graph does not pass an option on, so it is bound to the model.
    const [model] = request.isGuessed ? [] : request.endpoint;
    if (!model || !/^(name|member|call)$/.test(model.kind)) refuse('Cacheblame found no model in this chain.');
    return plan.add(replacement(model, writer.bound(model.text, 'cache_control', marker)));
  }
  const changes = writer.addCallOption(marking.call, 'cache_control', marker);
  const settings = marking.call.args[1];
  if (changes) plan.add(...changes);
  else if (settings?.kind === 'object') addEntry(plan, settings, 'cache_control', marker);
  else if (settings) plan.add(replacement(settings, `{ ...${settings.text}, cache_control: ${marker} }`));
}

/** Where the model is made. Then no other provider gets the marker, but every request of this model does. */
export function markLangChainModels(plan: EditPlan, targets: Target[]): void {
  if (targets.some(({ style }) => style !== 'langchain')) refuse('This is no model of LangChain.');
  const makers = new Set(targets.flatMap(({ request }) => makersOf(request)));
  if (!makers.size) refuse('Cacheblame did not find where the model is made.');
  for (const call of makers) markMaker(plan, call);
}

function markMaker(plan: EditPlan, call: CallNode): void {
  const { node, args, name } = call;
  const writer = writerOf(node.file);
  const options = optionsOfCall(call, args.length - 1);
  const marker = markerNear(args[0] ?? node);
  if (isPython(node.file)) {
    return addNestedOption(plan, { ...options, node }, ['model_kwargs', 'extra_body', 'cache_control'], marker);
  }
  if (mayBeOlderThan(node.file, '@langchain/anthropic', OVERWRITES_KWARGS) === false)
    refuse('This version of @langchain/anthropic takes the marker only as an option of the call.');
  const [model, fields] = args;
  if (name === 'initChatModel' && model && !fields) {
    const kwargs = writer.record({ cache_control: marker });
    return plan.add(insertion(node.file, model.end, `, ${writer.record({ invocationKwargs: kwargs })}`));
  }
  addNestedOption(plan, { ...options, node }, ['invocationKwargs', 'cache_control'], marker);
}

/** The calls that make the request's model, or else all that make a Claude model. */
function makersOf({ node, endpoint }: ModelRequest): CallNode[] {
  const all = [
    ...callsIn(node, 'ChatAnthropic', /\.ChatAnthropic$/),
    // In JavaScript, the other providers' models ignore `invocationKwargs`. In Python they would send theirs on.
    ...callsIn(node, 'initChatModel', /\.initChatModel$/),
    ...callsIn(node, 'init_chat_model', /\.init_chat_model$/).filter(namesClaude),
  ];
  const ingredients = endpoint.flatMap(ingredientsOf);
  const own = all.filter((call) => ingredients.some((each) => callOf(each) === call));
  return own.length ? own : all;
}

/** Whether the project can also send its prompts to a model that is not Claude. */
export function mayUseOtherModels(near: Node): boolean {
  const factories = MODEL_FACTORIES.flatMap((name) => callsIn(near, name, new RegExp(`\\.${name}$`)));
  return isMentioned(near, ...OTHER_MODELS) || !factories.every(namesClaude);
}

function namesClaude(call: CallNode): boolean {
  const model = optionOf(optionsOfCall(call), 'model') ?? call.args[0];
  return model?.kind === 'string' && /claude/.test(model.text);
}
