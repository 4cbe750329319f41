// Every place that reads a variable or a field. No bound narrows this search, since edits rest on it.
import { memo } from '../memo';
import { isPython } from '../syntax/file';
import { statementOf } from '../syntax/layout';
import { callOn, isInImport, memberOf, nameOf, targetOf, wrapped } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { expressionsAt } from './call-graph';
import { bindingOf, type Binding } from './scopes';
import { definitionsOf } from './symbols';
import { workspaceOf } from './workspace';

/** The places, in all files but tests, that read the same variable, field or function as this name or member. */
export const readsOf = memo((node: Node): Node[] => {
  const binding = node.kind === 'name' ? bindingOf(node) : undefined;
  const isField = !binding || binding.scope.kind === 'class';
  if (!isField && (binding.scope !== node.file.root || isPrivate(binding))) return binding.references;

  const targets = definitionsOf(node).map(({ target }) => target);
  const name = nameOf(targets[0] ?? node).replace(/^#/, '');
  const files = workspaceOf(node.file)
    .filesWith(name)
    .filter((file) => (!file.isTest || file === node.file) && file.language === node.file.language);
  const isSame = (use: Node): boolean => {
    if (use.field === 'name' && use.parent?.kind === 'pair') return false;
    const definitions = definitionsOf(use);
    if (definitions.length) return definitions.some(({ target }) => targets.includes(target));
    // With no type to go by, a member of the same name may be the same. The `messages` of `client.messages.create` is not.
    const object = memberOf(use)?.object;
    return isField && object !== undefined && !/^(create|stream|parse|count_?[tT]okens)$/.test(callOn(use)?.name ?? '');
  };
  const found = files
    .flatMap((file) => [...file.occurrences(name), ...file.occurrences(`#${name}`)])
    .flatMap(expressionsAt);
  const reads = new Set([...found.filter(isSame), ...(binding?.references ?? [])]);
  return [...reads].filter((use) => !isWritten(use) && !targets.includes(use) && !isInImport(use));
}, []);

/** A top-level name that is neither imported nor exported. In Python, any other file may import any. */
function isPrivate({ scope, definitions, references }: Binding): boolean {
  const isShared = ({ text }: Node): boolean => /^(export\b|(module\.)?exports\b)/.test(text);
  const places = [...definitions.map(({ target }) => target), ...references];
  const isOwn = !isPython(scope.file) && definitions.every(({ kind }) => kind !== 'import');
  return isOwn && !places.map(statementOf).some(isShared);
}

function isWritten(node: Node): boolean {
  const { parent } = wrapped(node);
  return parent?.kind === 'assignment' && targetOf(parent) === node;
}
