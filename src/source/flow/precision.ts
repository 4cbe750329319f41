// How much of a clock is left after formatting.
import { literalOf } from '../semantic/constants';
import { callOf, entriesOf, nameOf } from '../syntax/shapes';
import { constantOf } from '../syntax/strings';
import type { CallNode, Node } from '../syntax/tree';

/** Finest first. `never` is a time zone or the like. */
const PRECISIONS = ['instant', 'hour', 'day', 'never'] as const;
export type Precision = (typeof PRECISIONS)[number];

const BY_NAME: [RegExp, Precision][] = [
  [/^(hour|get(UTC)?Hours)$/, 'hour'],
  [
    /^(year|month|days?|(iso)?weekday|isocalendar|get(UTC)?(FullYear|Month|Date|Day)|toDateString|toISODate|toPlainDate|startOfDay)$/,
    'day',
  ],
  [/^(tzinfo|tzname|utcoffset|getTimezoneOffset|zoneName)$/, 'never'],
];
/** `.split('T')[0]`, which takes the date from an ISO time. */
const DATE_BY_SPLIT = /split\(['"][T ,]['"](, *1)?\)\[0\]$/;
/** `[:10]` or `[0:10]`. */
const PYTHON_PREFIX = /\[0?:(\d+)\]$/;
const LONGEST_SUBSCRIPT = 40;
/** The letters of a pattern that show minutes or less, and those that show hours. */
const STRFTIME_MINUTES = /[MSfTRXcrs+]/;
const STRFTIME_HOURS = /[HIklp]/;
const PATTERN_MINUTES = /[msSpxXtT]|LLL|[fF]/;
const PATTERN_HOURS = /[Hhk]/;
/** `'at'` for date-fns and Luxon, and `[at]` for Day.js. */
const LITERAL_IN_PATTERN = /'.*?'|\[.*?\]/g;

export function coarser(a: Precision, b: Precision): Precision {
  return PRECISIONS.indexOf(a) > PRECISIONS.indexOf(b) ? a : b;
}

/** What this expression would keep of a clock that passes through it, or that it reads. */
export function precisionOf(node: Node): Precision {
  const specifier = node.parent?.type === 'interpolation' ? node.parent.child('format_specifier') : undefined;
  if (specifier?.text.includes('%')) return ofPattern(specifier.text);
  if (node.kind === 'index') {
    const tail = node.text.slice(-LONGEST_SUBSCRIPT);
    return DATE_BY_SPLIT.test(tail) ? 'day' : ofPrefix(PYTHON_PREFIX.exec(tail)?.[1]);
  }
  if (node.kind !== 'call' && node.kind !== 'member') return 'instant';
  const name = nameOf(node);
  const call = callOf(node);
  return BY_NAME.find(([pattern]) => pattern.test(name))?.[1] ?? (call ? ofCall(call) : 'instant');
}

function ofCall({ name, args, keywords, receiver, callee }: CallNode): Precision {
  if (name === 'date' && receiver && !args.length) return 'day';
  if (/^(slice|substring|substr)$/.test(name)) return args[0]?.text === '0' ? ofPrefix(args[1]?.text) : 'instant';
  if (name === 'replace' && keywords.some(({ key }) => key === 'minute')) {
    return keywords.some(({ key }) => key === 'hour') ? 'day' : 'hour';
  }
  if (name === 'toLocaleDateString') return ofOptions(args[1], 'day');
  if (/^toLocale(Time)?String$/.test(name)) return ofOptions(args[1], 'instant');
  if (!/^(strftime|format|toFormat|formatInTimeZone|formatToParts)$/.test(name)) return 'instant';
  const formatter = callOf(receiver && literalOf(receiver));
  if (formatter?.name === 'DateTimeFormat') return ofOptions(formatter.args[1], 'day');
  const pattern = args.map((arg) => constantOf(literalOf(arg))).findLast((text) => text !== undefined);
  const isTemplate =
    callee.file.language.hasFormatStrings && name === 'format' && !/^[YMDHhms\W]+$/.test(pattern ?? '');
  return pattern === undefined || isTemplate ? 'instant' : ofPattern(pattern);
}

/** What the first `length` characters of an ISO time show: `2026-03-05T09` has 13, `2026-03-05` 10 and `2026-03` 7. */
function ofPrefix(length: string | undefined): Precision {
  if (length === '13') return 'hour';
  if (length === '10' || length === '7' || length === '4') return 'day';
  return 'instant';
}

/** A `strftime` pattern, or one as date-fns, Day.js and Luxon spell it. */
function ofPattern(pattern: string): Precision {
  const strftime = pattern.includes('%');
  const letters = strftime ? (pattern.match(/%[-#:]?./g) ?? []).join('') : pattern.replace(LITERAL_IN_PATTERN, '');
  if ((strftime ? STRFTIME_MINUTES : PATTERN_MINUTES).test(letters)) return 'instant';
  if ((strftime ? STRFTIME_HOURS : PATTERN_HOURS).test(letters)) return 'hour';
  return /^[%:zZ]+$/.test(letters) ? 'never' : 'day';
}

/** The options of `Intl.DateTimeFormat`. */
function ofOptions(options: Node | undefined, otherwise: Precision): Precision {
  const keys = options ? entriesOf(literalOf(options)).map(({ key }) => key) : [];
  if (keys.some((key) => /^(minute|second|timeStyle)$/.test(key))) return 'instant';
  if (keys.includes('hour')) return 'hour';
  return keys.some((key) => /^(year|month|day|weekday|dateStyle)$/.test(key)) ? 'day' : otherwise;
}
