// Gives all the requests of a conversation one `prompt_cache_key`, so that they reach the machine with its cache.
//
//   before: prompt_cache_key: `${user}-${requestId}`
//   after:  prompt_cache_key: user
import { basename } from 'node:path';
import type { Evidence } from '../../core/model/evidence';
import type { EditPlan } from '../edit/plan';
import { refuse } from '../edit/refusal';
import { withoutItems } from '../edit/statements';
import { STEPS, trace } from '../flow/trace';
import { ingredientsOf, isText } from '../flow/values';
import { volatilesIn } from '../flow/volatile';
import { isHistory } from '../prompt/messages';
import { sinksOf } from '../prompt/sinks';
import { bindingOf } from '../semantic/scopes';
import { workspaceOf } from '../semantic/workspace';
import type { Remedies } from '../site';
import { keyOfShorthand, replacement, wrapping, type CodeChange } from '../syntax/change';
import { isPython } from '../syntax/file';
import { writerOf } from '../syntax/languages';
import { dialectOf, type Text } from '../syntax/languages/dialect';
import { bodyAround, callAround, isSelf, joinOf, nameOf, parametersOf, targetOf, wrapped } from '../syntax/shapes';
import { constantOf, decode, HOLE, wholeString } from '../syntax/strings';
import type { Node } from '../syntax/tree';
import { wordsOf } from '../syntax/words';
import { offer, type ProposedFix } from './offer';
import { sendersOf } from './senders';
import { removeUnused } from './unused';

