// Takes an excerpt out of the code that writes it, along with whatever is left without a purpose.
import type { Node } from '../../syntax/node';
import { callAround, callOf, callOn, entriesOf, entryOf, targetOf, wrapped } from '../../syntax/shapes';
import type { Plan } from '../../edit/plan';
import { ownLines, statementOf } from '../../edit/statements';
import { isBlock, quoted, reindented, styleOf } from '../../edit/style';
import { refuse } from '../../edit/refusal';
import { readMessage } from '../trace/messages';
import type { Excerpt } from './excerpt';
import { builderCallAround, textOf, trimmed, type Letter, type Prose } from './prose';
import type { Item } from './run';
import { mentionsFiller } from './template-blocks';

export function erase(plan: Plan, prose: Prose, excerpts: Excerpt[], isTarget: (letter: Letter) => boolean): void {
  const { letters } = prose;
  const text = textOf(prose);
  const gone = new Set<Letter>();
  const pointed = new Set<Letter>();
  for (const excerpt of excerpts) {
    if (!excerpt.keepsWords) {
      for (const letter of letters.slice(...withGap(prose, text, excerpt))) gone.add(letter);
      continue;
    }
    let previous: number | undefined;
    for (let index = excerpt.from; index < excerpt.to; index++) {
      const letter = letters[index]!;
      if (!isTarget(letter) || !letter.source) continue;
      if (letter.value!.listing)
        refuse('An instruction next to these lines refers to them, so they have to stay with it.');
      // One pointer does for a phrase with several values, all of which is in the reminder.
      const gap = previous === undefined ? [] : letters.slice(previous + 1, index + 1);
      previous = index;
      const isPhrase = /^[\w ,']+.$/.test(text.slice(index + 1 - gap.length, index + 1));
      if (isPhrase && gap.every(({ item }) => item === letter.item)) {
        for (const each of gap) gone.add(each);
        continue;
      }
      const words = /\b(is|are) $/.test(text.slice(0, index))
        ? 'as given in the latest system reminder'
        : '(see the latest system reminder)';
      plan.replace(
        letter.source,
        letter.leaf && letter.leaf.kind !== 'string' ? quoted(words, styleOf(letter.leaf.file)) : words,
      );
      pointed.add(letter);
    }
  }
  if (letters.some((letter) => letter.isTied && !gone.has(letter)))
    refuse('The template shows other text only together with the value.');
  const stays = (letter: Letter): boolean => !gone.has(letter) && !pointed.has(letter);
  for (const item of new Set([...gone, ...pointed].map((letter) => letter.item))) {
    const own = letters.filter((letter) => letter.item === item);
    const left = own.filter((letter) => !gone.has(letter));
    // What a join would keep of an item is only white space, and so is all of a blank line.
    const isJoined = own.some((letter) => !letter.source) && own.some((letter) => letter.char.trim());
    if (item?.removable && left.every((letter) => isJoined && !letter.char.trim())) removeItem(plan, item.removable);
    else if (!item?.listing) eraseWithin(plan, item, own, gone, stays);
  }
  const left = letters.filter(stays);
  for (const [filler, value] of new Map([...gone, ...pointed].map(({ value }) => [value?.filler, value?.node]))) {
    const isNeeded = left.some((letter) => letter.value?.filler === filler) || (filler && mentionsFiller(left, filler));
    if (filler && !isNeeded && !plan.isRemoved(filler)) removeFiller(plan, filler, value!, left);
  }
}

/** Removes a text block or a system message that holds nothing but the value. */
export function eraseHolder(plan: Plan, holder: Node): void {
  const siblings = holder.parent!.children.filter((each) => each !== holder);
  if (isMarked(holder) && !siblings.some(isMarked)) handMarkerBack(plan, holder);
  const call = holder.parent!.field === 'arguments' ? callAround(holder) : undefined;
  removeItem(plan, call?.args.length === 1 && holder.kind !== 'pair' ? statementOf(holder) : holder);
}

function isMarked({ text }: Node): boolean {
  return /cache_?control/i.test(text);
}

/** Moves a block's breakpoint to the block before it, which then ends the prompt. */
function handMarkerBack(plan: Plan, holder: Node): void {
  const list = holder.parent!;
  const previous = list.kind === 'list' ? list.children[list.children.indexOf(holder) - 1] : undefined;
  const marker = holder.kind === 'object' ? holder.children.find(isMarked) : undefined;
  if (!marker || previous?.kind !== 'object' || previous.children.some(({ kind }) => kind === 'spread'))
    refuse('The block that holds the value also holds the cache breakpoint.');
  plan.append(previous, reindented(marker, ''));
  plan.use(marker);
}

/** The block, message or `system` option whose whole text an expression is, if it can be removed. */
export function holderOf(node: Node): Node | undefined {
  const entry = node.parent && entryOf(node.parent);
  if (entry?.value === node && /^(system|instructions)$/.test(entry.key)) return entry.node;
  const builder = builderCallAround(node);
  if (builder?.args.length === 1) return builder.node;
  const object = entry?.value === node && entry.node.parent?.kind === 'object' ? entry.node.parent : undefined;
  const message = object ?? callAround(node)?.node ?? node.parent;
  const isBlockText = object && entry?.key === 'text' && entriesOf(object).some(({ key }) => key === 'type');
  if (!message || !(isBlockText || readMessage(message)?.content === node)) return undefined;
  const holder = wrapped(message);
  const isPushed = /^(push|unshift|append)$/.test(callAround(holder)?.name ?? '');
  return isPushed || (holder.parent?.kind === 'list' && holder.parent.children.length > 1) ? holder : undefined;
}

/** The excerpt with the white space on one side of it, so that the wider gap is the one that stays. */
function withGap({ letters }: Prose, text: string, { from, to }: Excerpt): [number, number] {
  const left = text.slice(0, from).trimEnd().length;
  let right = text.length - text.slice(to).trimStart().length;
  if (/^[,.]/.test(text.slice(from, from + 1)) || text[from] === ' ') return [from, to];
  if (text.startsWith('| ', right)) return [from, right + 2];
  if (text.endsWith(' |', left)) return [left - 2, to];
  const [atStart, atEnd] = [left === 0, right === text.length];
  if (atStart && atEnd) return [0, text.length];
  const breaks = (start: number, end: number): number => text.slice(start, end).split('\n').length - 1;
  const [before, after] = [breaks(left, from), breaks(to, right)];
  // Indentation belongs to the line that it starts.
  const lineStart = before && after && !atEnd ? text.lastIndexOf('\n', from) + 1 : from;
  if (lineStart !== from) right = text.lastIndexOf('\n', right) + 1;
  const opensLeaf = letters[from - 1]?.leaf !== letters[from]!.leaf || letters[left - 1]?.leaf !== letters[from]!.leaf;
  const closesLeaf = letters[right]?.leaf !== letters[to - 1]!.leaf;
  const owns = (index: number, neighbour: number): boolean => letters[index]?.leaf === letters[neighbour]!.leaf;
  const leftIsOwn = left < from && owns(left, from) && opensLeaf && !owns(to, to - 1);
  const rightIsOwn = to < right && owns(to, to - 1) && closesLeaf && !owns(from - 1, from);
  if (leftIsOwn && (after > 0 || before === 0 || atEnd)) return [left, to];
  if (rightIsOwn && (before > 0 || after === 0 || atStart)) return [lineStart, right];
  return atEnd || (!atStart && before < after) ? [left, to] : [lineStart, right];
}

function eraseWithin(
  plan: Plan,
  item: Item | undefined,
  letters: Letter[],
  gone: Set<Letter>,
  stays: (letter: Letter) => boolean,
): void {
  const written = letters.filter((letter) => letter.source);
  const left = written.filter((letter) => !gone.has(letter));
  const only =
    left.length === 1 && stays(left[0]!) && !left[0]!.value?.filler && !left[0]!.value?.format
      ? left[0]!.value?.node
      : undefined;
  if (only && item) return reduceTo(plan, item.expression, only);

  const isGone = (node: Node): boolean => !left.some(({ leaf }) => leaf && node.contains(leaf));
  for (const leaf of new Set(written.map((letter) => letter.leaf))) {
    const own = written.filter((letter) => letter.leaf === leaf);
    if (own.every(stays)) continue;
    if (leaf && left.length && isGone(leaf)) {
      let operand = leaf;
      while (isGone(operand.parent!)) operand = operand.parent!;
      removeOperand(plan, operand, isGone);
      continue;
    }
    for (const [index, letter] of own.entries()) {
      if (!gone.has(letter) || gone.has(own[index - 1]!)) continue;
      const end = own.findIndex((each, at) => at > index && !gone.has(each));
      plan.replace({ ...letter.source!, end: own.at(end < 0 ? -1 : end - 1)!.source!.end }, '');
    }
    const prefix = leaf?.file.python ? leaf.children[0]!.text.search(/f/i) : -1;
    if (prefix >= 0 && !own.some((letter) => stays(letter) && (letter.value || /[{}]/.test(letter.char)))) {
      plan.replace({ file: leaf!.file, start: leaf!.start + prefix, end: leaf!.start + prefix + 1 }, '');
    }
  }
}

/** `${base}` with nothing around it is just `base`, and `prompt = prompt` is nothing. */
function reduceTo(plan: Plan, expression: Node, only: Node): void {
  const assignment = expression.parent;
  if (assignment?.kind === 'assignment' && !assignment.operator && targetOf(assignment)?.text === only.text) {
    return removeItem(plan, statementOf(assignment));
  }
  const isTight = trimmed(expression) === expression || /^(name|member|call)$/.test(only.kind);
  plan.replace({ ...expression, end: only.start }, isTight ? '' : '(');
  plan.replace({ ...expression, start: only.end }, isTight ? '' : ')');
}

function removeOperand(plan: Plan, operand: Node, isGone: (node: Node) => boolean): void {
  const siblings = operand.parent!.children;
  const index = siblings.indexOf(operand);
  const lines = operand.parent!.type === 'concatenated_string' ? ownLines(operand) : undefined;
  if (lines && !/,/.test(operand.file.text.slice(operand.end, lines.end))) return plan.replace(lines, '');
  if (siblings.slice(0, index).every(isGone)) plan.replace({ ...operand, end: siblings[index + 1]!.start }, '');
  else plan.replace({ ...operand, start: siblings[index - 1]!.end }, '');
}

/** An `if` goes with the last statement in it, and a push with its last argument. */
function removeItem(plan: Plan, node: Node): void {
  const link =
    (node.kind === 'call' && !/^(list|other)$/.test(node.parent!.kind)) || node.parent!.type === 'expression_statement'
      ? callOf(node)
      : undefined;
  if (link?.receiver && (callOn(node) || link.receiver.kind === 'call'))
    return plan.replace({ ...node, start: link.receiver.end }, '');
  if (link) return removeItem(plan, node.parent!);
  plan.remove(node);
  const parent = node.parent!;
  if (!parent.children.every((each) => plan.isRemoved(each))) return;
  if (parent.field === 'arguments' && /^(push|append)$/.test(callOf(parent.parent)?.name ?? ''))
    removeItem(plan, statementOf(parent));
  const owner = parent.parent;
  if (isBlock(parent) && owner?.type === 'if_statement' && !owner.child('alternative') && isBlock(owner.parent!))
    removeItem(plan, owner);
}

function removeFiller(plan: Plan, filler: Node, value: Node, left: Letter[]): void {
  const replace = callOf(filler);
  const isOperand = filler.parent?.operator === '%';
  const hasEscapes = left.some(({ char, source }) => /[{}%]/.test(char) && source && source.end - source.start > 1);
  if (replace?.receiver && filler !== value) {
    return plan.replace({ ...filler, start: replace.receiver.end }, '');
  }
  if (isOperand && hasEscapes) return plan.replace(filler, '()');
  if (isOperand) return plan.replace({ ...filler, start: filler.parent.children[0]!.end }, '');
  plan.remove(filler);
  const list = filler.parent!;
  const call = list.field === 'arguments' ? callOf(list.parent) : undefined;
  const template =
    list.parent?.operator === '%' ? list.parent.children[0] : call?.name === 'format' ? call.receiver : undefined;
  const isPlainString = template?.file.python && (template.kind === 'string' || /^[A-Z_]+$/.test(template.text));
  if (isPlainString && plan.empties(list) && !hasEscapes) plan.replace({ ...list, start: template.end }, '');
}
