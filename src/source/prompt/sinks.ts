// The places where a value becomes part of a request. Most programs wrap their SDK, so names count as well as calls.
import { frameworksOf } from '../frameworks';
import { memo } from '../memo';
import type { Workspace } from '../semantic/workspace';
import type { Span } from '../site';
import * as shapes from '../syntax/shapes';
import { callAround, callOf, entriesOf, entryOf, nameOf, targetOf, valueOf } from '../syntax/shapes';
import { wholeString } from '../syntax/strings';
import type { ObjectEntry, Node, SourceFile } from '../syntax/tree';
import { words, wordsOf } from '../syntax/words';
import { isFirstMessage, messageOf } from './messages';
import { followsHistory, precedesHistory } from './positions';
import { filesToSearch } from './starts';
import { isInTool, isInToolClass } from './tools';

export interface Sink {
  /**
   * `persona` is text that only reads like a system prompt. `opening` is a message that stands before the history.
   * `history` is the messages of a request that is not made by a call in sight: a body, or what a hook returns.
   */
  kind: 'system' | 'persona' | 'opening' | 'description' | 'schema' | 'tools' | 'history' | 'cache-key';
  /** The value, or a function that returns it. */
  node: Node;
  /** Only its name says that it is one. */
  isOnlyNamed: boolean;
  /** The placeholder that the value fills, where the text is filled far from where it is written. */
  placeholder?: Span;
}

/** Spares most files from being parsed. Each way to be a sink has a word here. */
const MAY_HOLD_SINK =
  /\bsystem\b\W{0,2}\s*[:=,})]|\.SYSTEM\b|sys(tem)?_?(prompt|message|msg|text|content|block|template|chat)|(build|get|make|create|render)\w*system|instruction|preamble|backstory|developer|cache_?key|tools\W{0,2}\s*[:=,(}]|\bfunctions\W{0,2}\s*[:=]|function_?declarations|messages\W{0,2}\s*[:=,}]|\brole\b|\[0\]\W+content|(Human|User)Message|You are /i;

const SYSTEM_KEY =
  /^(system|instructions|preamble|backstory|(system|sys|developer) (prompt|message|instructions?)|(global|static) instruction)$/;
/** The words of a name such as `systemPrompt`, `SYS_MSG` or `build_system`. */
const SYSTEM_NAME =
  /\b(system|sys) (prompts?|message|msg|instructions?|text|content|blocks?|template)( (text|parts|sections|template|blocks))?$|^(build|get|make|create|render) (\w+ )?(system|instructions)$/;
/** Such a function does something about a system message, and its result is not one. */
const HANDLES = /^(process|handle|on|add|append|show|display|print|log|send|emit|is|has|remove|strip|save|count)\b/;
/** A string literal, with its prefix and quotes, that opens "You are a…" or "You are Max, …". */
const PERSONA = /^\w{0,2}\W{1,12}You are (an?|the|[A-Z]\w+,) /;
const TAKES_TOOLS = /[aA]gent$|^(create|stream|chat|a?invoke|bind)$|Config$/;
const TOOLS_KEY = /^(tools|(experimental_)?activeTools|functions|function_?[dD]eclarations)$/;
const REQUEST_KEY = /^(messages|input|system|system_?[pP]rompt|instructions|tool_?[cC]hoice|llm)$/;
const CACHE_KEY = /^prompt_?[cC]ache_?[kK]ey$/;
const SHORTEST_PERSONA = 50;
/** The first letters of `SYSTEM_KEY`, which spare most keys from being split into words. */
const STARTS_LIKE_SYSTEM_KEY = /^[sSipbdg]/;

export function sinksOf(workspace: Workspace, ...kinds: Sink['kind'][]): Sink[] {
  return filesToSearch(workspace)
    .flatMap(sinksIn)
    .filter(({ kind }) => kinds.includes(kind));
}

export const sinksIn = memo((file: SourceFile): Sink[] => {
  if (!file.grammar || !(mayHoldSink(file.text) || frameworksOf(file).some((framework) => 'promptAt' in framework)))
    return [];
  const sinks = new Map<Node, Sink>();
  file.root.walk((node) => {
    const sink = sinkAt(node);
    if (sink && !(sink.isOnlyNamed && sinks.has(sink.node))) sinks.set(sink.node, sink);
  });
  return [...sinks.values()];
}, []);

function mayHoldSink(text: string): boolean {
  const mayDescribeTool =
    /description\W{0,2}\s*[:=(]|\.describe\(|\benum\W?:/.test(text) && /tool|parameters|schema/i.test(text);
  return (
    mayDescribeTool || MAY_HOLD_SINK.test(text) || (/\binput\W?\s*[:,}]/.test(text) && /\bmodel\W?\s*[:,}]/.test(text))
  );
}

