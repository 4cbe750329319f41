// Puts a marker at the end of the system prompt of a request to Claude.
import type { Node } from '../syntax/node';
import { unwrap } from '../syntax/shapes';
import { constantOf } from '../syntax/strings';
import { addEntry, literal } from '../edit/options';
import type { Plan } from '../edit/plan';
import { bodyAround } from '../edit/statements';
import { record, styleOf } from '../edit/style';
import { refuse } from '../edit/refusal';
import { shapeOf } from './reminder/content';
import { valueAt } from './tools';
import { originsOf, sourcesOf } from './trace/backward';
import type { Sending } from './trace/request';
import { usesAnywhere } from './trace/uses';

/** Refuses before it changes the plan, so that a caller can go on without this marker. */
export function markSystem(plan: Plan, { node, options }: Sending): void {
  const system = options.get('system');
  if (!system) refuse('The request has no system prompt that the next one would repeat.');
  const markerAt = (near: Node): string => record({ type: literal('ephemeral', near) }, styleOf(near.file));
  const last = ownList(system, 0)?.children.at(-1);
  if (last?.kind === 'object' && !valueAt(last, 'cache_control'))
    return addEntry(plan, last, 'cache_control', markerAt(last));
  if (shapeOf(system) !== 'text') refuse('The system prompt may be a string or a list of blocks.');
  if (mayBeEmpty(system)) refuse('The system prompt may be empty, and an empty block cannot be marked.');
  const readsOption = /(?<!\b(self|this))\.system\b|(\[|\.get\()["']system["'][\])](?! = )/;
  if (!node.contains(system) && readsOption.test(bodyAround(system).text.replace(system.text, '')))
    refuse('Other code reads the system prompt as a string.');
  const block = record(
    { type: literal('text', system), text: '\0', cache_control: markerAt(system) },
    styleOf(system.file),
  );
  const [before, after] = block.split('\0');
  plan.wrap(system, `[${before}`, `${after}]`);
}

/** The list literal behind a value, if nothing else uses it: another request may have no room for a marker. */
function ownList(wrapped: Node, depth: number): Node | undefined {
  const node = unwrap(wrapped);
  if (node.kind === 'list') return node;
  const [origin, another] = originsOf(node);
  const uses =
    node.kind === 'call' ? node.symbols.callees(node).flatMap((fn) => fn.symbols.callSites(fn)) : usesAnywhere(node);
  return origin && !another && uses.length === 1 && depth < 4 ? ownList(origin, depth + 1) : undefined;
}

function mayBeEmpty(system: Node): boolean {
  const isOptional = system.symbols.definitions(system).some(({ node }) => /^[\w ]+\?/.test(node.text));
  return (
    isOptional ||
    sourcesOf(system).some((source) => !/^(string|binary|call)$/.test(source.kind) || constantOf(source)?.trim() === '')
  );
}
