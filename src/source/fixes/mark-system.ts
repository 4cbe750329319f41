// Puts a marker at the end of the system prompt of a request to Claude.
import { addEntry } from '../edit/options';
import type { Plan } from '../edit/plan';
import { refuse } from '../edit/refusal';
import { aliasesOf, isText, sourcesOf } from '../flow/values';
import type { Request } from '../frameworks/framework';
import { symbolsOf } from '../semantic/symbols';
import { readsOf } from '../semantic/uses';
import { wrapping } from '../syntax/change';
import { writerOf } from '../syntax/languages';
import { bodyAround, callOf, valueAt } from '../syntax/shapes';
import { constantOf } from '../syntax/strings';
import type { Node } from '../syntax/tree';

/** Refuses before it changes the plan, so that a caller can go on without this marker. */
export function markSystem(plan: Plan, { node, options }: Request): void {
  const system = options.get('system');
  if (!system) refuse('The request has no system prompt that the next one would repeat.');
  const markerAt = (near: Node): string =>
    writerOf(near.file).record({ type: writerOf(near.file).constant('ephemeral', near) });
  const last = ownList(system)?.children.at(-1);
  if (last?.kind === 'object' && !valueAt(last, 'cache_control'))
    return addEntry(plan, last, 'cache_control', markerAt(last));
  if (!isText(system)) refuse('The system prompt may be a string or a list of blocks.');
  if (mayBeEmpty(system)) refuse('The system prompt may be empty, and an empty block cannot be marked.');
  const readsOption = /(?<!\b(self|this))\.system\b|(\[|\.get\()["']system["'][\])](?! = )/;
  if (!node.contains(system) && readsOption.test(bodyAround(system).text.replace(system.text, ''))) {
    refuse('Other code reads the system prompt as a string.');
  }
  const writer = writerOf(system.file);
  const block = writer.record({ type: writer.constant('text', system), text: '\0', cache_control: markerAt(system) });
  const [before, after] = block.split('\0');
  plan.add(...wrapping(system, `[${before}`, `${after}]`));
}

/** The list literal behind a value, if nothing else uses it: another request may have no room for a marker. */
function ownList(system: Node): Node | undefined {
  const [list, another] = sourcesOf(system);
  const isShared = ({ node }: { node: Node }): boolean => {
    const named = callOf(node)?.callee ?? node;
    return /^(name|member)$/.test(named.kind) && readsOf(named).length !== 1;
  };
  return list?.kind === 'list' && !another && !aliasesOf(system).some(isShared) ? list : undefined;
}

function mayBeEmpty(system: Node): boolean {
  const isOptional = symbolsOf(system)
    .definitions(system)
    .some(({ node }) => /^[\w ]+\?/.test(node.text));
  return (
    isOptional ||
    sourcesOf(system).some((source) => !/^(string|binary|call)$/.test(source.kind) || constantOf(source)?.trim() === '')
  );
}
