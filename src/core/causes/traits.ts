// What a request can have in common with others that missed for no known reason.
import { duration, excerpt, quote } from '../base/format';
import { marksOf } from '../cache/breakpoints';
import { respelledIn } from '../diff/respelled';
import { headLength } from '../model/prompt';
import type { Turn } from '../turns/turn';
import { clientOf } from './clients';
import { idleSeconds } from './miss-context';
import { lateSystemMessage } from './system-hoisted';
import type { Trait } from './trait';

/** Headers by which a provider or a gateway picks the machine, and so the cache. */
const ROUTING_HEADERS = ['session_id', 'session-id', 'x-session-id', 'x-session-affinity', 'x-opencode-session-id'];
/** `params-changed` and `route-changed` tell of these. */
const HEADERS_OF_OTHER_CAUSES = ['anthropic-beta', 'cacheblame-account'];
/** A reply seldom begins sooner than this many seconds after its request. */
const SOON = 3;

/** The likeliest to be a cause first. `earlier` is the turn whose entry `turn` could have read. */
const FINDERS = [lateSystemMessage, changedHeaders, unmarkedOpening, spellings, routes, timing, newBlocks];
/** In seconds. A gateway that drops a longer lifetime leaves this one. */
const USUAL_TTL = 300;

export function traitsOf(turn: Turn, earlier: Turn): Trait[] {
  return FINDERS.flatMap((find) => find(turn, earlier));
}

function changedHeaders(turn: Turn, earlier: Turn): Trait[] {
  const before = headersOf(earlier);
  const after = headersOf(turn);
  const names = Object.keys({ ...before, ...after }).filter((name) => !HEADERS_OF_OTHER_CAUSES.includes(name));
  const key = turn.params.find(({ name }) => name === 'cacheKey')?.value ?? null;
  return names
    .filter((name) => before[name] !== after[name])
    .map((name): Trait => {
      const what = `send another ${excerpt(name)} header than the request that wrote the cache`;
      if (!ROUTING_HEADERS.includes(name) || turn.call.route.provider?.id === 'anthropic') {
        return { what, cure: `Send the same ${excerpt(name)} header, and see whether the misses stop.` };
      }
      return {
        what,
        isSuspect: true,
        meaning: 'This route probably picks its cache by that header.',
        cure: `Send one ${name} header with all requests that share a prefix${key ? ', as with the cache key' : ''}.`,
        fault: {
          cause: 'cache-key-changed',
          key: 'header',
          title: 'Session header changed',
          layer: 'params',
          param: name,
          // Conversations usually have a session each. One key for both shows that they are meant to share.
          isAdvisory: !turn.parent && key === null,
        },
      };
    });
}

/** OpenRouter takes its session in the body too. */
function headersOf({ call: { exchange } }: Turn): Partial<Record<string, string>> {
  const { session_id } = exchange.request;
  return typeof session_id === 'string' ? { ...exchange.headers, session_id } : (exchange.headers ?? {});
}

/** OpenAI's guide promises an entry at the end of the system prompt only where it is marked. */
function unmarkedOpening(turn: Turn): Trait[] {
  const { parent, rules, prompt, continued } = turn;
  if (parent || rules.entries !== 'messages' || clientOf(turn)) return [];
  if (marksOf(prompt).some(({ index }) => index < headLength(prompt))) return [];
  return [
    {
      what: 'continue no other request and have no breakpoint at the end of the system prompt',
      isSuspect: true,
      cure: 'Put a prompt_cache_breakpoint at the end of the system prompt.',
      fault: {
        cause: 'breakpoint-misplaced',
        key: 'unmarked opening',
        title: 'Breakpoint misplaced',
        isAdvisory: continued,
      },
    },
  ];
}

function spellings(turn: Turn, earlier: Turn): Trait[] {
  if (turn.prompt.missing.includes('messages')) return [];
  const ways = new Set(respelledIn(earlier.prompt, turn.prompt).map(({ how }) => how));
  return [...ways].map((how) => ({
    what: `send earlier content ${how}`,
    isSuspect: true,
    meaning: 'A gateway may render the two forms differently.',
    cure: 'Replay each message in the very form in which it was first sent. The diff lists the places.',
  }));
}

function routes({ call: { route, exchange } }: Turn): Trait[] {
  const traits: Trait[] = [];
  if (route.upstream) {
    const name = excerpt(route.upstream);
    traits.push({
      what: `were served by ${name}`,
      cure: `Have the router leave out ${name}, or pin another provider.`,
    });
  }
  if (route.host) {
    const host = excerpt(route.host);
    traits.push({ what: `went to ${host}`, cure: `Check that ${host} caches, and passes requests on unchanged.` });
  }
  for (const [name, value] of Object.entries(exchange.headers ?? {})) {
    traits.push({ what: `have ${quote(value, 40)} in the ${excerpt(name)} header` });
  }
  return traits;
}

function timing(turn: Turn, earlier: Turn): Trait[] {
  const idle = idleSeconds({ turn, earlier });
  if (idle === undefined) return [];
  if (idle < SOON) {
    const cure =
      'A cache write takes a moment to become readable. Send one request first, and the others once its reply has begun.';
    return [{ what: `left within ${duration(SOON)} of the request that wrote the cache`, cure }];
  }
  const shortest = Math.min(turn.rules.ttl, USUAL_TTL);
  if (!turn.parent || idle <= shortest) return [];
  const cure = 'The cache seems to expire early here. Check that no gateway drops the lifetime that you ask for.';
  return [{ what: `follow a pause of more than ${duration(shortest)}`, cure }];
}

function newBlocks({ parent, prompt, retoldBlocks }: Turn): Trait[] {
  if (!parent) return [{ what: 'continue no other request' }];
  const added = prompt.messages.slice(retoldBlocks).map(({ content }) => content);
  const traits: Trait[] = [];
  if (added.some(({ kind }) => kind === 'media')) {
    traits.push({
      what: 'add an image or a file',
      cure: 'Check whether a gateway rewrites or reroutes requests with media.',
    });
  }
  if (added.some(({ role, kind }) => role === 'user' && kind === 'text')) {
    const cure =
      'Something renders the history anew when the user speaks. Check whether the provider, its chat template or a gateway drops earlier reasoning then, and turn that off if you can.';
    traits.push({ what: 'follow a user message', cure });
  }
  return traits;
}
