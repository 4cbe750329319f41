const MONTH =
  '(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)';
/** German, French, Spanish, Portuguese, Russian, Chinese, Japanese and Korean. */
const OTHER_WEEKDAYS = [
  '\\b(?:(?:Mon|Diens|Donners|Frei|Sams|Sonn)tag|Mittwoch|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche',
  'lunes|martes|miércoles|jueves|viernes|sábado|domingo|(?:segunda|terça|quarta|quinta|sexta)-feira)\\b',
  'понедельник|вторник|среда|четверг|пятница|суббота|воскресенье',
  '星期.|周[一二三四五六日]|[月火水木金土日]曜日|[(（][月火水木金土日][)）]|[월화수목금토일]요일',
].join('|');
const WEEKDAY = `(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?=,? (?:\\d|[A-Z][a-z]{2} ))|${OTHER_WEEKDAYS})`;
const DAY = '\\d{1,2}(?:st|nd|rd|th)?';
const DATE = `(?:\\d{4}[-/.] ?\\d{1,2}[-/.] ?\\d{1,2}|\\d{1,2}[/.]\\d{1,2}[/.]\\d{4}|\\d{4}[年년] ?\\d{1,2}[月월] ?\\d{1,2}[日일]|${MONTH} {1,2}${DAY}(?!\\d)(?:,? \\d{4})?|${DAY} ${MONTH}(?:,? \\d{4})?|${MONTH} \\d{4}|\\d{1,2}(?:\\.|er)? (?:de )?[A-Za-zà-ÿа-я]{3,10}\\.? (?:de )?20\\d\\d\\b)`;
const TIME =
  '(?:[上下]午 ?|午[前後] ?|오[전후] )?\\d{1,2}:\\d{2}(?::\\d{2}(?:[.,]\\d{1,9})?)?(?:\\s?[AaPp][Mm]\\b)?(?:Z|[+-]\\d{2}:?\\d{2})?';
const WHEN = `(?:${WEEKDAY},? )?${DATE}`;

/** What programs put in a prompt afresh, most specific first. */
const PATTERNS = {
  'signed link':
    'https?://[^\\s"\'<>?]{1,2000}\\?[^\\s"\'<>]{0,4000}?(?:[Ss]ig|[Ee]xpires|[Tt]oken)[^\\s"\'<>)]{0,4000}',
  clock: `(?:${WHEN}(?:T|,? (?:at )?))?${TIME}|\\b\\d{1,2}(?:h\\d\\d| ?[ap]m| ?[AP]M)\\b|\\b1[5-9]\\d{8}(?:\\d{3}|\\.\\d{1,9})?\\b`,
  date: `${WHEN}|${WEEKDAY}`,
  id: '\\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\\b|(?<![A-Za-z0-9])(?:(?=[A-Za-z0-9]{0,63}\\d)(?=[A-Za-z0-9]{0,63}[A-Za-z])[A-Za-z0-9]{6,128}|[a-f]{8,64})(?![A-Za-z0-9])',
  counter: '\\d+ (?:second|minute|hour|day)s?\\b|\\d+(?:[.,]\\d+)*|[٠-٩۰-۹]+',
};

export type ValueKind = keyof typeof PATTERNS;

export interface DynamicValue {
  kind: ValueKind;
  start: number;
  end: number;
}

const KINDS = Object.keys(PATTERNS) as ValueKind[];
/** No value starts at a space or inside a word, and ruling that out first skips most of a text. */
const START = '(?!\\s|(?<=[A-Za-z])[a-z])';
const ANY = new RegExp(`${START}(?:${KINDS.map((kind) => `(${PATTERNS[kind]})`).join('|')})`, 'g');

export function dynamicValues(text: string): DynamicValue[] {
  const values: DynamicValue[] = [];
  // matchAll would copy this long pattern for every text.
  for (let match = ANY.exec(text); match; match = ANY.exec(text)) {
    const kind = KINDS[match.slice(1).findIndex((group) => group !== undefined)] ?? 'counter';
    values.push({ kind, start: match.index, end: ANY.lastIndex });
  }
  return values;
}

/** The text with every such value blanked. Two texts that differ only in those values have the same skeleton. */
export function skeleton(text: string): string {
  return text.replace(ANY, '\0');
}
