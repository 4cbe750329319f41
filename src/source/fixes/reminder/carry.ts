// Gathers what a value needs in order to be computed in a function of its own: statements, parameters and conditions.
import { bindingOf, type Binding } from '../../semantic/scopes';
import { conditionsAround } from '../../syntax/control';
import type { Node } from '../../syntax/node';
import { isSelf, ternaryOf } from '../../syntax/shapes';
import { bodyAround, childHolding, isExit, statementOf } from '../../edit/statements';
import { isBlock } from '../../edit/style';
import { refuse } from '../../edit/refusal';
import { canRepeat, freeNames, isChange, isMadeFor, unavailable, type Work } from './reach';

/** The value is only in the prompt if this condition is as `holds` says. */
export interface Guard {
  condition: Node;
  holds: boolean;
}

export interface Load {
  /** In source order. */
  statements: Node[];
  /** A mention of each variable that has to be passed in. */
  parameters: Node[];
  self: Node | undefined;
}

export function loadOf(work: Work, roots: Node[]): Load {
  const load: Load = { statements: [], parameters: [], self: undefined };
  const seen = new Set<Binding>();
  const code = [...roots];
  for (const piece of code) {
    for (const name of freeNames(piece)) {
      const binding = bindingOf(name);
      if (isSelf(name)) load.self = name;
      if (isSelf(name) || !binding || seen.has(binding)) continue;
      seen.add(binding);
      const isTopLevel = ({ node }: Binding['definitions'][number]): boolean =>
        node.kind !== 'loop' &&
        (statementOf(node).parent === name.file.root ||
          node.closest('function') !== undefined ||
          /import/.test(node.type));
      // A clock is read anew, even where the prompt read it once at the top level.
      const isClock = work.clock.has(name) && binding.definitions.length === 1;
      if (binding.scope === name.file.root && binding.definitions.every(isTopLevel) && !isClock) {
        work.plan.used.add(binding);
        continue;
      }
      const statements = statementsFor(binding, name, roots);
      const isShared = binding.references.some(
        (each) => ![...code, ...(statements ?? [])].some((part) => part.contains(each)),
      );
      if (
        !statements ||
        ((isShared || !isMadeFor(name, binding)) && !statements.every((statement) => canRepeat(work, statement)))
      ) {
        load.parameters.push(name);
        continue;
      }
      work.moved.set(binding, statements);
      code.push(...statements.filter((statement) => !code.includes(statement)));
    }
  }
  load.statements = code.slice(roots.length).sort((a, b) => a.start - b.start);
  return load;
}

/** The statements that give a local its value, if they can run somewhere else. */
function statementsFor(binding: Binding, use: Node, roots: Node[]): Node[] | undefined {
  if (binding.definitions.some(({ kind }) => kind === 'parameter' || kind === 'element')) return undefined;
  const writes = [...binding.definitions.map(({ target }) => target), ...binding.references.filter(isChange)];
  if (writes.some((write) => bodyAround(write) !== bodyAround(writes[0]!))) return undefined;
  const block = use.closest((node) => isBlock(node) && writes.every((write) => node.contains(write)))!;
  const statements = [...new Set(writes.map((write) => childHolding(block, write)!))];
  const isApart = (statement: Node): boolean => {
    let leaves = false;
    statement.walk((node) => {
      leaves ||=
        /^(return_statement|yield\w*)$/.test(node.type) ||
        (/^(break|continue)_/.test(node.type) && !statement.contains(node.closest('loop') ?? block));
      return node.kind !== 'function';
    });
    const writesOthers = freeNames(statement).some(
      (name) =>
        bindingOf(name) !== binding && name !== use && isChange(name) && !/^(console|logg?(er|ing)?)$/i.test(name.text),
    );
    return !leaves && !writesOthers && !roots.some((root) => statement.contains(root));
  };
  return statements.every(isApart) ? statements : undefined;
}

/** The conditions on the way to a value that do not also decide whether the request is sent. */
export function guardsOf(value: Node, isShared: (node: Node) => boolean): Guard[] {
  const attempt = value.closest(({ type, kind }) => type === 'try_statement' || kind === 'function');
  if (attempt?.type === 'try_statement' && !isShared(attempt)) {
    refuse('The value is computed where its errors are caught, and they would not be caught elsewhere.');
  }
  const guards = conditionsAround(value)
    .filter(({ parent }) => !isShared(parent!) && parent!.kind !== 'loop')
    .map((condition): Guard => {
      const owner = condition.parent!;
      const branch =
        owner.kind === 'ternary' ? ternaryOf(owner).branches[0] : (owner.child('consequence') ?? owner.children[1]);
      if (/^(switch|match)/.test(owner.type)) unavailable(condition.text);
      return { condition, holds: branch!.contains(value) };
    });
  // An early return may be what makes the value safe to read.
  const needed = new Set(freeNames(value).flatMap((name) => bindingOf(name) ?? []));
  for (
    let statement = statementOf(value);
    statement.parent && !isShared(statement.parent);
    statement = statementOf(statement.parent)
  ) {
    for (const earlier of statement.parent.children.filter((each) => each.end <= statement.start && isExit(each))) {
      const condition = earlier.child('condition')!;
      if (freeNames(condition).some((name) => needed.has(bindingOf(name)!))) guards.push({ condition, holds: false });
    }
    if (statement.parent.parent?.kind === 'function') break;
  }
  return guards.sort((a, b) => a.condition.start - b.condition.start);
}
