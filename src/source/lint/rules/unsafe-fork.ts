import type { FlowStep } from '../../flow/step';
import { isFromCaller, smallShareOfSteps, trace } from '../../flow/trace';
import { outlivesCall } from '../../flow/writes';
import type { ModelRequest } from '../../frameworks/framework';
import { isConversation } from '../../prompt/conversation';
import { isHistory, messageOf } from '../../prompt/messages';
import { hasRequest, requestNodesIn, requestOf } from '../../prompt/requests';
import { callsOwnCode } from '../../semantic/call-graph';
import { literalOf } from '../../semantic/constants';
import { bindingOf } from '../../semantic/scopes';
import { referentsOf } from '../../semantic/symbols';
import { workspaceOf } from '../../semantic/workspace';
import type { Site } from '../../site';
import { loopsAround } from '../../syntax/control';
import { constantOf } from '../../syntax/strings';
import type { Node } from '../../syntax/tree';
import { wordsOf } from '../../syntax/words';

const SUMMARY_NAME = /\b(summari[sz]\w*|summary (system|prompt|instructions?)|compact\w*|compress\w*|condense\w*)\b/;
/** "Summarize the conversation", "write a short summary of the above" and their like. */
const SUMMARY_TEXT =
  /\b(summari[sz]\w+|compress\w*|condens\w+|compact\w*|(write|create|produce|provide) an? (\w+ )?summary)\b[^.]{0,80}\b(conversation|chat|history|dialog|transcript|messages|session|above|so far)|\bconversation summari[sz]er/i;
const CURE =
  'Send the same tools, system prompt and messages as the conversation, and ask for the summary in one more user turn.';
const MAX_STEPS_IN_MESSAGES = 320;
const MAX_STEPS_TO_SYSTEM = 12;
/** Only the names in the nearest steps say what a system prompt is for. */
const NAMING_STEPS = 4;
/**
 * In characters. A prompt states its task at its start: the word "summary" within the first, a whole request within the
 * second.
 */
const FIRST_SENTENCES = 200;
const FIRST_PARAGRAPH = 300;

/** A summary call that sends the history again behind a prefix of its own, so that none of it is read from the cache. */
export function unsafeFork(request: ModelRequest): Site[] {
  const flow = ownFlowOf(request);
  const histories = flow.filter((step) => isWholeHistory(step, flow));
  // A record of the request, kept for a log, has the same arguments as the call that sends it.
  const isRecord = referentsOf(request.node).some(({ kind }) => kind === 'instance') && !callsOwnCode(request.node);
  if (!histories.length || isRecord) return [];
  const system = systemOf(request, flow);
  const hasOwnSystem = system !== undefined && isSummaryPrompt(system, flow);
  const asks =
    hasOwnSystem || flow.some((step) => !step.frame && step.write?.kind !== 'insert' && asksForSummary(step));
  const isNamed = SUMMARY_NAME.test(wordsOf(request.node.closest('function')));
  if (!isNamed && (!asks || storesTurn(request, flow))) return [];
  if (histories.every(({ rendered }) => rendered)) {
    return asks ? [siteFor(request, system, 'hint', 'sends the history as text of its own')] : [];
  }
  const severity = severityFor(request);
  if (hasOwnSystem) return [siteFor(request, system, severity, 'has a system prompt of its own')];
  const missing = missingFrom(request);
  return missing ? [siteFor(request, undefined, severity, `leaves out the conversation's \`${missing}\``)] : [];
}

/** Each model has a cache of its own, so only the conversation's model could read the history from one. */
function severityFor(summary: ModelRequest): Site['severity'] {
  const model = modelOf(summary);
  const sharesModel = (other: ModelRequest): boolean =>
    other !== summary && modelOf(other) === model && isConversation(other);
  if (model === undefined || !hasRequest(workspaceOf(summary.node.file), sharesModel)) return 'hint';
  return summary.options.has('model') ? 'warning' : 'info';
}

