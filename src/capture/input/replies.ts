// What a server's reply hands to its client. The recorder and a trial must name these values in the same way.
import type { Json } from '../../core/base/json';

const LONGEST_WORD = 15;

export interface ServerReply {
  headers: [name: string, value: string][];
  body: string;
}

/** A name that a programmer chose. A key of an object may also be data, such as a token. */
export function isFieldName(name: string): boolean {
  const hasShape = /^[A-Za-z_$][\w$.:[\]-]{0,60}$/.test(name) && name.replace(/\D/g, '').length <= 2;
  const words = snakeCase(name).split(/[^a-z\d]+/);
  return hasShape && words.every((word) => word.length <= LONGEST_WORD) && words.filter(isScrap).length <= 2;
}

/** Random letters of both cases fall into pieces that are too short to be words. */
function isScrap(word: string): boolean {
  return word.length === 1 || word.length === 2 || /\d[a-z]/.test(word);
}

export function snakeCase(name: string): string {
  return name.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase();
}

export function parseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

/** Each value by its place, such as `body.session.id` or `cookie.sid`. A place that recurs gets `#2`, `#3` and so on. */
export function valuesOf({ headers, body }: ServerReply): Map<string, string> {
  const values = new Map<string, string>();
  const counts = new Map<string, number>();
  function add(place: string, value: string): void {
    const count = (counts.get(place) ?? 0) + 1;
    counts.set(place, count);
    values.set(count === 1 ? place : `${place}#${count}`, value);
  }
  function addLeaves(place: string, value: Json | undefined): void {
    if (typeof value === 'string' || typeof value === 'number') add(place, String(value));
    else if (Array.isArray(value)) value.forEach((item) => addLeaves(place, item));
    else if (typeof value === 'object' && value !== null) {
      for (const [key, inner] of Object.entries(value)) addLeaves(below(place, key), inner);
    }
  }

  for (const [header, value] of headers) {
    const name = header.toLowerCase();
    const cookie = /^([^=;]+)=([^;]*)/.exec(value);
    if (name === 'set-cookie' && cookie) add(below('cookie', cookie[1] ?? ''), cookie[2] ?? '');
    else if (name === 'location') value.split(/[/?&=]/).forEach((piece) => add('location', piece));
    else add(below('header', name), value);
  }
  const whole = parseJson(body);
  if (whole !== undefined) addLeaves('body', whole);
  else if (/^\S+$/.test(body.trim())) add('body', body.trim());
  else {
    // Server-sent events, or JSON Lines.
    for (const line of body.split('\n')) addLeaves('body', parseJson(line.replace(/^data:/, '')));
  }
  return values;
}

function below(place: string, key: string): string {
  return `${place}.${isFieldName(key) ? key : '*'}`;
}
