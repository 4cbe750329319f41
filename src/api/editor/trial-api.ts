// Runs trials for the editor, one at a time. Callbacks cannot cross to a thread, so they become events.
import { isDeepStrictEqual } from 'node:util';
import type { Choice } from '../choice';
import { choices, trialPlan, tryChoices, type ChoiceOptions } from '../choices';
import { verify, verifyPlan } from '../verify';
import type { Outcome } from '../../core/model/outcome';
import { realPath, spelledUnder } from '../../system/paths';
import { CannotTry } from '../../trial/cannot-try';
import type { ProgramStart, TrialOptions as RunOptions, RunProgress } from '../../trial/options';
import type { TrialPlan } from '../../trial/plan';
import { viewed, type ViewedChoice } from './choice-view';
import type { TrialRefusal } from './protocol';

export type WorkerTrialOptions = Omit<ChoiceOptions, 'consent' | 'signal' | 'interactive' | `on${string}`> & {
  source: string;
  isInteractive?: boolean;
  loss?: 'text';
};

export type ValueOrRefusal<T> = { value: T } | { refusal: TrialRefusal };

export type TrialEvent =
  | { type: 'choices'; choices: ViewedChoice[] }
  | { type: 'run'; run: RunProgress }
  | { type: 'output'; text: string }
  | { type: 'openTerminal'; start: ProgramStart }
  | { type: 'closeTerminal' };

export interface TrialApi {
  choices(logs: string[], options: WorkerTrialOptions): Promise<ViewedChoice[]>;
  trialPlan(
    kind: 'choices' | 'verify',
    logs: string[],
    options: WorkerTrialOptions,
  ): Promise<ValueOrRefusal<TrialPlan>>;
  /** These two run nothing unless their plan is the one that the user has agreed to. */
  tryChoices(logs: string[], options: WorkerTrialOptions, agreed: TrialPlan): Promise<ValueOrRefusal<ViewedChoice[]>>;
  verify(logs: string[], options: WorkerTrialOptions, agreed: TrialPlan): Promise<ValueOrRefusal<Outcome>>;
  stopTrial(): void;
  terminalClosed(exitCode: number | undefined): void;
}

export function trialApi(emit: (event: TrialEvent) => void): TrialApi {
  let stop = new AbortController();
  let onTerminalClosed: ((exitCode: number | undefined) => void) | undefined;

  function runInTerminal(start: ProgramStart, signal: AbortSignal): Promise<number | undefined> {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => emit({ type: 'closeTerminal' }));
    emit({ type: 'openTerminal', start });
    return new Promise((resolve) => {
      onTerminalClosed = resolve;
    });
  }

  function withTerminal(options: WorkerTrialOptions): WorkerTrialOptions & RunOptions {
    return { ...options, interactive: options.isInteractive ? runInTerminal : undefined };
  }

  function run<T>(agreed: TrialPlan, work: (options: RunOptions) => Promise<T>): Promise<ValueOrRefusal<T>> {
    stop = new AbortController();
    const running = work({
      // The values that the agreed plan asks for have been given since. A live capture writes its inputs a moment late.
      consent: (plan) => isDeepStrictEqual(plan, { ...agreed, asks: [], inputs: plan.inputs }),
      signal: stop.signal,
      onRun: (progress) => emit({ type: 'run', run: progress }),
      onOutput: (text) => emit({ type: 'output', text }),
    });
    return attempted(running, stop.signal);
  }

  return {
    async choices(logs, options) {
      return (await choices(logs, options)).choices.map((choice) => viewed(choice, options.source));
    },
    trialPlan(kind, logs, options) {
      return attempted(
        kind === 'verify' ? verifyPlan(logs, withTerminal(options)) : trialPlan(logs, resolved(options)),
      );
    },
    tryChoices(logs, options, agreed) {
      const view = (list: Choice[]): ViewedChoice[] => list.map((choice) => viewedUnder(options.source, choice));
      const onProgress = (list: Choice[]): void => emit({ type: 'choices', choices: view(list) });
      return run(agreed, async (more) => view(await tryChoices(logs, { ...resolved(options), ...more, onProgress })));
    },
    verify(logs, options, agreed) {
      return run(agreed, async (more) => (await verify(logs, { ...withTerminal(options), ...more })).outcome);
    },
    stopTrial: () => stop.abort(),
    terminalClosed: (exitCode) => onTerminalClosed?.(exitCode),
  };
}

/** An error loses its class on the way to the host, so the reason goes as data. */
async function attempted<T>(work: Promise<T>, signal?: AbortSignal): Promise<ValueOrRefusal<T>> {
  try {
    return { value: await work };
  } catch (error) {
    const { message } = error as Error;
    if (signal?.aborted) return { refusal: { reason: 'stopped', message } };
    return { refusal: { reason: error instanceof CannotTry ? error.reason : 'other', message } };
  }
}

/** A trial names files with all links resolved. The editor knows them under the folder that the user opened. */
function resolved(options: WorkerTrialOptions): WorkerTrialOptions {
  const { source, call } = options;
  return { ...options, call: call && { ...call, file: spelledUnder(realPath(source), call.file) } };
}

function viewedUnder(source: string, choice: Choice): ViewedChoice {
  const files = choice.files.map((change) => ({ ...change, file: spelledUnder(source, change.file) }));
  return viewed({ ...choice, files }, source);
}
