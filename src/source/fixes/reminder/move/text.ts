// The parts of a reminder, as code.
import { parenthesesFor, replacement, type CodeChange } from '../../../syntax/change';
import { writerOf } from '../../../syntax/languages';
import { dialectOf, type Snippet, type Text } from '../../../syntax/languages/dialect';
import type { Node, SourceFile } from '../../../syntax/tree';
import { freeName, linesFor } from '../../../edit/statements';
import type { TextPart, CodeSection, Value } from '../passage/passage';
import { additionOf } from '../passage/sections';

/** `section` is the code for what the statements of a section have added. */
export function reminderText(
  parts: TextPart[],
  file: SourceFile,
  codeFor: (node: Node) => string,
  section?: string,
): Text {
  return parts.map((part) => {
    if (typeof part === 'string') return part;
    return part.isSection ? { code: section ?? '' } : valueCode(part, codeFor(part.node), file);
  });
}

/** The code that gives a value as text. `code` is how its expression is spelled in `file`. */
export function valueCode(
  { node, suffix, format, isList, mayBeAbsent }: Value,
  code: string,
  file: SourceFile,
): Snippet {
  const dialect = dialectOf(file);
  const [open, close] = parenthesesFor(node);
  const tight = open + code + close;
  if (isList) return { code: dialect.joined(node.type === 'generator_expression' ? code.slice(1, -1) : tight, '\n') };
  if (mayBeAbsent) return { code: dialect.orEmpty(tight) };
  return { code: suffix ? tight + suffix : code, format };
}

/** The code for all that a section has added to its own variable. */
export function sectionCode({ container, isList }: CodeSection, variable: string): string {
  return isList ? dialectOf(container.file).joined(variable, '\n') : variable;
}

/** The statements of a section, adding to a variable of their own. */
export function sectionLines(section: CodeSection, variable: string, indent: string): string[] {
  const renames: CodeChange[] = containersIn(section).map((container) => replacement(container, variable));
  return [
    indent + dialectOf(section.container.file).accumulator(variable, section.isList),
    ...section.statements.map((statement) => linesFor(statement, renames, indent)),
  ];
}

/** Each mention of the string or list that a section adds to. */
export function containersIn({ statements, container }: CodeSection): Node[] {
  const containers: Node[] = [];
  for (const statement of statements) {
    statement.walk((node) => {
      const added = additionOf(node)?.container;
      if (added?.text === container.text) containers.push(added);
    });
  }
  return containers;
}

/** A name such as `taskListText` or `task_list_text`, which is free at all these places. */
export function variableName(dashed: string, file: SourceFile, places: Node[]): string {
  const camelCase = dashed.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
  return freeName(writerOf(file).name(camelCase), places);
}