const NAMES_CONVERSATION = /^((conversation|conv|session|thread|chat)( (id|key))?|(user|customer|account) id)$/;
const ID_OF_CONVERSATION = /^(\w+\.)*(session|conversation|thread|chat|user)\.id$/;
const NAMES_CHANGE = /\b(request|req|trace|turn|step|time|timestamp|now|nonce|count|len|length|message id)\b/;
const LONGEST_KEY = 64;
const SEPARATORS_AT_END = /[-_:/.|# ]+$/;

export function stableKey(blamed: Node, evidence: Evidence | undefined): Remedies {
  const keys = changingKeys(blamed, evidence);
  const candidate = (id: string, title: string, note: string, write: (plan: EditPlan) => void): ProposedFix => ({
    id,
    title,
    note: `${note} Requests with one key are sent to the machine that holds their cache.`,
    write,
  });
  const byStart = (count: number): ProposedFix =>
    candidate(
      `stable-key-first-${count}`,
      'Make the cache key from the start of the history',
      'Later messages no longer change the key.',
      (plan) => hashOnlyStart(plan, keys, count),
    );
  const candidates = [
    candidate('stable-key', 'Keep the cache key stable', 'The key loses the part that changes.', (plan) =>
      dropChangingParts(plan, keys),
    ),
    byStart(2),
    byStart(1),
    candidate('stable-key-id', "Use the conversation's id as the cache key", 'The provider gets this id.', (plan) =>
      useConversationId(plan, keys),
    ),
  ];
  const byHand = { reason: "Use the conversation's id as the key, on every request." };
  const found = offer(candidates, byHand);
  const constant = candidate(
    'stable-key-constant',
    'Use one cache key for all requests',
    'Above about 15 requests a minute, some of them go to other machines.',
    (plan) => useConstant(plan, keys),
  );
  // One key for all is the smallest edit, but it serves a busy program worst.
  const hasLikelyFix = found.fixes.some(({ id }) => id !== 'stable-key') || keys.some(hasChangingPart);
  return hasLikelyFix && found.fixes.length ? found : offer([...candidates, constant], byHand);
}

/** The values of the key on each path: where the capture saw it sent, and where it is made in the same way. */
function changingKeys(blamed: Node, evidence: Evidence | undefined): Node[] {
  const all = sinksOf(workspaceOf(blamed.file), 'cache-key').map(({ node }) => node);
  const senders = evidence ? sendersOf(blamed, evidence) : [];
  const isSeen = (key: Node): boolean =>
    blamed.contains(key) ||
    ingredientsOf(key).includes(blamed) ||
    senders.some(({ node, options }) => [node, ...options.values()].some((each) => each.contains(key)));
  const seen = all.filter(isSeen);
  const isAlike = (key: Node): boolean => seen.some(({ text }) => text === key.text);
  const keys = all.filter((key) => isAlike(key) && constantOf(key) === undefined);
  // A variable that is named like a key is a sink too, and its value is reached from the option that reads it.
  return keys.filter((key) => !keys.some((other) => other !== key && ingredientsOf(other).includes(key)));
}

function dropChangingParts(plan: EditPlan, keys: Node[]): void {
  const texts = new Set(keys.map(textBehind).filter((text) => text !== undefined));
  if (!texts.size) refuse('The key is not made of parts.');
  const dropped: Node[] = [];
  for (const text of texts) {
    const values = valuesIn(text);
    // Where no name or clock tells which part changes, the last is the likeliest.
    const changing = values.some(isChanging) ? values.filter(isChanging) : values.slice(-1);
    if (changing.length === values.length) refuse('Nothing in the key tells the conversation.');
    if (text.kind === 'list') plan.add(...listWithout(text, changing));
    else plan.add(replacement(text, codeWithout(text, changing)));
    dropped.push(...changing);
  }
  removeUnused(plan, dropped);
}

/** One item needs no join, and in Python's parentheses it would no longer be a tuple. */
function listWithout(list: Node, dropped: Node[]): CodeChange[] {
  const [only, another] = list.children.filter((item) => !dropped.includes(item));
  const join = joinOf(list);
  return join && only && !another ? [replacement(join.node, asText(only))] : withoutItems(dropped);
}

/** The code of a string without some of its values, and without the separator after each. */
function codeWithout(string: Node, dropped: Node[]): string {
  const { text, holes } = decode(string);
  const [start = '', ...textsAfter] = text.split(HOLE);
  const parts: Text = [];
  const kept: Node[] = [];
  let fixed = start;
  for (const [index, { value }] of holes.entries()) {
    const after = textsAfter[index] ?? '';
    if (dropped.includes(value)) {
      fixed += after.replace(/^\W/, '');
      continue;
    }
    parts.push(fixed, { code: value.text });
    kept.push(value);
    fixed = after;
  }
  parts.push(fixed.replace(SEPARATORS_AT_END, ''));
  const [only] = kept;
  const isOneValue = parts.filter((part) => part !== '').length === 1;
  return only && isOneValue ? asText(only) : dialectOf(string.file).text(parts);
}

/** The nearest string or joined list with values in it that only the key is made from. */
function textBehind(key: Node): Node | undefined {
  const text = ingredientsOf(key)
    .filter((node) => node.kind === 'string' || (node.kind === 'list' && joinOf(node) !== undefined))
    .map(wholeString)
    .find((each) => valuesIn(each).length > 0);
  if (!text || key.contains(text)) return text;
  const assignment = text.closest('assignment');
  const names = [assignment && targetOf(assignment), text.closest('function')].map(wordsOf);
  return names.some((name) => /\bkey\b/.test(name) && !/idempot/.test(name)) ? text : undefined;
}

/** The parts of a string or a joined list that are not fixed text. */
function valuesIn(text: Node): Node[] {
  if (text.kind === 'list') return text.children.filter((item) => constantOf(item) === undefined);
  return decode(text).holes.map(({ value }) => value);
}

function hasChangingPart(key: Node): boolean {
  const text = textBehind(key);
  return text !== undefined && valuesIn(text).some(isChanging);
}

function isChanging(value: Node): boolean {
  // A conversation's id is often random too, but it is made once.
  if (NAMES_CONVERSATION.test(wordsOf(value)) || ID_OF_CONVERSATION.test(value.text)) return false;
  if (NAMES_CHANGE.test(wordsOf(value)) || /^(request|req)\.id$/.test(value.text)) return true;
  return volatilesIn(trace(value, STEPS.oneValue)).length > 0;
}

function hashOnlyStart(plan: EditPlan, keys: Node[], count: number): void {
  const isHashed = (node: Node): boolean =>
    /^(name|member)$/.test(node.kind) &&
    isHistory(node) &&
    !/(id|key)$/i.test(node.text) &&
    (callAround(node) !== undefined || /^(object|pair|list)$/.test(node.parent?.kind ?? ''));
  const histories = keys.map(
    (key) => ingredientsOf(key).find(isHashed) ?? refuse('The key is not made from the history.'),
  );
  for (const history of new Set(histories)) {
    plan.add(...wrapping(history, '', isPython(history.file) ? `[:${count}]` : `.slice(0, ${count})`));
  }
}

function useConversationId(plan: EditPlan, keys: Node[]): void {
  const ids = keys.map((key) => conversationIdAt(key) ?? refuse("The conversation's id is not known at the request."));
  keys.forEach((key, index) => replaceKey(plan, key, asText(ids[index] ?? key)));
  removeUnused(
    plan,
    keys,
    ids.flatMap((id) => id.all('name').map(({ text }) => text)),
  );
}

/** A variable or a field that is named like one, or else the name that the history is looked up by. */
function conversationIdAt(key: Node): Node | undefined {
  const body = bodyAround(key);
  const isVisible = (name: Node): boolean => name.end < key.start && bindingOf(name)?.scope.contains(key) === true;
  const names = body.all('name').filter(isVisible);
  const fields = (key.closest('class') ?? body)
    .all('member')
    .filter(({ children: [object] }) => object && isSelf(object));
  const named = [...names, ...fields].find(
    (node) => NAMES_CONVERSATION.test(wordsOf(node)) && /(id|key)$/i.test(nameOf(node)),
  );
  const parameters = body.kind === 'function' ? parametersOf(body).map(({ node }) => node) : [];
  const looksUpHistory = (name: Node): boolean => {
    const assignment = name.closest('assignment');
    const target = assignment && targetOf(assignment);
    const isKey = callAround(name)?.args[0] === name || wrapped(name).parent?.kind === 'index';
    const isParameter = bindingOf(name)?.definitions.some(({ node }) => parameters.includes(node)) === true;
    return isKey && isParameter && target !== undefined && isHistory(target) && !isHistory(name);
  };
  return named ?? names.find(looksUpHistory);
}

/** The name of the project's folder. */
function useConstant(plan: EditPlan, keys: Node[]): void {
  const { path, relativePath } = keys[0]?.file ?? refuse('Cacheblame did not find where the key is set.');
  const name = basename(path.slice(0, -relativePath.length)).slice(0, LONGEST_KEY);
  for (const key of keys) replaceKey(plan, key, writerOf(key.file).string(name));
  removeUnused(plan, keys);
}

function replaceKey(plan: EditPlan, key: Node, code: string): void {
  plan.add(replacement(key, keyOfShorthand(key) + code));
}

/** The API takes only a string. */
function asText(value: Node): string {
  if (isText(value)) return value.text;
  return `${isPython(value.file) ? 'str' : 'String'}(${value.text})`;
}
