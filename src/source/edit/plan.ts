import type { SourceFile } from '../syntax/file';
import type { Edit } from '../site';
import { bindingOf, type Binding } from '../semantic/scopes';
import type { Node } from '../syntax/node';
import { refuse } from './refusal';
import { itemsOf, listChanges, type Change } from './lists';
import {
  childHolding,
  endOfLine,
  extentOf,
  startWithComments,
  statementOf,
  withSpareBlankLines,
  type Range,
} from './statements';
import { indentOf, isBlock, lineEndOf, startsLine } from './style';

/** The edits of one fix. New code is written with `\n` and gets the file's line ends at the end. */
export class Plan {
  /** Code that the fix takes away. What only it used is cleaned up afterwards. */
  readonly removed: Range[] = [];
  /** Variables that the new code uses. */
  readonly used = new Set<Binding>();
  private readonly changes: Change[] = [];
  private readonly statements = new Set<Node>();
  private readonly lists = new Map<Node, { removed: Set<Node>; added: string[] }>();
  private readonly done = new Map<string, string>();

  replace({ file, start, end }: Range, text: string): void {
    this.changes.push({ file, start, end, text });
    this.removed.push({ file, start, end });
  }

  insert(file: SourceFile, at: number, text: string): void {
    this.changes.push({ file, start: at, end: at, text });
  }

  wrap(node: Node, before: string, after: string): void {
    const shorthand = node.type === 'shorthand_property_identifier' ? `${node.text}: ` : '';
    this.insert(node.file, node.start, shorthand + before);
    this.insert(node.file, node.end, after);
  }

  /** Removes a statement, or an item of a list with its comma. */
  remove(node: Node): void {
    this.removed.push(node);
    if (!node.parent || isBlock(node.parent)) this.statements.add(node);
    else this.listOf(node.parent).removed.add(node);
  }

  append(list: Node, item: string): void {
    this.listOf(list).added.push(item);
  }

  /** Whether every item of a list goes and none comes. */
  empties(list: Node): boolean {
    const { removed, added } = this.listOf(list);
    return !added.length && itemsOf(list).every((item) => removed.has(item));
  }

  isRemoved(node: Node): boolean {
    return this.removed.some(({ file, start, end }) => file === node.file && start <= node.start && node.end <= end);
  }

  /** Adds lines above the statement that holds a node. They are indented like it. */
  addBefore(node: Node, code: string): void {
    const statement = statementOf(node);
    const inShortArrow = node.closest('function')?.start ?? -1;
    if (!startsLine(statement) || inShortArrow >= statement.start) {
      refuse('The code here has no room for another statement.');
    }
    this.insert(node.file, startWithComments(statement), `${indented(code, indentOf(statement))}\n`);
  }

  /** Adds lines below a statement. They are indented like it. */
  addAfter(statement: Node, code: string): void {
    const end = startsLine(statement) ? endOfLine(statement) : undefined;
    if (end === undefined) refuse('The code here has no room for another statement.');
    const indent = indentOf(statement);
    this.changes.push({
      file: statement.file,
      start: end,
      end,
      text: `\n${indented(code, indent)}`,
      depth: indent.length,
    });
  }

  /** Notes that new code repeats this code, so its variables must stay. */
  use(node: Node): void {
    for (const name of node.all('name')) {
      const binding = bindingOf(name);
      if (binding) this.used.add(binding);
    }
  }

  /** Runs a step at most once for a file, such as adding a function or an import, and gives the name it made. */
  onceIn(file: SourceFile, key: string, step: () => string): string {
    const id = `${key} ${file.path}`;
    if (!this.done.has(id)) this.done.set(id, step());
    return this.done.get(id)!;
  }

  /** The edits, in order and apart from each other. Refuses unless every file still parses with them. */
  finish(): Edit[] {
    const outermost = [...this.statements].filter((each) => !each.closest((outer) => this.statements.has(outer)));
    const statements = outermost.map((statement) => this.removal(statement));
    const lists = [...this.lists].flatMap(([list, { removed, added }]) => listChanges(list, removed, added));
    // At one place, what ends an item comes before what follows it.
    const all = [...lists, ...this.changes];
    return [...new Set([...all, ...statements].map(({ file }) => file))].flatMap((file) => {
      const own = (changes: Change[]): Change[] => changes.filter((change) => change.file === file);
      const lines = merged(own(statements)).map((change) =>
        change.text ? change : { ...withSpareBlankLines(change), text: '' },
      );
      const edits = merged([...own(all), ...lines]).map(({ start, end, text }) => ({
        file: file.path,
        start,
        end,
        text: text.replace(/\r?\n/g, lineEndOf(file)),
      }));
      if (file.grammar && file.tree.hasError) refuse(`${file.relativePath} has a syntax error.`);
      if (file.grammar && file.withText(applyEdits(file.text, edits)).tree.hasError) {
        refuse(`The edit would not fit the syntax of ${file.relativePath}.`);
      }
      return edits;
    });
  }

  private removal(statement: Node): Change {
    const { file, parent } = statement;
    const emptied = parent?.type === 'block' && parent.children.every((each) => this.statements.has(each));
    if (emptied && parent.children[0] === statement)
      return { file, start: statement.start, end: statement.end, text: 'pass' };
    const { start, end } = extentOf(statement);
    return { file, start, end, text: '' };
  }

  private listOf(list: Node): { removed: Set<Node>; added: string[] } {
    if (!this.lists.has(list)) this.lists.set(list, { removed: new Set(), added: [] });
    return this.lists.get(list)!;
  }
}

/** Applies edits that are in order and do not overlap. */
export function applyEdits(text: string, edits: Edit[]): string {
  return edits.reduceRight((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);
}

/** Adds a function at the top level, where it is defined by the time that `near` runs. */
export function addFunction(plan: Plan, near: Node, code: string): void {
  const { file } = near;
  const statement = childHolding(file.root, near)!;
  const gap = file.python ? 3 : 2;
  const isDefinition = file.python ? /definition$/.test(statement.type) : near.closest('function') !== undefined;
  if (isDefinition) return plan.addAfter(statement, '\n'.repeat(gap - 1) + code);
  const at = startWithComments(statement);
  const above = at ? /\s*$/.exec(file.text.slice(Math.max(0, at - 20), at))![0].split('\n').length - 1 : gap;
  const isFirst = plan.onceIn(file, `function at ${at}`, () => code) === code;
  plan.insert(file, at, '\n'.repeat(isFirst ? Math.max(0, gap - above) : 0) + code + '\n'.repeat(gap));
}

function indented(code: string, indent: string): string {
  return code.replace(/^(?=.)/gm, indent);
}

/** Joins changes that touch. Deletions may overlap, and new lines may land between deleted ones. */
function merged(changes: Change[]): Change[] {
  const result: Change[] = [];
  const isInsertion = (change: Change): number => Number(change.start === change.end);
  const depthOf = ({ depth }: Change): number => depth ?? Number.MAX_SAFE_INTEGER;
  for (const change of changes.toSorted(
    (a, b) => a.start - b.start || isInsertion(b) - isInsertion(a) || depthOf(b) - depthOf(a),
  )) {
    const last = result.at(-1);
    if (!last || change.start > last.end) {
      result.push({ ...change });
      continue;
    }
    const atLineEdge = /[\r\n]/.test(change.file.text.slice(change.start - 1, change.start + 1));
    if (change.start < last.end && change.text && !(isInsertion(change) && atLineEdge)) {
      refuse('The edits would get in the way of each other.');
    }
    last.end = Math.max(last.end, change.end);
    last.text += change.text;
  }
  return result;
}
