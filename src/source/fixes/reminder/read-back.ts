// Code that reads the user's words back from the stored message, where it would now find a reminder after them.
import { bindingOf } from '../../semantic/scopes';
import type { Node } from '../../syntax/node';
import { callOn, memberOf, targetOf, wrapped } from '../../syntax/shapes';
import { bodyAround } from '../../edit/statements';
import { refuse } from '../../edit/refusal';
import { leadsTo } from '../trace/request';
import type { Turn } from './turns';

const NEWEST = /^(\??\.at\(-1\)|\[-1\]|\[[\w.]+\.length - 1\])!?$/;

/** Refuses where the function that stores a turn compares its text, as a test for a command or for a repeat does. */
export function checkNotCompared({ message, lists, history }: Turn): void {
  const body = bodyAround(message);
  const variable = variableHolding(message);
  // After the request, the newest message is the reply.
  const sent = body.all('call').find((call) => leadsTo(call, history.request))?.start ?? body.end;
  const isTurn = (object: Node): boolean =>
    (variable !== undefined && bindingOf(object) === bindingOf(variable)) ||
    (object.start < sent &&
      lists.some(({ text }) => object.text.startsWith(text) && NEWEST.test(object.text.slice(text.length))));
  const read = [...body.all('member'), ...body.all('index')].find((node) => {
    const member = memberOf(node);
    if (member?.name !== 'content' || !isTurn(member.object)) return false;
    const local = variableHolding(node);
    return [node, ...((local && bindingOf(local)?.references) ?? [])].some(isCompared);
  });
  if (read)
    refuse(
      `${read.file.relativePath}:${read.span.line} compares the stored turn's text, which would no longer match with a reminder in it.`,
    );
}

function variableHolding(value: Node): Node | undefined {
  const { parent } = wrapped(value);
  const target = parent?.kind === 'assignment' ? targetOf(parent) : undefined;
  return target?.kind === 'name' && bindingOf(target) ? target : undefined;
}

function isCompared(text: Node): boolean {
  const method = callOn(text);
  if (method)
    return (
      /^ends[wW]ith$/.test(method.name) ||
      (/^(trim|strip|lower|toLowerCase)$/.test(method.name) && isCompared(method.node))
    );
  const { parent } = wrapped(text);
  const others = parent!.children.filter((each) => !each.contains(text));
  const isEquality = parent!.type === 'comparison_operator' || /^[!=]==?$/.test(parent!.operator ?? '');
  return isEquality && !others.some((other) => /^(None|null|undefined)$/.test(other.text));
}
