// What a message's content is, and how a reminder joins it.
import { lookup } from '../../semantic/scopes';
import type { Node } from '../../syntax/node';
import { callAround, callOf, entriesOf, unwrap } from '../../syntax/shapes';
import { spreadIfLong } from '../../edit/layout';
import type { Plan } from '../../edit/plan';
import { fitsTemplate, operand, quoted, record, styleOf, template } from '../../edit/style';
import { ingredientsOf, originsOf, parameterOf, sourcesOf } from '../trace/backward';
import type { Sending } from '../trace/request';
import { withReminder } from './support';

type Shape = 'text' | 'blocks' | 'unknown';

const GIVES_TEXT =
  /^(input|question|trim\w*|[lr]?strip|join|String|str|toString|read(line|_text)?|format|stringify|dumps|lower|toLowerCase|ask)$/;
const GIVES_LINES = /\b(argv|stdin|split|splitlines|readlines|createInterface)\b/;

export function shapeOf(wrapped: Node, depth = 0): Shape {
  const node = unwrap(wrapped);
  const call = callOf(node);
  if (node.kind === 'string' || (node.kind === 'index' && /\bargv\b/.test(node.text))) return 'text';
  if (node.kind === 'list' || node.kind === 'comprehension') return 'blocks';
  if (depth > 6) return 'unknown';
  if (node.operator === '+' || node.operator === '%') {
    return node.children.map((side) => shapeOf(side, depth + 1)).find((shape) => shape !== 'unknown') ?? 'unknown';
  }
  if (call && !node.symbols.callees(node).length) {
    return GIVES_TEXT.test(call.name) || (/^readFile(Sync)?$/.test(call.name) && /utf-?8/i.test(node.text))
      ? 'text'
      : /^(map|flatMap|filter|all|gather|list)$/.test(call.name)
        ? 'blocks'
        : 'unknown';
  }
  const [definition, another] = node.symbols.definitions(node);
  const type = call
    ? node.symbols.callees(node)[0]?.child('return_type')
    : definition?.path.length
      ? undefined
      : definition?.type;
  if (type && /^:?\s*(string|str|Promise<string>)$/.test(type.text)) return 'text';
  if (type && /^:?\s*([\w.]+\[\]|(list|List|Array)\b[^|]*)$/.test(type.text)) return 'blocks';
  if (type && definition?.kind === 'parameter') return 'unknown';
  const counted = definition?.path.join() === '1' && definition.value ? callOf(definition.value) : undefined;
  const items =
    counted?.name === 'enumerate' ? counted.args[0] : definition?.path.length ? undefined : definition?.value;
  if (definition?.kind === 'element' && items && !another) {
    const isText = (list: Node): boolean =>
      GIVES_LINES.test(list.text) ||
      (list.kind === 'list' && list.children.length > 0 && list.children.every(({ kind }) => kind === 'string'));
    return sourcesOf(items).every(isText) ? 'text' : 'unknown';
  }
  const shapes = new Set(originsOf(node).map((origin) => shapeOf(origin, depth + 1)));
  return shapes.size === 1 ? [...shapes][0]! : 'unknown';
}

/** Whether a user message only carries Anthropic's tool results. */
export function holdsToolResults(content: Node, depth = 0): boolean {
  const passed = parameterOf(content) && depth < 3 ? originsOf(content) : [];
  if (passed.length) return passed.every((each) => holdsToolResults(each, depth + 1));
  return (
    shapeOf(content) !== 'text' &&
    ingredientsOf(content).some(({ kind, text }) => kind === 'string' && /^.tool_result.$/.test(text))
  );
}

/** A reminder as code. One that is optional is an empty string when there is nothing new to say. */
export interface Reminder {
  code: string;
  optional: boolean;
}

