// Statements and list items that make one section of a prompt.
import { closingTagOf, isClosingTag } from '../../../../core/base/prose';
import { bindingOf } from '../../../semantic/scopes';
import { iterablesAround } from '../../../syntax/control';
import { dialectOf } from '../../../syntax/languages/dialect';
import { statementOf } from '../../../syntax/layout';
import { callAround, callOf, targetOf, valueOf } from '../../../syntax/shapes';
import { constantOf, decode } from '../../../syntax/strings';
import type { Node } from '../../../syntax/tree';
import { isField, isMovableHeading } from './lines';
import type { CodeSection } from './passage';
import { isSmall, sharesVariable } from './values';

/** `text += value` or `parts.push(value)`. */
export interface Addition {
  statement: Node;
  container: Node;
  values: Node[];
  isList: boolean;
  /** The value is a list of items, as for `extend`. */
  addsMany: boolean;
}

export function additionOf(statement: Node | undefined): Addition | undefined {
  const expression = statement?.type === 'expression_statement' ? statement.children[0] : undefined;
  if (!statement || !expression) return undefined;
  const call = callOf(expression);
  if (call?.receiver && /^(push|append|extend)$/.test(call.name)) {
    return { statement, container: call.receiver, values: call.args, isList: true, addsMany: call.name === 'extend' };
  }
  const container = targetOf(expression);
  const value = valueOf(expression);
  if (expression.operator !== '+=' || !container || !value) return undefined;
  const isList = value.kind === 'list' || value.kind === 'comprehension';
  return { statement, container, values: [value], isList, addsMany: isList };
}

/** A statement that adds fixed text to a section's string or list. */
export function additionCode({ container, isList }: CodeSection, text: string): string {
  const dialect = dialectOf(container.file);
  const code = dialect.text([text]);
  return isList ? dialect.push(container.text, code) : dialect.statement(`${container.text} += ${code}`);
}

/** The addition that an expression is a value of. */
export function additionAround(node: Node): Addition | undefined {
  const addition = additionHolding(node);
  return addition?.values.includes(node) ? addition : undefined;
}

/** The addition that a node is any part of. */
export function additionHolding(node: Node): Addition | undefined {
  return additionOf(node.closest(({ type }) => type === 'expression_statement'));
}

/** The outermost `if` or `for` around an addition that does nothing else, with a heading that is added just before. */
export function sectionAround({ statement, container, isList }: Addition, value: Node): CodeSection | undefined {
  let outermost = statement;
  for (let outer = controlAround(statement); outer; outer = controlAround(outer)) {
    if (!onlyAdds(outer, container) || !isSmall(outer, value) || choosesOtherText(outer, value)) break;
    outermost = outer;
  }
  if (outermost === statement) return undefined;
  return { statements: statementsWithHeading(outermost, container, false), container, isList };
}

/** An `else if` is part of the statement that it continues. */
function controlAround(statement: Node): Node | undefined {
  const outer = statement.closest(({ kind, type }) => kind === 'function' || /^(if|for|for_in)_statement$/.test(type));
  if (outer?.parent?.type === 'else_clause') return controlAround(outer);
  if (outer?.kind !== 'function') return outer;
  return isForEachCallback(outer) ? outer.closest(({ type }) => type === 'expression_statement') : undefined;
}

function isForEachCallback(fn: Node): boolean {
  return callAround(fn)?.name === 'forEach';
}

/** The one other read of a section's container, if all else that is put into it is headings and labelled values. */
export function soleReadOfContainer({ statements, container }: CodeSection): Node | undefined {
  const binding = bindingOf(container);
  if (!binding) return undefined;
  const isOutside = (node: Node): boolean => !statements.some((statement) => statement.contains(node));
  const values = binding.definitions.filter(({ node }) => isOutside(node)).map(({ node, value }) => value ?? node);
  const reads: Node[] = [];
  for (const use of binding.references.filter(isOutside)) {
    const addition = additionHolding(use);
    if (addition?.container === use) values.push(...addition.values);
    else reads.push(use);
  }
  return reads.length === 1 && values.every(holdsOnlyLabels) ? reads[0] : undefined;
}

