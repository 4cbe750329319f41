// Which dependency a name comes from.
import { bindingOf, lookup } from '../semantic/scopes';
import { externalNameOf } from '../semantic/symbols';
import { workspaceOf } from '../semantic/workspace';
import { callOf, unwrap } from '../syntax/shapes';
import type { CallNode, Node } from '../syntax/tree';

/** What a call's function is in its package, such as `ai.streamText`. Empty for the project's own. */
export function importedName({ callee }: CallNode): string {
  // `Agent[Context](…)` names a type.
  const named = callee.kind === 'index' ? (callee.children[0] ?? callee) : callee;
  return externalNameOf(named) ?? '';
}

/** The call, if this node is one of a function whose imported name matches. */
export function callTo(node: Node | undefined, pattern: RegExp): CallNode | undefined {
  const call = callOf(node);
  return call && pattern.test(importedName(call)) ? call : undefined;
}

/** The last name of a call's function as it was imported, from this file alone. */
export function calledName({ callee, name }: CallNode): string {
  const named = callee.kind === 'index' ? (callee.children[0] ?? callee) : callee;
  const imported = named.kind === 'name' ? bindingOf(named)?.definitions[0]?.import?.name : undefined;
  return imported && imported !== 'default' && imported !== '*' ? imported : name || named.text;
}

/** The calls of a dependency's function anywhere but in tests. `word` is a name that each such file holds. */
export function callsIn(near: Node, word: string, pattern: RegExp): CallNode[] {
  const files = workspaceOf(near.file).filesWith(word);
  return files
    .filter((file) => !file.isTest && file.language === near.file.language)
    .flatMap(({ root }) => root.all('call'))
    .flatMap((node) => callTo(node, pattern) ?? []);
}

/** Whether the project's code, tests apart, holds one of these words. */
export function isMentioned(near: Node, ...words: string[]): boolean {
  return words.some((word) =>
    workspaceOf(near.file)
      .filesWith(word)
      .some((file) => !file.isTest),
  );
}

/** Whether a name is imported from a file that a fix has added to move tagged text. */
export function isHelperFunction(node: Node): boolean {
  const imported = node.kind === 'name' ? bindingOf(node)?.definitions[0]?.import : undefined;
  if (!imported?.module.includes('reminders')) return false;
  return workspaceOf(node.file)
    .helperFiles()
    .some(({ root }) => lookup(imported.name, root));
}

/** The value that a function of the helper is given, or else the value itself. */
export function withoutHelper(wrapped: Node): Node {
  const call = callOf(wrapped);
  return call?.args[0] && isHelperFunction(call.callee) ? withoutHelper(call.args[0]) : unwrap(wrapped);
}
