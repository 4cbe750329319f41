// Decides what a capture keeps of the HTTP requests that a server was sent.
import type { Environment } from '../../system/environment';
import type { RawRequest } from './observations';
import { hasWords, isSent, type Prompts } from './prompts';
import type { Input, TemplatePart, Template } from './recording';
import { snakeCase, valuesOf } from './replies';
import { cutRequest, escaped, type CutRequest, type RequestField, type RequestPiece } from './request-fields';
import type { Withheld } from './withheld';

/** Fields that choose among a few words of the program's own. */
const CHOICE_NAME =
  /(?:^|[-_])(?:type|role|mode|kind|provider|format|action|method|lang|language|locale|status|event|trigger|effort|sort|order|tone|level|unit)$/;
const CHOICE = /^[a-z]{1,12}(?:[-_/.][A-Za-z]{1,12}){0,2}$/;
const SETTING_NAME = /(?:^|[-_])(?:max|limit|temperature|top|size|count|page|offset|timeout|budget|version)(?:[-_]|$)/;
/** A switch, or a number that is too small to be a secret. */
const PLAIN = /^(?:true|false|on|off|null|-?\d{1,2}(?:\.\d{1,2})?|)$/;
const ID_NAME = /(?:^|[-_])(?:id|uuid|sid|session|thread|conversation)$/;
const PERSON_NAME = /(?:^|[-_])(?:id|user|username|name|login|email|account)$/;
/** A shorter value may equal one of a reply or a variable by chance. */
const SHORTEST_TOKEN = 8;
/** How many calls and requests later a value may still be sent. */
const MOST_LOOKAHEAD = 20;

export interface RequestContext {
  idPrefix: string;
  prompts: Prompts;
  withheld: Withheld;
  /** The server's variables. */
  env: Environment;
  isRouteWord: (segment: string) => boolean;
}

interface Cut extends CutRequest {
  raw: RawRequest;
  fields: RequestField[];
}

export function admitRequests(requests: RawRequest[], context: RequestContext): Input[] {
  const cuts = requests.map((raw): Cut => {
    const cut = cutRequest(raw);
    const pieces = [...cut.path, ...Object.values(cut.headers).flat(), ...cut.body];
    return { ...cut, raw, fields: pieces.filter((piece) => typeof piece !== 'string') };
  });
  const allowlist = new Allowlist(sentValues(cuts, context.prompts), context);
  return cuts.map((cut, index) => allowlist.admit(cut, `${context.idPrefix}request-${cut.raw.time}-${index}`));
}

/** The values that the prompts hold anyway. One that is kept is kept in every request, so that they stay equal. */
function sentValues(cuts: Cut[], prompts: Prompts): Set<string> {
  const sent = new Set<string>();
  cuts.forEach(({ raw, fields }, index) => {
    const next = Math.max(cuts[index + 1]?.raw.time ?? Infinity, raw.time + (raw.durationMs ?? 0));
    const own = prompts.between(raw.time, next);
    const later = prompts.between(next, Infinity).slice(0, MOST_LOOKAHEAD);
    const following = cuts
      .slice(index + 1, index + MOST_LOOKAHEAD)
      .flatMap((cut) => cut.fields.map(({ value }) => value));
    for (const field of fields) {
      const { value } = field;
      if (sent.has(value) || !mayBeKept(field) || PLAIN.test(value)) continue;
      const siblings = fields.map((other) => other.value).filter((other) => other !== value);
      const isPerson = field.place === 'path' || PERSON_NAME.test(snakeCase(field.name));
      const isInPrompt = isPerson && own.some(({ all }) => hasWords(all, value));
      if (isInPrompt || isSent(value, { own, later, siblings, following })) sent.add(value);
    }
  });
  return sent;
}

/** A field such as `code` may also hold a whole program for the model to read. */
function mayBeKept({ place, isSecret, value }: RequestField): boolean {
  return place !== 'cookie' && (!isSecret || /\s/.test(value.trim()));
}

/** Takes the requests in their order, since one may refer to the reply to an earlier one. */
class Allowlist {
  private readonly replied = new Map<string, { reply: string; field: string }>();
  /** A server that repeats one of these has not given it out. */
  private readonly clientsValues = new Set<string>();
  private readonly variables = new Map<string | undefined, string>();

