// A switch away from a model or route that has just failed is no choice, and staying is no cure.
import { excerpt } from '../base/format';
import { groupBy } from '../base/group';
import { asArray, at } from '../base/json';
import { scopeOf } from '../cache/scope';
import { FALLBACK, type Fault } from '../model/fault';
import type { Revise, Turn } from '../turns/turn';

const CURE = 'A fallback must write the history once. Go back only between tasks, when there is little to send again.';

export function reviewFallbacks(turns: Turn[], revise: Revise): void {
  if (!turns.some(({ faults }) => faults.some(isSwitch))) return;
  const unansweredAfter = groupBy(turns.filter(isUnanswered), ({ parent }) => parent);
  /** For each turn on a fallback, the request whose failure led there. */
  const failures = new Map<Turn, Turn>();
  for (const turn of turns) {
    const { parent } = turn;
    if (!parent) continue;
    const left = failures.get(parent);
    if (!turn.faults.some(isSwitch)) {
      if (left) failures.set(turn, left);
      continue;
    }
    const tried = [parent, ...(unansweredAfter.get(parent) ?? [])];
    const failure = tried.findLast((one) => one.n < turn.n && isUnanswered(one) && wayOf(one) === wayOf(parent));
    if (failure) {
      failures.set(turn, failure);
      revise(turn, { faults: asFallback(turn, `Turn ${failure.n} got no answer from ${modelOf(failure)}.`) });
    } else if (left && wayOf(left) === wayOf(turn)) {
      revise(turn, { faults: asFallback(turn, `This ends the fallback that followed turn ${left.n}.`) });
    }
  }
}

function isSwitch({ cause }: Fault): boolean {
  return cause === 'model-changed' || cause === 'route-changed';
}

function isUnanswered({ call: { failed, exchange } }: Turn): boolean {
  const { response } = exchange;
  const reason = response?.stop_reason ?? response?.stopReason ?? at(asArray(response?.choices)[0], 'finish_reason');
  return failed || reason === 'refusal' || reason === 'content_filter';
}

function wayOf({ call }: Turn): string {
  return `${scopeOf(call)} ${call.route.host} ${call.route.account}`;
}

function modelOf({ prompt }: Turn): string {
  return excerpt(prompt.model ?? 'the first model');
}

function asFallback({ faults }: Turn, why: string): Fault[] {
  return faults.map((fault) => {
    if (!isSwitch(fault)) return fault;
    const message = `${why} ${fault.message}`;
    return { ...fault, key: FALLBACK, title: 'Fallback after a failure', message, cure: CURE, isAdvisory: true };
  });
}
