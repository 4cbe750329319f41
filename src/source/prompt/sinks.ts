// The places where a value becomes part of a request. Most programs wrap their SDK, so names count as well as calls.
import { basename } from 'node:path';
import { once, type SourceFile } from '../file';
import { writesTo } from '../flow/writes';
import type { Span } from '../site';
import type { Node } from '../syntax/node';
import * as shapes from '../syntax/shapes';
import { callAround, callOf, entriesOf, entryOf, nameOf, targetOf, valueOf, type Entry } from '../syntax/shapes';
import { words, wordsOf } from '../syntax/words';
import { isHistoryName, itemsOf, listAround, messageOf, type Message } from './messages';
import { fillersOf, placeholdersIn } from './placeholders';

export interface Sink {
  /** `opening` is a message that stands before the history. */
  kind: 'system' | 'opening' | 'description' | 'tools' | 'cache-key';
  /** The value, or a function that returns it. */
  node: Node;
  /** Only its name says that it is one. */
  named: boolean;
  /** The placeholder in a template file that the value fills. */
  placeholder?: Span;
}

const SYSTEM_KEY =
  /^(system|instructions?|preamble|backstory|(system|sys|developer) (prompt|message|instructions?)|(global|static) instruction)$/;
const SYSTEM_NAME =
  /\b(system|sys) (prompts?|message|msg|instructions?|text|content|blocks?|template)( (text|parts|sections|template|blocks))?$|^(build|get|make|create|render) (\w+ )?(system|instructions)$/;
const SYSTEM_DECORATOR = /^@(\w+\.(system_prompt|instructions)|dynamic_prompt)\b/;
const MAKES_AGENT = /^create_?([rR]eact_?|[dD]eep_?)?[aA]gent$/;
const SCHEMA_KEY = /^(input_?[sS]chema|parameters|params_json_schema|args_schema|schema|execute|func|handler)$/;
const TOOLS_KEY = /^(tools|(experimental_)?activeTools|functions|function_?[dD]eclarations)$/;
const REQUEST_KEY = /^(model|messages|input|system|system_?[pP]rompt|instructions|tool_?[cC]hoice|llm)$/;
const CACHE_KEY = /^prompt_?[cC]ache_?[kK]ey$/;

export const mayHoldSink = (file: SourceFile): boolean =>
  /system|instruction|prompt|tool|preamble|backstory|role/i.test(file.text);

export const sinksIn = once((file: SourceFile): Sink[] => {
  const sinks = new Map<Node, Sink>();
  const add = (kind: Sink['kind'] | undefined, node: Node | undefined, named = false): void => {
    if (kind && node && (!named || !sinks.has(node))) sinks.set(node, { kind, node, named });
  };
  file.root.walk((node) => {
    const entry = entryOf(node);
    if (entry) add(kindOfEntry(entry), entry.value);
    const message = messageOf(node);
    if (message) add(kindOfMessage(message), message.content);
    if (node.kind === 'assignment') {
      const target = targetOf(node);
      const name = target ? nameOf(target) : '';
      if (CACHE_KEY.test(name)) add('cache-key', valueOf(node));
      else if (target?.kind !== 'name' && /^(system|instructions)$/.test(name)) add('system', valueOf(node), true);
      else if (target?.kind === 'index' && name === 'tools') add('tools', valueOf(node));
      else if (SYSTEM_NAME.test(words(name)) && !isAfterHistory(valueOf(node))) add('system', valueOf(node), true);
      else if (name === 'description' && isInToolClass(node)) add('description', valueOf(node));
    } else if (node.kind === 'function') {
      if (shapes.decoratorsOf(node).some((text) => SYSTEM_DECORATOR.test(text))) add('system', node);
      else if (SYSTEM_NAME.test(wordsOf(node))) add('system', node, true);
      else if (nameOf(node) === 'description' && isInToolClass(node)) add('description', node);
    } else if (node.kind === 'call') {
      const call = callOf(node);
      if (/^bind_?[tT]ools$/.test(call?.name ?? '')) add('tools', call!.args[0]);
      if (call?.name === 'describe' && isInTool(node)) add('description', call.args[0]);
    }
  });
  return [...sinks.values()];
});