/** The code that names a request's model, or else its client. Undefined if each caller gives its own. */
function modelOf({ endpoint: [model] }: ModelRequest): string | undefined {
  if (!model || bindingOf(model)?.definitions[0]?.kind === 'parameter') return undefined;
  return literalOf(model).text;
}

function siteFor({ node }: ModelRequest, system: Node | undefined, severity: Site['severity'], fault: string): Site {
  return {
    ...(system ?? node).span,
    cause: 'unsafe-fork',
    severity,
    message: `This summary call ${fault}, so none of the history is read from the cache. ${CURE}`,
    related: system ? [{ ...node.span, message: 'This is the request.' }] : [],
  };
}

/** The trace of a request's messages within its own code. What callers pass in is judged at their calls. */
function ownFlowOf({ node, messages, options }: ModelRequest): FlowStep[] {
  const prompt = messages ?? options.get('prompt');
  const limit = Math.min(MAX_STEPS_IN_MESSAGES, smallShareOfSteps(requestNodesIn(node.file).length));
  return prompt ? trace(prompt, limit, isFromCaller) : [];
}

/** Not one message of it, and not a list called `messages` that is put together right here. */
function isWholeHistory(step: FlowStep, flow: FlowStep[]): boolean {
  if (step.node.kind === 'string' || step.path.some((key) => /^\d+$/.test(key)) || !isHistory(step.node)) return false;
  const isAssembled = ({ next, write, node }: FlowStep): boolean =>
    next === step && write?.kind === 'value' && /^(list|binary)$/.test(node.kind) && node.children.length > 0;
  return !flow.some((part) => isAssembled(part) && part.node.closest('function') === step.node.closest('function'));
}

/** The system prompt of a request: an option, or its first message. */
function systemOf({ options }: ModelRequest, flow: FlowStep[]): Node | undefined {
  const key = [...options.keys()].find((name) => /^(system|system_?[pP]rompt|instructions)$/.test(name));
  if (key) return options.get(key);
  return flow.map(({ node }) => messageOf(node)).find((message) => message?.role === 'system')?.content;
}

function isSummaryPrompt(system: Node, messages: FlowStep[]): boolean {
  const flow = trace(system, MAX_STEPS_TO_SYSTEM, isFromCaller);
  // A summariser that people talk to has no user turn written out.
  const isScripted = messages
    .map(({ node }) => messageOf(node))
    .some((message) => message?.role === 'user' && constantOf(message.content));
  if (isScripted && flow.some(({ node }) => /\bsummar/i.test(constantOf(node)?.slice(0, FIRST_SENTENCES) ?? '')))
    return true;
  return flow.some(asksForSummary) || flow.slice(0, NAMING_STEPS).some(({ node }) => SUMMARY_NAME.test(wordsOf(node)));
}

function asksForSummary({ node }: FlowStep): boolean {
  return node.kind === 'string' && SUMMARY_TEXT.test(node.text.slice(0, FIRST_PARAGRAPH));
}

/**
 * Whether the function stores the user's turn. It is then the conversation itself, even if its agent is told to
 * summarise things.
 */
function storesTurn({ node: call }: ModelRequest, flow: FlowStep[]): boolean {
  return flow.some(({ node, write }) => {
    if (write?.kind !== 'insert' || write.node.closest('function') !== call.closest('function')) return false;
    return messageOf(node)?.role === 'user' && (outlivesCall(write) || loopsAround(node).length > 0);
  });
}

/** A part of the prefix that every other request in the file has. */
function missingFrom({ node, options, hasUnseenOptions }: ModelRequest): string | undefined {
  const others = requestNodesIn(node.file)
    .filter((call) => call !== node)
    .map(requestOf)
    .filter((request) => request !== undefined)
    .filter(({ isAgent }) => !isAgent);
  if (hasUnseenOptions || !others.length) return undefined;
  return ['tools', 'system', 'instructions'].find(
    (key) => !options.has(key) && others.every((other) => other.options.has(key)),
  );
}
