// The changing text of a prompt, in the two forms that the edits need.
import type { CodeChange, CodeRange } from '../../../syntax/change';
import type { Node } from '../../../syntax/tree';

export interface Passage {
  /** What it holds, such as `time` or `memory`. */
  name: string;
  /** It holds nothing but the time, so it need not be renewed within a tool loop. */
  isClock: boolean;
  /** The expression whose way to the requests is followed. A template that no known code fills has none. */
  origin: Node | undefined;
  /** For the edits that move its code. Undefined where there is none to move, as for a loop in a template. */
  cut: PassageCut | undefined;
  /** For the edits that leave its code in place, and add a helper file that moves the text as the program runs. */
  helperMarks: HelperMark[];
}

/** Takes the text out of the prompt. */
export interface PassageCut {
  /** The expression or statement that leaves. The reminder needs the variables of its function. */
  movedNode: Node;
  /** The reminder, with its tags. */
  parts: TextPart[];
  /** The statements that build it, where no one expression does. */
  section?: CodeSection;
  /** The statements that go, and the other changes to the prompt's code. */
  removed: Node[];
  changes: CodeChange[];
  /** A sentence stays, and points to the reminder for its value. */
  leavesPointer: boolean;
}

export type TextPart = string | Value;

export interface Value {
  node: Node;
  /** What a template's placeholder adds to the expression, such as `.isoformat()`. */
  suffix?: string;
  /** Python's conversion and format. */
  format?: string;
  /** It is a list, whose items are lines. */
  isList?: boolean;
  mayBeAbsent?: boolean;
  /** It stands for all that the statements of the section add. */
  isSection?: boolean;
}

/** Statements that add to a string or a list of strings. */
export interface CodeSection {
  statements: Node[];
  container: Node;
  isList: boolean;
}

/** Text that stays in the prompt's code, and that the helper moves when the request is made. */
export type HelperMark = { name: string } & (
  | { kind: 'value'; value: Value }
  /** A stretch of a template. */
  | { kind: 'text'; range: CodeRange }
  | { kind: 'section'; section: CodeSection }
);

export function valuesIn(parts: TextPart[]): Value[] {
  return parts.filter((part) => typeof part !== 'string');
}

export function joinLines(lines: TextPart[][]): TextPart[] {
  const parts: TextPart[] = [];
  for (const [index, line] of lines.entries()) {
    if (index > 0) parts.push('\n');
    parts.push(...line);
  }
  return parts;
}