function holdsOnlyLabels(value: Node): boolean {
  const isLabel = (line: string): boolean =>
    !line.trim() || isClosingTag(line) || isMovableHeading(line) || isField(line);
  const texts = value.kind === 'list' ? value.children : [value];
  return texts.every((text) => text.kind === 'string' && decode(text).text.split('\n').every(isLabel));
}

/** An `if` that also picks a standing rule, by something other than the value. */
function choosesOtherText(control: Node, value: Node): boolean {
  const conditions: Node[] = [];
  let hasElse = false;
  control.walk((node) => {
    if (/^(if_statement|elif_clause)$/.test(node.type)) conditions.push(node.child('condition') ?? node);
    if (node.field === 'alternative') hasElse = true;
  });
  const isInLoop = control.type !== 'if_statement' || iterablesAround(control).length > 0;
  return hasElse && !isInLoop && conditions.some((condition) => !sharesVariable(condition, value));
}

/** The heading that the text before a section ends with, where that is no statement of its own. */
export function headingBefore({ statements: [first], container }: CodeSection): string | undefined {
  const siblings = first?.parent?.children ?? [];
  const previous = siblings
    .slice(0, first && siblings.indexOf(first))
    .findLast(({ text }) => text.includes(container.text));
  const string = previous?.all('string').at(-1);
  const line = string && decode(string).text.trimEnd().split('\n').at(-1);
  return line && isMovableHeading(line) ? line : undefined;
}

/** Whether an `if` or a loop does nothing but add to the container, and set variables of its own. */
function onlyAdds(control: Node, container: Node): boolean {
  const setsOwnVariable = ({ children: [expression] }: Node): boolean => {
    const target = expression?.kind === 'assignment' ? targetOf(expression) : undefined;
    const binding = target && bindingOf(target);
    return binding !== undefined && binding.references.every((use) => control.contains(use));
  };
  const isHarmless = (node: Node): boolean => {
    if (node.kind === 'return' || /^(throw|raise)_statement$/.test(node.type)) return false;
    // Another function is only defined here.
    if (node.kind === 'function' && !isForEachCallback(node)) return true;
    if (node.type === 'expression_statement' && callOf(node.children[0])?.name !== 'forEach') {
      return additionOf(node)?.container.text === container.text || setsOwnVariable(node);
    }
    return node.children.every(isHarmless);
  };
  return isHarmless(control);
}

export function statementsWithHeading(statement: Node, container: Node, isOneField: boolean): Node[] {
  const addedBy = (other: Node): Node | undefined => {
    const addition = additionOf(other);
    return addition?.container.text === container.text && addition.values.length === 1 ? addition.values[0] : undefined;
  };
  return withHeading(statementOf(statement), addedBy, isOneField);
}

/**
 * An item or a statement, with the neighbours that write its heading and close its element. `isOneField` says that it
 * writes one labelled line, and so may well share its heading.
 */
export function withHeading(node: Node, textOf: (sibling: Node) => Node | undefined, isOneField: boolean): Node[] {
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const next = siblings[siblings.indexOf(node) + 1];
  const above = previous && textOf(previous);
  const heading = above && constantOf(above);
  if (!previous || !heading || !isMovableHeading(heading)) return [node];
  const below = next && textOf(next);
  const nextLine = below?.kind === 'string' ? decode(below).text : undefined;
  const closingTag = closingTagOf(heading);
  if (closingTag) return next && nextLine?.trim() === closingTag ? [previous, node, next] : [node];
  if (nextLine === undefined) return [previous, node];
  // The heading stays if more text stands under it. A blank line or another heading ends its section.
  const hasMoreUnderIt = isField(nextLine.trim()) || (isOneField && /^[^\n#]/.test(nextLine));
  return hasMoreUnderIt ? [node] : [previous, node];
}
