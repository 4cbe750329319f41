// What is known of the place that a value reaches: whether it is a prompt at all, and whether it could be cached.
import { FILE_NAME, type FlowStep } from '../flow/step';
import { isConversation } from '../prompt/conversation';
import { messageOf } from '../prompt/messages';
import { isNotice, opensSingleQuestion, precedesHistory } from '../prompt/positions';
import { requestAround, requestNodesIn, requestOf } from '../prompt/requests';
import type { Sink } from '../prompt/sinks';
import { bodyAround, callAround, entriesOf, entryOf, nameOf, targetOf } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { words } from '../syntax/words';

/** Names that mean a prompt in any program. `system`, `instructions` and `system_message` also mean other things. */
const PROMPT_NAME = /\b(system|sys|developer) (prompts?|instructions?)\b|\b(global|static) instruction\b/;
const REQUEST_KEY = /^(model|llm|messages|input|prompt|tools|goal)$/;
const QUESTION_KEY = /^(prompt|user|user (prompt|message))$/;
const HISTORY_KEY = /\b(messages|history|contexts?|tools?|session|conversation)\b/;
/** No provider caches fewer than about a thousand tokens. */
const LEAST_CACHED_CHARACTERS = 4000;

/** Whether more than a common word says that a sink is sent to a model. */
export function isSurelyPrompt(sink: Sink): boolean {
  if (sink.kind === 'persona') return false;
  if (sink.kind !== 'system' || sink.placeholder || sink.node.kind === 'function') return true;
  const message = messageAround(sink.node);
  if (message) return !isNotice(message);
  if (requestAround(sink.node)) return true;
  const holder = holderOf(sink.node);
  const name = entryOf(holder)?.key ?? nameOf(targetOf(holder) ?? holder);
  if (PROMPT_NAME.test(words(name))) return true;
  const siblings = entriesOf(holder.parent ?? holder);
  const call = callAround(holder) ?? callAround(holder.parent ?? holder);
  if (siblings.some(({ key }) => REQUEST_KEY.test(key)) || /agent|instructions/i.test(call?.name ?? '')) return true;
  return requestNodesIn(holder.file).some((node) => bodyAround(node) === bodyAround(holder) && requestOf(node));
}

/** What follows a prompt in its request. Undefined where the request is out of sight. */
export function whatFollows({ kind, node }: Sink): 'history' | 'question' | undefined {
  if (kind === 'opening') return 'history';
  const message = messageAround(node);
  if (message && precedesHistory(message)) return 'history';
  const request = requestAround(node);
  if (request) {
    // A framework that is given a question and tools runs the loop itself.
    const runsLoop = !request.messages && request.options.has('tools');
    return runsLoop || isConversation(request) ? 'history' : 'question';
  }
  if (message) return opensSingleQuestion(message) ? 'question' : undefined;
  const keys = entriesOf(holderOf(node).parent ?? node).map(({ key }) => words(key));
  return keys.some((key) => QUESTION_KEY.test(key)) && !keys.some((key) => HISTORY_KEY.test(key))
    ? 'question'
    : undefined;
}

/** A short prompt with one question behind it is never cached, whatever it holds. */
export function isTooShortToCache(sink: Sink, flow: FlowStep[]): boolean {
  if (whatFollows(sink) !== 'question' || flow.some(({ path }) => path[0] === FILE_NAME)) return false;
  const literals = new Set(flow.map(({ node }) => node).filter(({ kind }) => kind === 'string'));
  let characters = 0;
  for (const literal of literals) characters += literal.end - literal.start;
  return characters < LEAST_CACHED_CHARACTERS;
}

function messageAround(content: Node): Node | undefined {
  return content.closest((node) => messageOf(node)?.content === content);
}

/** The pair or the assignment that a value is the right side of. */
function holderOf(value: Node): Node {
  const { parent } = value;
  return parent?.kind === 'pair' || parent?.kind === 'assignment' ? parent : value;
}