/** A template file that is named like a system prompt is one, however the program finds and loads it. */
export function sinksOfTemplate(file: SourceFile): Sink[] {
  if (!/\b(system|instructions)\b/.test(words(basename(file.path))) || /(^|\/)(docs?|\.\w+)\//.test(file.relativePath))
    return [];
  const placeholders = placeholdersIn(file.text).filter(({ names }) => names.length > 0);
  const first = placeholders.filter(
    ({ names }, index) => placeholders.findIndex((other) => other.names[0] === names[0]) === index,
  );
  return first.slice(0, 50).flatMap(({ names, start, end }) =>
    fillersOf({ file, literal: undefined }, names[0]!).map((node): Sink => ({
      kind: 'system',
      node,
      named: true,
      placeholder: file.span(start, end),
    })),
  );
}

function kindOfEntry({ node, key }: Entry): Sink['kind'] | undefined {
  if (CACHE_KEY.test(key)) return 'cache-key';
  if (key === 'description') return isInTool(node) ? 'description' : undefined;
  const call = callAround(node) ?? callAround(node.parent!);
  if (TOOLS_KEY.test(key)) {
    const isRequest = entriesOf(node.parent!).some((sibling) => REQUEST_KEY.test(sibling.key));
    return isRequest || /[aA]gent$|^(create|stream|chat|a?invoke|bind)$|Config$/.test(call?.name ?? '')
      ? 'tools'
      : undefined;
  }
  if (key === 'prompt') return MAKES_AGENT.test(call?.name ?? '') ? 'system' : undefined;
  return /^[sSipbdg]/.test(key) && SYSTEM_KEY.test(words(key)) ? 'system' : undefined;
}

function kindOfMessage(message: Message): Sink['kind'] | undefined {
  if (isAfterHistory(message.node)) return undefined;
  if (message.role === 'system') return 'system';
  const list = listAround(message.node);
  const later = list === message.node ? [] : itemsOf(list).filter(({ node }) => node.start > message.node.start);
  return later.some(({ node, many }) => many && isHistoryName(node)) ? 'opening' : undefined;
}

/** A system message that follows the history is not in the prefix. */
function isAfterHistory(message: Node | undefined): boolean {
  if (!message || !messageOf(message)) return false;
  const list = listAround(message);
  const earlier = itemsOf(list).filter(({ node }) => node.end <= message.start);
  if (earlier.some(({ node, many }) => (many ? isHistoryName(node) : messageOf(node)?.role === 'user'))) return true;
  const call = callAround(list);
  if (!call?.receiver || !/^(push|append|extend)$/.test(call.name)) return false;
  const fn = message.closest('function');
  if (call.receiver.kind !== 'name') return !fn || !/^(init|constructor|reset|clear|start)/.test(wordsOf(fn));
  const isOnlySystem = (value: Node): boolean =>
    messageOf(value)?.role === 'system' || itemsOf(value).every(({ node }) => /system/i.test(node.text.slice(0, 80)));
  return writesTo(call.receiver).some(
    ({ node, value }) => node !== call.node && (!value || node.closest('function') !== fn || !isOnlySystem(value)),
  );
}

/** Within a tool's definition, its schema included, but not within the code that runs it. */
function isInTool(node: Node): boolean {
  const owner = node.closest((outer) => outer.kind === 'function' || isToolDefinition(outer));
  return owner !== undefined && owner.kind !== 'function';
}

export function isToolDefinition(node: Node): boolean {
  if (node.kind !== 'object' && node.kind !== 'call') return false;
  const call = callOf(node);
  if (call && /\btool$/.test(wordsOf(call.name.startsWith('from') && call.receiver ? call.receiver : node)))
    return true;
  const keys = (call?.keywords ?? entriesOf(node)).map(({ key }) => key);
  return keys.includes('description') && keys.some((key) => SCHEMA_KEY.test(key));
}

function isInToolClass(node: Node): boolean {
  const owner = node.closest('class');
  return owner !== undefined && /Tool\b/.test(owner.file.text.slice(owner.start, owner.child('body')?.start));
}
