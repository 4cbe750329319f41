// Says what a trial will run, and waits for the user to agree.
import { list } from '../core/base/format';
import { variableIn } from '../system/environment';
import { CannotTry } from './cannot-try';
import { BUSY_PATIENCE_MS } from './drive/playback';
import type { TrialOptions } from './options';
import type { TrialPlan } from './plan';
import type { Program } from './program';

export function planOf(program: Program, checks: string[], mostRuns: number, options: TrialOptions): TrialPlan {
  const { command, folder, recording, replies } = program;
  const counts = new Map<string, number>();
  for (const name of replies.list.flatMap(({ toolCalls }) => toolCalls)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return {
    command,
    build: options.build ?? null,
    checks,
    folder,
    toolCalls: [...counts].map(([name, count]) => ({ name, count })),
    localServices: recording.services,
    asks: recording.asks.filter(({ name }) => (options.values?.[name] ?? variableIn(process.env, name)) === undefined),
    inputs: recording.inputs.filter(({ kind }) => kind !== 'end').length,
    mostRuns,
    timeLimitSeconds: BUSY_PATIENCE_MS / 1000,
  };
}

/** Throws unless the plan can run, and the user agrees to it. */
export async function requireConsent(plan: TrialPlan, { consent }: TrialOptions): Promise<void> {
  if (plan.asks.length) {
    const values = plan.asks.map(({ name, purpose }) => `${name} to ${purpose}`);
    throw new CannotTry(
      `The capture withheld what the program needs. Set ${list(values, values.length)}.`,
      'needs-values',
    );
  }
  const agrees = typeof consent === 'function' ? await consent(plan) : consent;
  if (agrees !== true) throw new CannotTry('Nothing was run, since a trial needs your consent.', 'no-consent');
}
