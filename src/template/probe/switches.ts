// Many templates have a variable that turns a rewrite off, such as `clear_thinking`. Each name is simply tried.
import type { JsonObject } from '../../core/base/json';
import type { RewriteKind } from '../../core/model/rendering';
import type { Renderer } from '../renderer';
import { addsNoRewrite, firstPrompt, probe, showsTheSame, type Probe } from './probe';

const NAMES_A_SWITCH = /think|reason|histor|preserv|keep|retain|clear|drop|strip|truncat/i;
const NAMES_A_DATE = /date|time|today/i;
const OF_A_CLOCK: RewriteKind[] = ['prints-date', 'prints-time'];
const FIXED_DATE = '1 Jan 2026';

export function switchFor(renderer: Renderer, kind: RewriteKind, original: Probe): JsonObject | null {
  // Such a name may also turn reasoning itself off, which the first prompt then shows.
  const keepsFirstPrompt = (variables: JsonObject): boolean =>
    OF_A_CLOCK.includes(kind) || firstPrompt(renderer, variables) === firstPrompt(renderer);
  const cures = (variables: JsonObject): boolean => {
    const changed = probe(renderer, variables);
    return !changed.rewrites.has(kind) && showsTheSame(original, changed) && addsNoRewrite(original, changed);
  };
  return candidatesFor(kind, [...renderer.program.names]).find((one) => keepsFirstPrompt(one) && cures(one)) ?? null;
}

function candidatesFor(kind: RewriteKind, names: string[]): JsonObject[] {
  if (OF_A_CLOCK.includes(kind)) {
    return names.filter((name) => NAMES_A_DATE.test(name)).map((name) => ({ [name]: FIXED_DATE }));
  }
  const switches = names.filter((name) => NAMES_A_SWITCH.test(name) && name !== 'enable_thinking');
  return switches.flatMap((name) => [{ [name]: true }, { [name]: false }]);
}
