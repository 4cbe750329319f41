// Code that sends a prompt to a model: through an SDK, a framework or the program's own wrapper.
import { once } from '../../core/base/memoise';
import type { Evidence } from '../../core/model/evidence';
import { frameworksOf } from '../frameworks';
import type { Framework, ModelRequest } from '../frameworks/framework';
import { calledName, isHelperFunction, withoutHelper } from '../frameworks/imports';
import { argumentsOf, optionOf, optionsOfCall } from '../frameworks/options';
import { memo } from '../memo';
import { literalOf } from '../semantic/constants';
import type { Workspace } from '../semantic/workspace';
import { isSameFile } from '../syntax/file';
import { statementOf } from '../syntax/layout';
import { callOf, optionsOf } from '../syntax/shapes';
import type { CallNode, Node, SourceFile } from '../syntax/tree';
import { isHistory } from './messages';
import { showsModelCall } from './model-calls';
import { filesToSearch } from './starts';

const TAKES_MESSAGES =
  /^(a?invoke|a?stream|a?generate|chat|a?complete|a?completion|run|run_sync|run_streamed|(call|ask|query)_?(llm|LLM|[mM]odel))$/;
const RUNS_CHAIN = /^a?(invoke|stream)$/;
/** A quick test of a file's text, for `messages=`, `chat(…)`, `call_llm(…)` or `agent.run(history)`. */
const MAY_HOLD_WRAPPER =
  /messages\W{0,2}\s*[:=,}]|\b(a?invoke|a?stream|a?generate|chat|a?complete|a?completion|(call|ask|query)_?(llm|model))\(|\.run\w*\([^)]{0,80}(messages|history|conversation|input\s*[:=])/i;

/** The nodes of a file that may be requests. `requestOf` decides, since that can depend on other files. */
export const requestNodesIn = once((file: SourceFile): Node[] => {
  if (!file.grammar || (!frameworksOf(file).some(({ calls }) => calls) && !MAY_HOLD_WRAPPER.test(file.text))) return [];
  const nodes: Node[] = [];
  file.root.walk((node) => {
    const call = node.kind === 'call' ? callOf(node) : undefined;
    if (frameworksFor(node).length || (call && isNamedLikeRequest(call))) nodes.push(node);
  });
  return nodes;
});

export const requestOf = memo((node: Node): ModelRequest | undefined => {
  for (const framework of frameworksFor(node)) {
    const request = framework.requestAt?.(node);
    if (request) return request;
  }
  const call = callOf(node);
  return call && isNamedLikeRequest(call) && !isHelperFunction(call.callee) ? wrapperRequest(call) : undefined;
}, undefined);

/** All but those in tests. */
export const requestsOf = memo(
  (workspace: Workspace): ModelRequest[] =>
    filesToSearch(workspace)
      .flatMap(requestNodesIn)
      .flatMap((node) => requestOf(node) ?? []),
  [],
);

/** Whether a call of an SDK passes a test. It parses no more files than it has to. */
export function hasRequest(workspace: Workspace, passes: (request: ModelRequest) => boolean): boolean {
  const holdsOne = (file: SourceFile): boolean =>
    requestNodesIn(file)
      .flatMap((node) => requestOf(node) ?? [])
      .some(passes);
  return workspace.files().some((file) => file.grammar && !file.isTest && showsModelCall(file) && holdsOne(file));
}

/** The innermost request that holds a node, or is it. */
export function requestAround(node: Node): ModelRequest | undefined {
  const found = requestNodesIn(node.file).findLast((each) => each.contains(node) && requestOf(each));
  return found && requestOf(found);
}

/** Whether a capture recorded that this call sent the requests of a finding. */
export function isSender({ node }: ModelRequest, evidence: Evidence | undefined): boolean {
  const first = statementOf(node).span.line;
  const last = node.file.lineOf(node.end);
  return (evidence?.sentFrom ?? []).some(
    ({ file, line }) => isSameFile(node.file, file) && first <= line && line <= last,
  );
}

function frameworksFor(node: Node): Framework[] {
  const call = node.kind === 'call' ? callOf(node) : undefined;
  if (!call && node.operator !== '|') return [];
  return frameworksOf(node.file).filter(({ calls }) => calls?.test(call ? calledName(call) : '|'));
}

function isNamedLikeRequest(call: CallNode): boolean {
  const keys = optionsOf(call).map(({ key }) => key);
  const has = (pattern: RegExp): boolean => keys.some((key) => pattern.test(key));
  return TAKES_MESSAGES.test(call.name) || (has(/^(messages|input)$/) && has(/^(model(Id)?|tools|system\w*)$/));
}

/** Most programs wrap their SDK, so a call that is named and fed like a request counts as one. */
function wrapperRequest(call: CallNode): ModelRequest | undefined {
  const list = TAKES_MESSAGES.test(call.name)
    ? call.args.slice(0, 2).map(withoutHelper).find(isMessageList)
    : undefined;
  const options = optionsOfCall(call, list && call.args[0]?.contains(list) ? -1 : 0);
  const slot = RUNS_CHAIN.test(call.name) ? historyAmong(options.options) : undefined;
  const messages = optionOf(options, 'messages') ?? slot ?? optionOf(options, 'input', 'contents') ?? list;
  const endpoint = [optionOf(options, 'model'), call.receiver].filter((each) => each !== undefined);
  const prompts = argumentsOf(call);
  return messages && { node: call.node, api: undefined, ...options, messages, prompts, endpoint, isGuessed: true };
}

/** The argument that holds the conversation. A LangChain template takes it under a name that the program chooses. */
function historyAmong(options: ModelRequest['options']): Node | undefined {
  return [...options].find(
    ([key, value]) => /(history|messages)$/i.test(key) || (value.kind !== 'call' && isHistory(value)),
  )?.[1];
}

function isMessageList(arg: Node): boolean {
  return isHistory(arg) || /^\[[^]*(role|Message)\b/.test(literalOf(arg).text);
}
