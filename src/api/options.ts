import type { PriceOverrides } from '../core/cache/prices';
import type { Skipped, Source } from '../core/model/exchange';

export interface LogOptions {
  /** Your own prices by model, or the name of a JSON file of them. */
  prices?: string | PriceOverrides;
  /** Overrules the guess of a log's format. docs/logs.md has the names. */
  format?: string;
  /** The chat template of a self-hosted model: a file, or the address of its llama-server, which is then asked. */
  template?: string;
  /** Gets the records that could not be read. */
  onSkipped?: (skipped: Skipped[]) => void;
}

export interface SourceOptions {
  /** The folder with the agent's code. */
  source?: string;
  /** @internal Leaves out the files that a link leads to from outside that folder. */
  isConfined?: boolean;
  /** @internal The texts that an editor holds and has not saved, by absolute path. */
  unsaved?: Record<string, string>;
}

/** Chooses one fault: by default the costliest that is open, or without a log the gravest that lint finds. */
export interface ProblemOptions extends LogOptions, SourceOptions {
  /** A finding's id, its cause, or its place in the report, counting from 1. */
  finding?: string;
  /** The line of a finding in the source. */
  at?: Source;
}
