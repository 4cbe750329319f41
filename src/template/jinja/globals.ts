// What every chat template can use, with a clock that shows the time of the request.
import { checkListLength } from '../limits';

// Intl would take longer for these than a short request takes to render.
const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

export function globalsAt(now: Date): Record<string, unknown> {
  return {
    true: true,
    false: false,
    none: null,
    True: true,
    False: false,
    None: null,
    range,
    strftime_now: (format: string) => strftime(format, now),
    raise_exception: (message: string) => {
      throw new Error(message);
    },
  };
}

/** In this machine's time zone, which for a local engine is the engine's. */
export function strftime(format: string, date: Date): string {
  const padded = (value: number): string => String(value).padStart(2, '0');
  const month = MONTHS[date.getMonth()] ?? '';
  const weekday = WEEKDAYS[date.getDay()] ?? '';
  const fields: Record<string, () => string> = {
    Y: () => String(date.getFullYear()),
    m: () => padded(date.getMonth() + 1),
    d: () => padded(date.getDate()),
    '-d': () => String(date.getDate()),
    H: () => padded(date.getHours()),
    M: () => padded(date.getMinutes()),
    S: () => padded(date.getSeconds()),
    b: () => month.slice(0, 3),
    B: () => month,
    a: () => weekday.slice(0, 3),
    A: () => weekday,
    '%': () => '%',
  };
  return format.replace(/%(-?.)/g, (whole, field: string) => fields[field]?.() ?? whole);
}

function range(first: number, second?: number, step = 1): number[] {
  const start = second === undefined ? 0 : first;
  const length = Math.max(0, Math.ceil(((second ?? first) - start) / step));
  checkListLength(length);
  return Array.from({ length }, (_, index) => start + index * step);
}