function sinkAt(node: Node): Sink | undefined {
  for (const framework of node.kind === 'call' || node.kind === 'function' ? frameworksOf(node.file) : []) {
    const prompt = framework.promptAt?.(node);
    if (prompt) return sink('system', prompt);
  }
  const entry = entryOf(node);
  const kind = entry && kindOfEntry(entry);
  if (kind) return sink(kind, entry.value);
  const message = messageOf(node);
  if (message?.role === 'system') return followsHistory(node) ? undefined : sink('system', message.content);
  if (message) return precedesHistory(node) ? sink('opening', message.content) : undefined;
  if (node.kind === 'assignment') return sinkOfAssignment(node);
  if (node.kind === 'function') return sinkOfFunction(node);
  if (node.kind === 'string') return readsLikeSystem(node) ? sink('persona', wholeString(node), true) : undefined;
  const call = node.kind === 'call' ? callOf(node) : undefined;
  if (call && /^bind_?[tT]ools$/.test(call.name)) return sink('tools', call.args[0]);
  return call?.name === 'describe' && isInTool(node) ? sink('description', call.args[0]) : undefined;
}

function sink(kind: Sink['kind'], node: Node | undefined, isOnlyNamed = false): Sink | undefined {
  return node && { kind, node, isOnlyNamed };
}

function kindOfEntry({ node, key }: ObjectEntry): Sink['kind'] | undefined {
  if (CACHE_KEY.test(key)) return 'cache-key';
  if (key === 'description') return isInTool(node) ? 'description' : undefined;
  if (key === 'enum' || key === 'required') return isInTool(node) ? 'schema' : undefined;
  if (key === 'llm_input_messages') return 'history';
  const owner = node.parent ?? node;
  const call = callAround(node) ?? callAround(owner);
  const hasKey = (pattern: RegExp): boolean => entriesOf(owner).some((other) => pattern.test(other.key));
  const isHookResult = (): boolean => nameOf(node.closest('function') ?? node) === 'prepareStep';
  if (TOOLS_KEY.test(key)) {
    // A record that describes an agent has a model and tools too, but is not passed to anything.
    const isPassed = call !== undefined && (hasKey(/^model$/) || TAKES_TOOLS.test(call.name));
    return isPassed || hasKey(REQUEST_KEY) || isHookResult() ? 'tools' : undefined;
  }
  if (key === 'messages' || key === 'input') {
    const isBody = owner.kind === 'object' && !call?.args.includes(owner) && hasKey(/^model$/);
    return isBody || isHookResult() ? 'history' : undefined;
  }
  // A keyword for a template is only a placeholder's name.
  if (/^(format|render)$/.test(call?.name ?? '')) return undefined;
  return STARTS_LIKE_SYSTEM_KEY.test(key) && SYSTEM_KEY.test(words(key)) ? 'system' : undefined;
}

function sinkOfAssignment(node: Node): Sink | undefined {
  const target = targetOf(node);
  const value = valueOf(node);
  if (!target || !value) return undefined;
  const name = nameOf(target);
  if (CACHE_KEY.test(name)) return sink('cache-key', value);
  if (name === 'description') return isInToolClass(node) ? sink('description', value) : undefined;
  if (name === 'tools') {
    const isInRequest =
      target.kind === 'index' && /\b(messages|input|contents|model)\b/.test(shapes.bodyAround(node).text);
    return isInRequest ? sink('tools', value) : undefined;
  }
  if (name === 'content') return isFirstMessage(target.children[0]) ? sink('system', value) : undefined;
  const isSystem =
    SYSTEM_NAME.test(wordsOf(target)) || (target.kind !== 'name' && /^(system|instructions)$/.test(name));
  // A message has a sink of its own, unless it follows the history.
  return isSystem && !messageOf(value) ? sink('system', value, true) : undefined;
}

function sinkOfFunction(fn: Node): Sink | undefined {
  const name = wordsOf(fn);
  if (name === 'description') return isInToolClass(fn) ? sink('description', fn) : undefined;
  const returnsMessage = (): boolean => shapes.returnsOf(fn).some((value) => messageOf(shapes.unwrap(value)));
  return SYSTEM_NAME.test(name) && !HANDLES.test(name) && !returnsMessage() ? sink('system', fn, true) : undefined;
}

function readsLikeSystem(node: Node): boolean {
  if (node.end - node.start < SHORTEST_PERSONA || !PERSONA.test(node.text.slice(0, SHORTEST_PERSONA))) return false;
  const holder = node.closest((outer) => outer.kind === 'function' || messageOf(outer) !== undefined);
  return node.parent?.type !== 'expression_statement' && (!holder || holder.kind === 'function');
}
