// Removes what an edit leaves unused, which the project's linter or compiler would complain of.
import type { EditPlan } from '../edit/plan';
import { bindingOf, type Definition } from '../semantic/scopes';
import { statementOf } from '../syntax/layout';
import type { Node } from '../syntax/tree';
import { withoutItems, withoutStatements } from '../edit/statements';

/** `dropped` are the expressions that the plan takes out. `kept` are the names that its new code reads. */
export function removeUnused(plan: EditPlan, dropped: Node[], kept: string[] = []): void {
  const gone = [...dropped];
  const removed = new Set<Definition>();
  // The list grows as the loop goes, since a removed declaration may have been the last to use another.
  for (const node of gone) {
    for (const name of node.all('name')) {
      const binding = bindingOf(name);
      const [definition, another] = binding?.definitions ?? [];
      if (!binding || !definition || another || removed.has(definition) || kept.includes(binding.name)) continue;
      if (!binding.references.every((reference) => gone.some((each) => each.contains(reference)))) continue;
      removed.add(definition);
      const value = removeDefinition(plan, definition, binding.scope);
      if (value) gone.push(value);
    }
  }
}

/** Returns the value that goes with it. */
function removeDefinition(
  plan: EditPlan,
  { kind, target, node, value, path }: Definition,
  scope: Node,
): Node | undefined {
  const statement = statementOf(node);
  if (kind === 'import') {
    const item = target.closest(({ type }) => /^(import_specifier|aliased_import)$/.test(type)) ?? target.parent;
    const names = item?.parent?.children.filter(({ field }) => field !== 'module_name') ?? [];
    if (item && item.type !== 'import_clause' && names.length > 1) plan.add(...withoutItems([item]));
    else if (!statement.text.includes(',')) removeStatement(plan, statement);
  } else if (target.type === 'shorthand_property_identifier_pattern') {
    const hasRest = target.parent?.children.some(({ type }) => type === 'rest_pattern');
    if (!hasRest && (target.parent?.children.length ?? 0) > 1) plan.add(...withoutItems([target]));
  } else if (kind === 'value' && node.kind === 'assignment' && !path.length && scope.parent) {
    if (statement.children.length > 1) return undefined;
    removeStatement(plan, statement);
    return value;
  }
  return undefined;
}

function removeStatement(plan: EditPlan, statement: Node): void {
  plan.tentatively(() => plan.add(...withoutStatements([statement])));
}
