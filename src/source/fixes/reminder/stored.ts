// Whether a message that is put into a list is still there on the next turn.
import { bindingOf, type Binding } from '../../semantic/scopes';
import { loopsAround } from '../../syntax/control';
import type { Node } from '../../syntax/node';
import * as shapes from '../../syntax/shapes';
import { callAround, callOf, callOn, nameOf, unwrap } from '../../syntax/shapes';
import { words } from '../../syntax/words';
import { bodyAround } from '../../edit/statements';
import { passedBy } from '../trace/backward';
import { leadsTo } from '../trace/request';
import type { History, Write } from './history';

export const SAVES =
  /\b(save|store|write|set|put|persist|dump|update|upsert|insert|append|add|push|rpush|extend|create|record|remember)\b/;
/** What a web framework hands to a handler is thrown away with the response. */
const INCOMING = /^(req|request|body|payload|event|ctx|c)$/;

export function isStored({ node, list, trims }: Write, history: History): boolean {
  return !trims && lasts(list, node, history, 0);
}

function lasts(expression: Node, at: Node, history: History, depth: number): boolean {
  const node = unwrap(expression);
  const again = (next: Node, where = at): boolean => depth < 8 && lasts(next, where, history, depth + 1);
  const call = callOf(node);
  if (shapes.isSelf(node)) return true;
  if (node.type.endsWith('property_identifier')) return true;
  if (node.kind === 'member') return again(node.children[0]!);
  if (node.kind === 'index') return !node.children.at(-1)!.text.includes(':') && again(node.children[0]!);
  if (node.kind === 'ternary') return shapes.ternaryOf(node).branches.some((branch) => again(branch));
  if (node.kind === 'binary') return node.operator !== '+' && node.children.some((side) => again(side));
  if (call) {
    const returned = node.symbols.callees(node).flatMap(shapes.returnsOf);
    if (returned.length) return returned.some((value) => again(value, value));
    return (
      /^(get|setdefault)$/.test(call.name) &&
      call.receiver !== undefined &&
      isInMemory(call.receiver) &&
      again(call.receiver)
    );
  }
  const binding = node.kind === 'name' ? bindingOf(node) : undefined;
  if (!binding) return false;

  const first = binding.definitions[0]!;
  if (first.kind === 'import' || bodyAround(first.target) !== bodyAround(at) || binding.scope.kind === 'class')
    return true;
  const isRound = (loop: Node): boolean => !loop.contains(first.target) && leadsTo(loop, history.request);
  const takesTurns = (use: Node): boolean => {
    const other = callAround(use)?.node;
    return other !== undefined && other !== at && leadsTo(other, history.request);
  };
  if (at.kind === 'call' && leadsTo(at, history.request) && binding.references.some(takesTurns)) return true;
  if (loopsAround(at).some(isRound) || isSaved(binding, at, history, again)) return true;
  // An assignment makes a new list, which those who hold the old one never see.
  const isCopy = (place: Node): boolean => place.kind === 'assignment' && !place.operator && place.start <= at.start;
  if (first.kind !== 'parameter')
    return binding.definitions.some(
      ({ value }) => value !== undefined && !(isCopy(at) && at.contains(node)) && again(value),
    );
  if (
    binding.definitions
      .slice(1)
      .some(({ node: place, value }) => isCopy(place) && !/\b(or|\?\?)\s*\[\]|^\[\]$/.test(value?.text ?? ''))
  )
    return false;
  const fn = binding.scope;
  const callers = history.callers(fn);
  if (!callers.length)
    return !INCOMING.test(binding.name) && !shapes.decoratorsOf(fn).some((text) => /\.(post|route)\(/.test(text));
  return callers.every((each) => fn.contains(each.node) || again(passedBy(each, first) ?? each.node, each.node));
}

/** A client of a database also has `get`, but gives a copy. */
function isInMemory(container: Node): boolean {
  return container.symbols
    .definitions(container)
    .some(({ value }) => value && /^(\{|new Map\b|(default)?dict\(|OrderedDict\(|field\()/.test(value.text));
}

/** Whether the list, or a copy with more in it, is later saved, assigned to something that lasts, or handed back. */
function isSaved(binding: Binding, at: Node, history: History, lastsAt: (node: Node, at: Node) => boolean): boolean {
  return binding.references.some((reference) => {
    if (reference.start < at.end) return false;
    if (/^(save|persist|commit|flush)\b/.test(words(callOn(reference)?.name ?? ''))) return true;
    const holder = outermostCopy(reference);
    const parent = holder.parent!;
    if (isSavedOnFinish(holder, reference)) return true;
    const call = callAround(holder);
    if (call) {
      const isAnswer = call.name === 'json' || call.name === 'jsonify';
      const intoList =
        /^(push|append|extend)$/.test(call.name) &&
        call.receiver &&
        history.lists.some(({ text }) => text === call.receiver!.text);
      return (
        !leadsTo(call.node, history.request) &&
        (intoList ? lastsAt(call.receiver!, call.node) : isAnswer || SAVES.test(words(call.name)))
      );
    }
    const target =
      parent.kind === 'assignment' && holder === shapes.valueOf(parent) ? shapes.targetOf(parent)! : undefined;
    if (target) {
      const name = nameOf(target.kind === 'index' && !nameOf(target) ? target.children[0]! : target);
      return name !== binding.name || target.kind !== 'name'
        ? history.lists.some((list) => nameOf(list) === name) && lastsAt(target, parent)
        : false;
    }
    const fn = parent.kind === 'return' ? holder.closest('function')! : undefined;
    if (!fn) return false;
    if (!history.callers(fn).length) return leadsTo(fn, history.request);
    return history.callers(fn).every(({ node }) => {
      const assignment = shapes.wrapped(node).parent!;
      const names = assignment.kind === 'assignment' ? shapes.targetOf(assignment)! : undefined;
      const lists = !names ? [] : names.kind === 'member' || names.kind === 'index' ? [names] : names.all('name');
      return lists.some((list) => lastsAt(list, assignment));
    });
  });
}

/** The Vercel AI SDK hands `originalMessages`, with the reply, to `onFinish` as `messages`. */
function isSavedOnFinish(options: Node, list: Node): boolean {
  const entries = options.kind === 'object' ? shapes.entriesOf(options) : [];
  const onFinish = entries.find(({ key }) => key === 'onFinish')?.value;
  if (!onFinish || !entries.some(({ key, value }) => key === 'originalMessages' && value === list)) return false;
  return onFinish
    .all('call')
    .flatMap((node) => callOf(node) ?? [])
    .some(({ name, args }) => SAVES.test(words(name)) && args.some(({ text }) => /\bmessages\b(?![.:[])/.test(text)));
}

function outermostCopy(node: Node): Node {
  const parent = node.parent!;
  const [method, call] = [callOn(node), callAround(node)];
  if (method && /^(slice|concat|copy)$/.test(method.name)) return outermostCopy(method.node);
  if (call && /^(stringify|dumps|list|messages_to_dict)$/.test(call.name)) return outermostCopy(call.node);
  const isSlice = parent.kind === 'index' && parent.children[0] === node && parent.children.at(-1)!.text.includes(':');
  const holds = /^(spread|list|object|wrapper)$/.test(parent.kind) || parent.type === 'pair' || parent.operator === '+';
  return holds || isSlice ? outermostCopy(parent) : node;
}
