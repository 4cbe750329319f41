import type { Environment } from '../system/environment';
import type { TrialPlan } from './plan';

export interface TrialOptions {
  /** Nothing runs unless this is true, or a function that agrees to the plan. */
  consent?: boolean | ((plan: TrialPlan) => boolean | Promise<boolean>);
  /** A shell command that runs in place of the captured one, and gets the recorded input. */
  command?: string;
  /** A shell command that runs in place of the captured one, and plays the conversation itself. */
  driver?: string;
  /** A shell command that builds the program. */
  build?: string;
  /** A shell command that an edit must not break. For `fix` it replaces the project's type check and tests. */
  check?: string;
  /** The values that the capture withheld, by the names in the plan. The environment may hold them too. */
  values?: Record<string, string>;
  /** Ends the run, and removes its scratch copy. */
  signal?: AbortSignal;
  onRun?: (progress: RunProgress) => void;
  /** Gets each of the project's checks as it starts. */
  onCheck?: (command: string) => void;
  /** @internal Gets what the program writes. */
  onOutput?: (text: string) => void;
  /** @internal Starts the program where the user can ask it the recorded questions, and gives its exit code. */
  interactive?: (start: ProgramStart, stop: AbortSignal) => Promise<number | undefined>;
}

export interface ProgramStart {
  command: string[];
  cwd: string;
  env: Environment;
}

/** `control` runs the unedited code. `dye` tags each place that may make the user's message, to see which one is sent. */
export type RunKind = 'control' | 'dye' | 'edit';

/** Given when a run starts, and with each reply. */
export interface RunProgress {
  /** Counts from 1. */
  run: number;
  kind: RunKind;
  /** How many of the recorded requests, which are `calls` in all, have been answered so far. */
  answered: number;
  calls: number;
  /** The recorded questions, in an interactive run, where the user types them. */
  questions?: { text: string; isSent: boolean }[];
}