  constructor(
    private readonly sent: Set<string>,
    private readonly context: RequestContext,
  ) {
    for (const [name, value] of Object.entries(context.env)) if (/^\w+$/.test(name)) this.variables.set(value, name);
  }

  admit(cut: Cut, id: string): Input {
    const { time, clockShift, port, method, status, durationMs, reply } = cut.raw;
    // A password is of no use without the name that goes with it.
    const isLogin = cut.fields.some((field) => field.isSecret && field.place === 'body' && !this.known(field));
    const template = (pieces: RequestPiece[], route: string): Template => {
      const parts = pieces.map((piece) => {
        return typeof piece === 'string' ? piece : (this.known(piece) ?? this.withhold(piece, route, isLogin, time));
      });
      return merged(parts);
    };
    const path = template(cut.path, `a ${method} request`);
    const route =
      `${method} ${path.map((part) => (typeof part === 'string' ? part : '*')).join('')}`.split('?')[0] ?? '';
    const headers = Object.entries(cut.headers).map(([name, pieces]) => [name, template(pieces, route)] as const);
    const body = template(cut.body, route);

    for (const { value } of cut.fields) this.clientsValues.add(value);
    for (const [field, value] of valuesOf(reply)) {
      const isGivenOut = ID_NAME.test(lastName(field)) || (value.length >= SHORTEST_TOKEN && !/\s/.test(value));
      const isNew = !this.replied.has(value) && !this.clientsValues.has(value);
      if ((isGivenOut || field.startsWith('cookie.')) && isNew) this.replied.set(value, { reply: id, field });
    }
    const request = { port, method, path, headers: Object.fromEntries(headers), body, status, durationMs };
    return { id, time, clockShift, kind: 'request', ...request };
  }

  /** The value itself, or where a trial can get it again. */
  private known(field: RequestField): TemplatePart | undefined {
    const { value, escape, place, isSecret } = field;
    const isToken = value.length >= SHORTEST_TOKEN || isSecret;
    const mayBeId = isToken || place === 'path' || place === 'cookie' || ID_NAME.test(snakeCase(field.name));
    if (value === '' || (!isSecret && this.isWordOfProgram(field))) return escaped(value, escape);
    const replied = mayBeId ? this.replied.get(value) : undefined;
    if (replied) return { ...replied, escape };
    if (!isSecret && isPlainValue(field)) return escaped(value, escape);
    if (mayBeKept(field) && this.sent.has(value)) return escaped(value, escape);
    const variable = isToken ? this.variables.get(value) : undefined;
    return variable ? { variable, escape } : undefined;
  }

  private isWordOfProgram(field: RequestField): boolean {
    const { place, value } = field;
    if (place === 'path') return this.context.isRouteWord(value);
    if (place === 'cookie') return false;
    return (CHOICE_NAME.test(snakeCase(field.name)) && CHOICE.test(value)) || this.context.prompts.hasModel(value);
  }

  private withhold(field: RequestField, route: string, isLogin: boolean, time: number): TemplatePart {
    const { place, name, value, escape } = field;
    const { withheld } = this.context;
    const purpose = `${name ? `“${name}”` : 'a value'} in the ${place === 'cookie' ? 'cookies' : place} of ${route}`;
    const isAsked = field.isSecret || (isLogin && place === 'body' && PERSON_NAME.test(snakeCase(field.name)));
    const label = name || place;
    return {
      ...(isAsked ? withheld.ask(value, label, purpose) : withheld.standIn(value, label, purpose, time)),
      escape,
    };
  }
}

function isPlainValue(field: RequestField): boolean {
  return PLAIN.test(field.value) || (SETTING_NAME.test(snakeCase(field.name)) && /^[\d.-]{1,10}$/.test(field.value));
}

function lastName(place: string): string {
  return snakeCase(/([^.#]*)(?:#\d+)?$/.exec(place)?.[1] ?? '');
}

function merged(parts: TemplatePart[]): Template {
  const template: Template = [];
  for (const part of parts) {
    const last = template.at(-1);
    if (typeof part === 'string' && typeof last === 'string') template[template.length - 1] = last + part;
    else if (part !== '') template.push(part);
  }
  return template;
}
