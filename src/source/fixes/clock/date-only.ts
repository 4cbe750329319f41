// Leaves only the date of a clock in the prompt, which then changes once a day.
//
//   before: now.strftime("%Y-%m-%d %H:%M")
//   after:  now.strftime("%Y-%m-%d")
import type { EditPlan } from '../../edit/plan';
import { refuse } from '../../edit/refusal';
import { insertion, replacement, wrapping } from '../../syntax/change';
import { isPython } from '../../syntax/file';
import { writerOf } from '../../syntax/languages';
import { callOf, entriesOf, nameOf } from '../../syntax/shapes';
import { constantOf, isSubstitution } from '../../syntax/strings';
import type { CallNode, Node } from '../../syntax/tree';
import { withoutItems } from '../../edit/statements';
import { isShared, type Clock } from './clocks';
import type { ProposedFix } from '../offer';

/** The time of day in a pattern, with what joins it to the date and any zone after it: ` at %H:%M %Z`. */
const STRFTIME_TIME = /(?:,? at |,? |T)?%[-#]?[HIklTRXr](?:[:. ]?%[-#]?[MSfpP])*(?:Z| ?%:?[zZ]| UTC)?/;
/** The same for date-fns, Day.js and Luxon: `'T'HH:mm:ssXXX`. */
const TOKEN_TIME = /(?:,? ['[]at['\]] |,? |'T'|T)?[Hh]{1,2}:mm(?::ss(?:\.S+)?)?(?: ?[aA])?(?: ?[zZxX]+)?/;
const TIME_OPTION = /^(hour|minute|second|timeStyle|hour12|hourCycle|timeZoneName|dayPeriod|fractionalSecondDigits)$/;
const GIVES_TEXT = /^(strftime|isoformat|ctime|to\w*String|toJSON|toISO|format|toFormat|str|String)$/;
const UNKNOWN_FORMAT = 'Cacheblame does not know this format of a time.';

export function dateOnly(clocks: Clock[]): ProposedFix {
  return {
    id: 'date-only',
    title: 'Keep only the date',
    note: 'The prompt then changes once a day. Choose another edit if an answer or a tool needs the time.',
    loss: { kind: 'time-of-day', message: 'The model no longer knows the time of day.' },
    write(plan) {
      const formatted = new Set(clocks.map(formatterOf));
      for (const node of formatted) cutTime(plan, node);
    },
  };
}

/** The call that turns the clock into text, or else the value that a string takes as it is. */
function formatterOf({ way }: Clock): Node {
  const index = way.findIndex(
    (node) => (node.kind === 'call' && GIVES_TEXT.test(nameOf(node))) || isSubstitution(node.parent),
  );
  const formatter = way[index];
  if (!formatter) refuse('Cacheblame did not find where the time becomes text.');
  const isDate = (node: Node): boolean => node.kind === 'call' && nameOf(node) === 'date';
  if (way.some(isDate)) refuse('The value is a date already.');
  if (isShared(way.slice(index + 1))) refuse('Other code uses the same text.');
  return formatter;
}

function cutTime(plan: EditPlan, node: Node): void {
  const call = callOf(node);
  const specifier = node.parent?.child('format_specifier');
  if (specifier) return plan.add(replacement(specifier, `:${withoutTime(specifier.text.replace(/^:/, ''))}`));
  if (call && GIVES_TEXT.test(call.name)) return cutTimeOfCall(plan, call);
  if (/\b(Date\.now|time\.time)\(/.test(node.text)) refuse('The time is a number.');
  plan.add(...wrapping(node, '', isPython(node.file) ? '.date()' : '.toDateString()'));
}

function cutTimeOfCall(plan: EditPlan, call: CallNode): void {
  const { node, name, callee, receiver, args } = call;
  const { file } = node;
  const methodName = { file, start: callee.end - name.length, end: callee.end };
  const methodCall = { ...methodName, end: node.end };
  // They are given to the call itself, or to the `Intl.DateTimeFormat` that it is made on.
  const options = [call, callOf(receiver)].map((each) => each?.args[1]).find((arg) => arg?.kind === 'object');
  switch (name) {
    case 'toISOString':
    case 'toJSON':
      if (node.parent?.kind === 'member') refuse('The text is changed further.');
      return plan.add(insertion(file, node.end, `.slice(0, ${'2026-03-05'.length})`));
    case 'toUTCString':
      return plan.add(insertion(file, node.end, `.slice(0, ${'Thu, 05 Mar 2026'.length})`));
    case 'isoformat':
      return plan.add(replacement(methodCall, 'date().isoformat()'));
    case 'toISO':
      return plan.add(replacement(methodCall, 'toISODate()'));
    case 'toString':
      return plan.add(replacement(methodCall, 'toDateString()'));
    case 'ctime':
      if (args.length) refuse(UNKNOWN_FORMAT);
      return plan.add(replacement(methodCall, `strftime(${writerOf(file).string('%a %b %d %Y')})`));
    case 'str':
      return plan.add(...wrapping(args[0] ?? refuse(UNKNOWN_FORMAT), '', '.date()'));
    case 'toLocaleString':
      plan.add(replacement(methodName, 'toLocaleDateString'));
      if (options) cutTimeOptions(plan, options);
      return;
    case 'format':
      return options ? cutTimeOptions(plan, options) : cutTimeOfPattern(plan, call);
    case 'strftime':
    case 'toFormat':
      return cutTimeOfPattern(plan, call);
    default:
      refuse(UNKNOWN_FORMAT);
  }
}

function cutTimeOfPattern(plan: EditPlan, { args }: CallNode): void {
  const pattern = args.findLast((arg) => constantOf(arg) !== undefined) ?? refuse(UNKNOWN_FORMAT);
  const quote = pattern.text.at(-1) ?? '"';
  plan.add(replacement(pattern, quote + withoutTime(constantOf(pattern) ?? '') + quote));
}

function withoutTime(pattern: string): string {
  const date = pattern.replace(pattern.includes('%') ? STRFTIME_TIME : TOKEN_TIME, '').replace(/^[ ,]+/, '');
  if (date === pattern || !/[a-z]/i.test(date) || /[\\\n]/.test(date))
    refuse('This format has no date and time to part.');
  return date;
}

function cutTimeOptions(plan: EditPlan, options: Node): void {
  const entries = entriesOf(options);
  const kept = entries.filter(({ key }) => !TIME_OPTION.test(key));
  if (options.text.includes('\n')) {
    for (const { node } of entries.filter((entry) => !kept.includes(entry))) plan.add(...withoutItems([node]));
  } else plan.add(replacement(options, `{ ${kept.map(({ node }) => node.text).join(', ')} }`));
}
