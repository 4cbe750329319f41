import { list } from '../core/base/format';
import { CannotTry } from './cannot-try';
import { BUSY_PATIENCE_MS } from './drive/playback';
import type { TrialOptions } from './options';
import type { Program } from './program';

/** What a trial will really do. The user sees it before anything runs. */
export interface TrialPlan {
  /** The program, or the driver that takes its place. */
  command: string[];
  /** It runs before each run of the command. */
  build: string | null;
  /** The project's own formatters, type check and tests, which run on each edit. */
  checks: string[];
  /** The folder that is copied. */
  folder: string;
  /** The recorded replies make the program run these tools. */
  toolCalls: { name: string; count: number }[];
  /** The addresses on this machine that the captured run connected to. */
  localServices: string[];
  /** The variables that must hold a value which the capture withheld, each with what it stands for. */
  asks: { name: string; purpose: string }[];
  /** How many typed lines and HTTP requests the recording gives the program. */
  inputs: number;
  mostRuns: number;
  /** A run ends once it has sent no request for this long. */
  timeLimitSeconds: number;
}

/** @internal */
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
    asks: recording.asks.filter(({ name }) => (options.values?.[name] ?? process.env[name]) === undefined),
    inputs: recording.inputs.filter(({ kind }) => kind !== 'end').length,
    mostRuns,
    timeLimitSeconds: BUSY_PATIENCE_MS / 1000,
  };
}

/** @internal Throws unless the plan can run, and the user agrees to it. */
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
