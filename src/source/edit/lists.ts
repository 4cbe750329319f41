// Adds to and takes from anything that commas separate: arguments, entries, elements, parameters and imports.
import type { Node } from '../syntax/node';
import { endOfLine, ownLines, type Range } from './statements';
import { indentOf, startsLine } from './style';

export interface Change extends Range {
  text: string;
  /** For lines that follow a statement: how deep it is. An inner block has to be finished first. */
  depth?: number;
}

export function itemsOf(list: Node): Node[] {
  return list.type === 'import_from_statement' ? list.children.slice(1) : list.children;
}

export function listChanges(list: Node, removed: Set<Node>, added: string[]): Change[] {
  const { file } = list;
  const items = itemsOf(list);
  const gone = items.filter((item) => removed.has(item));
  // A new item takes the place of one that goes.
  const changes: Change[] = gone.splice(0, added.length).map((item, index) => ({
    file,
    start: item.start,
    end: item.end,
    text: under(item, added[index]!),
  }));
  const rest = added.slice(changes.length);
  if (rest.length) changes.push(...appended(list, rest));
  if (gone.length && gone.length === items.length && /^[([{]/.test(list.text)) {
    return [{ file, start: list.start + 1, end: list.end - 1, text: '' }];
  }
  for (const item of gone) {
    const index = items.indexOf(item);
    const keptAfter = items.slice(index + 1).some((each) => !gone.includes(each));
    const inline = keptAfter
      ? { start: item.start, end: items[index + 1]!.start }
      : { start: items[index - 1]?.end ?? item.start, end: item.end };
    changes.push({ file, ...(ownLines(item) ?? inline), text: '' });
  }
  return changes;
}

function under(item: Node, text: string): string {
  return text.replaceAll('\n', `\n${indentOf(item)}`);
}

function appended(list: Node, added: string[]): Change[] {
  const { file } = list;
  const insert = (at: number, text: string): Change => ({ file, start: at, end: at, text });
  const last = itemsOf(list).at(-1);
  if (!last) {
    const space = list.text === '{}' && !file.python ? ' ' : '';
    return [insert(list.start + 1, space + added.join(', ') + space)];
  }
  const end = startsLine(last) ? endOfLine(last) : undefined;
  if (end === undefined) return [insert(last.end, added.map((text) => `, ${under(last, text)}`).join(''))];
  const lines = added.map((text) => under(last, `\n${text}`)).join(',');
  const trailingComma = /^\s*,/.test(file.text.slice(last.end, end));
  return trailingComma ? [insert(end, `${lines},`)] : [insert(last.end, ','), insert(end, lines)];
}
