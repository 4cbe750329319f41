// LangChain and LangGraph.
import { ingredientsOf, sourcesOf } from '../flow/values';
import { callsOwnCode } from '../semantic/call-graph';
import { referentsOf } from '../semantic/symbols';
import { workspaceOf } from '../semantic/workspace';
import { callOf, decoratorsOf, entriesOf, nameOf, unwrap } from '../syntax/shapes';
import type { CallNode, Node } from '../syntax/tree';
import { agentRequest } from './agent';
import type { Framework, Hook, HelperSetup, ModelRequest } from './framework';
import { calledName, callTo, importedName, isHelperFunction, isMentioned, withoutHelper } from './imports';
import { argumentsOf, optionOf, optionsOfCall } from './options';

const AGENT = /^(langchain(\.agents)?|deepagents)\.create_?([dD]eep_?)?[aA]gent$/;
const REACT_AGENT = /^@?(langchain\/)?langgraph[./]prebuilt\.create_?[rR]eact_?[aA]gent$/;
const TEMPLATE = /langchain.*\bChatPromptTemplate\b/;
/** These put their breakpoint on the last block, which would be a trailing reminder. */
const MARK_LAST =
  'anthropicPromptCachingMiddleware AnthropicPromptCachingMiddleware create_deep_agent createDeepAgent'.split(' ');

export const langchain: Framework = {
  hint: /lang(chain|graph)|trim_?messages|WindowMemory|deepagents|dynamic_prompt|create_?(react|deep)?_?agent/i,
  calls: /^(a?invoke|a?stream|pipe|from|\||create_?([rR]eact_?|[dD]eep_?)?[aA]gent)$/,
  requestAt(node) {
    const call = callOf(node);
    if (!call) return pipeAt(node, node.children[0], node.children[1]);
    if (call.name === 'pipe') return pipeAt(node, call.receiver, call.args[0]);
    if (callTo(node, /RunnableSequence\.from$/)) return sequenceAt(call);
    return /invoke|stream/.test(call.name) ? modelCallAt(call) : agentAt(call);
  },
  promptAt(node) {
    if (node.kind === 'function')
      return decoratorsOf(node).some((text) => /^@dynamic_prompt\b/.test(text)) ? node : undefined;
    const call = callOf(node);
    if (call && calledName(call) === 'dynamicSystemPromptMiddleware') return call.args[0];
    const isAgent = call && /^create_?([rR]eact_?|[dD]eep_?)?[aA]gent$/.test(calledName(call));
    return isAgent ? optionOf(optionsOfCall(call), 'prompt', 'stateModifier') : undefined;
  },
  windowAt(call) {
    const trims = /^(trim_?[mM]essages|(Conversation)?(Buffer|TokenBuffer)WindowMemory)$/.test(calledName(call));
    return trims && !callsOwnCode(call.node) ? call.node : undefined;
  },
};

/** `model.invoke(messages)`, unlike a chain or a graph, which takes named inputs. */
function modelCallAt(call: CallNode): ModelRequest | undefined {
  const { node, receiver, args } = call;
  const [given] = args;
  const isOwnMethod = referentsOf(call.callee).some(({ kind }) => kind === 'function');
  if (!receiver || !given || isOwnMethod || !isMessageList(withoutHelper(given))) return undefined;
  const options = optionsOfCall(call, 1);
  return {
    node,
    api: undefined,
    ...options,
    messages: withoutHelper(given),
    prompts: [given],
    endpoint: [receiver],
    marking: sourcesOf(receiver).some(isPipe) ? undefined : { kind: 'call-option', call },
    helperSetup: () => helperSetupAt({ kind: 'value', node: given }, true, node),
  };
}

function isMessageList(value: Node): boolean {
  const isList = (source: Node): boolean =>
    source.kind === 'list' ||
    (source.operator === '+' && source.all('list').length > 0) ||
    /^(format_?[mM]essages|trim_?[mM]essages|format_?[pP]rompt(Value)?)$/.test(nameOf(source)) ||
    (/^a?invoke$/.test(nameOf(source)) && isTemplate(callOf(source)?.receiver));
  const sources = sourcesOf(value);
  if (sources.some(({ kind }) => kind === 'object' || kind === 'string')) return false;
  return sources.some(isList) || /messages|history/i.test(nameOf(value));
}

function isPipe(node: Node): boolean {
  return node.operator === '|' || nameOf(node) === 'pipe';
}

