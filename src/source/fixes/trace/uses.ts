import { memo } from '../../memo';
import { bindingOf } from '../../semantic/scopes';
import type { Node } from '../../syntax/node';
import { isSelf, memberOf, nameOf, targetOf, wrapped } from '../../syntax/shapes';

/** A name that more files hold is too common to follow without a type. */
const MAX_FILES = 60;

/** The places, in all files, that read the same variable or field as this name or member. */
export const usesAnywhere = memo((node: Node): Node[] => {
  const { workspace } = node.file;
  const { symbols } = workspace;
  const targets = symbols.definitions(node).map(({ target }) => target);
  const binding = node.kind === 'name' ? bindingOf(node) : undefined;
  const isField =
    !binding ||
    binding.scope.kind === 'class' ||
    /^(public|private|protected|readonly)\s/.test(binding.definitions[0]!.node.text);
  if (!isField && binding.scope !== node.file.root) return binding.references;

  const name = nameOf(targets[0] ?? node) || nameOf(node);
  const receiver = memberOf(node)?.object;
  const all = workspace.filesWith(name).filter((file) => !file.isTest && file.python === node.file.python);
  const files = new Set([node.file, ...(all.length > MAX_FILES ? targets.map(({ file }) => file) : all)]);
  const isSame = (use: Node): boolean => {
    const definitions = symbols.definitions(use);
    if (definitions.length) return definitions.some(({ target }) => targets.includes(target));
    // With no type to go by, a member of the same name on a similar object is taken for the same.
    const object = memberOf(use)?.object;
    if (!object || !isField) return false;
    const owner = targets[0]?.closest('class');
    if (owner) return !isSelf(object) && nameOf(owner).toLowerCase().includes(nameOf(object).toLowerCase());
    return receiver !== undefined && (isSelf(object) ? use.file === node.file : nameOf(object) === nameOf(receiver));
  };
  const found = [...files]
    .flatMap((file) => file.occurrences(name))
    .flatMap(expressionsAt)
    .filter(isSame);
  return [...new Set([...found, ...(binding?.references ?? [])])].filter((use) => !isWritten(use));
}, []);

function expressionsAt(word: Node): Node[] {
  const parent = word.parent;
  if (parent?.kind === 'member' && word.field !== 'object') return [parent];
  if (parent?.kind === 'string') return parent.parent?.kind === 'index' ? [parent.parent] : [];
  const specifier = parent?.type === 'dotted_name' ? parent.parent : parent;
  const alias = specifier?.child('alias');
  if (alias && alias !== word) return bindingOf(alias)?.references ?? [];
  return bindingOf(word)?.references.includes(word) ? [word] : [];
}

export function isWritten(node: Node): boolean {
  const parent = wrapped(node).parent;
  return parent?.kind === 'assignment' && targetOf(parent) === node;
}
