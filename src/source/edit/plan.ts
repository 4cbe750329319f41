import type { Edit } from '../site';
import { applied, insertion, type CodeChange } from '../syntax/change';
import {
  endOfLine,
  indentOf,
  isBlock,
  lineEndOf,
  lineStart,
  startsLine,
  startWithComments,
  statementOf,
} from '../syntax/layout';
import type { Node, SourceFile } from '../syntax/tree';
import { errorsIn, hasStrayTypes } from './compile-errors';
import { attempt, Refusal, refuse } from './refusal';
import { hasRoomBefore } from './statements';

/** The edits of one fix. */
export class EditPlan {
  private readonly changes: CodeChange[] = [];
  private readonly created = new Map<string, SourceFile>();

  add(...changes: CodeChange[]): void {
    this.changes.push(...changes);
  }

  /** Makes the changes of `write`, or none of them if it refuses. */
  tentatively(write: () => void): void {
    const count = this.changes.length;
    if (attempt(write) instanceof Refusal) this.changes.length = count;
  }

  /** Whether a change so far adds this text to a file. */
  adds(file: SourceFile, text: string): boolean {
    return this.changes.some((change) => change.file === file && change.text.includes(text));
  }

  /** A new file, with the line ends of one that exists. */
  create(path: string, text: string, like: SourceFile): void {
    this.created.set(path, like.other(path, text.replace(/\r?\n/g, lineEndOf(like))));
  }

  /** Adds an item to anything that commas separate: arguments, entries, elements or imported names. */
  append(list: Node, item: string): void {
    const { file } = list;
    const last = list.children.at(-1);
    if (!last) return this.add(insertion(file, list.start + 1, item));
    const text = item.replaceAll('\n', `\n${indentOf(last)}`);
    const end = startsLine(last) ? endOfLine(last) : undefined;
    if (end === undefined) return this.add(insertion(file, last.end, `, ${text}`));
    const line = `\n${indentOf(last)}${text}`;
    if (/^\s*,/.test(file.text.slice(last.end, end))) this.add(insertion(file, end, `${line},`));
    else this.add(insertion(file, last.end, ','), insertion(file, end, line));
  }

  /** Adds lines above the statement that holds a node. They are indented like it. */
  addBefore(node: Node, code: string, { isAfterComments = false } = {}): void {
    const statement = statementOf(node);
    if (!hasRoomBefore(node)) refuse('The code here has no room for another statement.');
    const at = isAfterComments ? lineStart(node.file, statement.start) : startWithComments(statement);
    this.add(insertion(node.file, at, `${code.replace(/^(?=.)/gm, indentOf(statement))}\n`));
  }

  /** The edits, in order and apart from each other. Refuses unless every file still parses with them. */
  finish(): Edit[] {
    const files = new Set(this.changes.map(({ file }) => file));
    const edits = [...files].flatMap((file) => {
      const changes = merged(this.changes.filter((change) => change.file === file));
      const own = changes.map(({ start, end, text }) => ({
        file: file.path,
        start,
        end,
        text: text.replace(/\r?\n/g, lineEndOf(file)),
      }));
      if (changes.some(isNearError)) refuse(`${file.relativePath} has a syntax error.`);
      if (errorsIn(file.withText(applied(file.text, own))) > errorsIn(file)) {
        refuse(`The edit would not fit the syntax of ${file.relativePath}.`);
      }
      return own;
    });
    const created = [...this.created.values()];
    for (const file of created) {
      if (errorsIn(file) > 0 || hasStrayTypes(file)) refuse(`The new file ${file.relativePath} would not compile.`);
    }
    return [...edits, ...created.map(({ path, text }) => ({ file: path, start: 0, end: 0, text, creates: true }))];
  }
}

/**
 * Whether a change touches a statement that did not parse. Errors elsewhere may be valid syntax that the grammar lacks.
 */
function isNearError({ file, start, end }: CodeChange): boolean {
  const errors = file.grammar ? file.tree.errors : [];
  const node = errors.length ? file.root.at(start, end) : undefined;
  const statement = node && !isBlock(node) ? statementOf(node) : { start, end };
  return errors.some((error) => error.start <= statement.end && statement.start <= error.end);
}

/** Joins changes that touch, in the order that they were made. */
function merged(changes: CodeChange[]): CodeChange[] {
  const result: CodeChange[] = [];
  for (const change of changes.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    const last = result.at(-1);
    if (last && change.start < last.end) refuse('The edits would get in the way of each other.');
    if (last?.end === change.start) Object.assign(last, { end: change.end, text: last.text + change.text });
    else result.push({ ...change });
  }
  return result;
}