/** Adds a reminder to content where it stands. It comes last, since tool results have to come first. */
export function extend(plan: Plan, content: Node, reminder: Reminder, request: Sending): void {
  const inner = reminder.optional ? undefined : openEnd(content);
  const style = styleOf(content.file);
  const message = content.closest('object');
  const isContent = message?.children.some((entry) => entry === content || entry === content.parent);
  if (inner) extend(plan, inner, reminder, request);
  else if (!reminder.optional && content.kind === 'list' && content.type !== 'tuple') {
    plan.append(content, textBlock(content, reminder, request));
  } else if (!reminder.optional && endsInTemplate(content, reminder)) {
    plan.insert(content.file, content.end - 1, template(['\n\n', reminder.code], style).replace(/^f?.|.$/g, ''));
  } else plan.wrap(content, ...around(plan, content, reminder, request));
  if (isContent) spreadIfLong(plan, message!, reminder.code.length + (shapeOf(content) === 'text' ? 9 : 30));
}

/** The part of content that another reminder can join, so that the code for one is not wrapped in that for the next. */
function openEnd(content: Node): Node | undefined {
  const last = content.operator === '+' ? content.children.at(-1) : undefined;
  if (last?.type === 'list') return last;
  const call = callOf(content);
  const [inner, earlier] = call && /^with_?reminder$/i.test(call.name) ? call.args : [];
  if (!inner || !earlier) return undefined;
  const isNeverEmpty = sourcesOf(earlier).every(({ kind, text }) => kind === 'string' && /reminder/i.test(text));
  return isNeverEmpty ? earlier : shapeOf(inner) === 'unknown' ? undefined : inner;
}

/** The code before and after content that adds a reminder to it. */
export function around(plan: Plan, content: Node, reminder: Reminder, request: Sending): [string, string] {
  const style = styleOf(content.file);
  const shape = holdsToolResults(content) ? 'blocks' : shapeOf(content);
  if (reminder.optional || shape === 'unknown') {
    return [`${withReminder(plan, content, blockType(content, request))}(`, `, ${reminder.code})`];
  }
  const [open, close] = operand(content) === content.text ? ['', ''] : ['(', ')'];
  if (content.type === 'list_comprehension') return ['', ` + [${textBlock(content, reminder, request)}]`];
  if (shape === 'blocks')
    return [`[${style.python ? '*' : '...'}${open}`, `${close}, ${textBlock(content, reminder, request)}]`];
  if (content.kind !== 'string' && fitsTemplate(content.text + reminder.code, style)) {
    return template(['', '\0', '\n\n', reminder.code], style).split('\0', 2) as [string, string];
  }
  return [open, `${close} + ${quoted('\n\n', style)} + ${reminder.code}`];
}

/** A name for a new variable that hides nothing. */
export function freeName(name: string, places: Node[]): string {
  for (let count = 1; ; count++) {
    const candidate = count === 1 ? name : `${name}${count}`;
    if (!places.some((place) => lookup(candidate, place))) return candidate;
  }
}

function endsInTemplate(content: Node, { code }: Reminder): boolean {
  const style = styleOf(content.file);
  const isShortFString = content.type === 'string' && content.children[0]?.text === `f${style.quote}`;
  return (content.type === 'template_string' || isShortFString) && fitsTemplate(code, style);
}

function textBlock(content: Node, reminder: Reminder, request: Sending): string {
  const style = styleOf(content.file);
  // Without a type to fit, TypeScript widens the literal to `string`.
  const message = content.closest('object');
  const isTyped =
    !message || callAround(message) || message.parent?.kind !== 'assignment' || message.parent.child('type');
  const type = quoted(blockType(content, request), style) + (style.typed && !isTyped ? ' as const' : '');
  const first = content.kind === 'list' ? content.children[0] : undefined;
  const isUntyped = first?.kind === 'object' && entriesOf(first).every(({ key }) => key === 'text');
  return record(isUntyped ? { text: reminder.code } : { type, text: reminder.code }, style);
}

function blockType(content: Node, request: Sending): string {
  return request.api === 'openai-responses' || /\binput_(text|image|file)\b/.test(content.text) ? 'input_text' : 'text';
}