function isTemplate(node: Node | undefined): boolean {
  const isMaker = (source: Node): boolean => {
    const call = callOf(source);
    return (
      call !== undefined &&
      (TEMPLATE.test(importedName(call)) || (call.name === 'partial' && isTemplate(call.receiver)))
    );
  };
  return node !== undefined && sourcesOf(node).some(isMaker);
}

/** `template | model`, where other steps may come before the template. */
function pipeAt(node: Node, before: Node | undefined, model: Node | undefined): ModelRequest | undefined {
  const lastOf = (steps: Node): Node | undefined =>
    isPipe(steps) ? (callOf(steps)?.args[0] ?? steps.children[1]) : steps;
  const firstOf = (steps: Node): Node | undefined => callOf(steps)?.receiver ?? steps.children[0];
  if (!before || !model || isHelperFunction(model)) return undefined;
  const last = lastOf(unwrap(before));
  const piped = last && isHelperFunction(last) ? firstOf(before) : before;
  if (!piped || !isTemplate(lastOf(unwrap(piped)))) return undefined;
  return chainRequest(node, piped, model, { kind: 'pipe', node: before });
}

function sequenceAt({ node, args }: CallNode): ModelRequest | undefined {
  const steps = args[0]?.children ?? [];
  const index = steps.findIndex((step) => isTemplate(nameOf(step) === 'pipe' ? callOf(step)?.receiver : step));
  const template = steps[index];
  const model = steps[index + 1];
  return template && model && chainRequest(node, template, model, { kind: 'pipe', node: template });
}

function chainRequest(node: Node, template: Node, model: Node, hook: Hook): ModelRequest {
  // A turn that the template makes is made anew for each request, so nothing stays on it.
  const makesTurn = ingredientsOf(template).some(({ text }) =>
    /^(["'`](human|user)["'`]$|HumanMessagePromptTemplate)/.test(text),
  );
  return {
    node,
    api: undefined,
    options: new Map(),
    hasUnseenOptions: false,
    messages: undefined,
    prompts: [template],
    endpoint: [model],
    isAgent: true,
    helperSetup: () => helperSetupAt(hook, !makesTurn, node),
  };
}

function agentAt(call: CallNode): ModelRequest | undefined {
  const { node } = call;
  const isReact = callTo(node, REACT_AGENT) !== undefined;
  if (!isReact && !callTo(node, AGENT)) return undefined;
  const options = optionsOfCall(call, call.args[0]?.kind === 'object' || !call.keywords.length ? 0 : -1);
  const model = optionOf(options, 'model', 'llm') ?? call.args[0];
  const prompt = optionOf(options, 'prompt', 'stateModifier');
  const caching = calledName(call).includes('_')
    ? { module: 'langchain_anthropic.middleware', name: 'AnthropicPromptCachingMiddleware', args: '' }
    : { module: 'langchain', name: 'anthropicPromptCachingMiddleware', args: '{ minMessagesToCache: 1 }' };
  return {
    ...agentRequest(call, options, model),
    marking: isReact ? undefined : { kind: 'middleware', call, ...caching },
    helperSetup() {
      const adapter = calledName(call).includes('_') ? 'ReminderMiddleware' : 'reminderMiddleware';
      const hook = { kind: 'list', call, option: 'middleware', adapter } as const;
      if (!isReact) return helperSetupAt(hook, true, node);
      if (!prompt) return 'This agent has no `prompt` to wrap.';
      return helperSetupAt({ kind: 'value', node: prompt, adapter: 'reminderPrompt' }, true, node);
    },
  };
}

function helperSetupAt(hook: Hook, keepsTurn: boolean, near: Node): HelperSetup {
  const marking = workspaceOf(near.file).filesWith('cache_control');
  const marksLast =
    isMentioned(near, ...MARK_LAST) || marking.some(({ root }) => root.all('call').some(hasMarkerOption));
  const trailing = { anywhere: 'withMessageReminders', marked: marksLast ? undefined : 'withMessageReminders' };
  return { hook, stored: keepsTurn ? 'keepMessageReminders' : undefined, trailing };
}

function hasMarkerOption(node: Node): boolean {
  const call = callOf(node);
  if (!call || !/^(a?invoke|a?stream|bind\w*|withConfig|ChatAnthropic)$/.test(call.name)) return false;
  const settings = argumentsOf(call).filter(({ kind }) => kind === 'object');
  return [...call.keywords, ...settings.flatMap(entriesOf)].some(({ key }) => key === 'cache_control');
}
