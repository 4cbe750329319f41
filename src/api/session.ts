import { readFile } from 'node:fs/promises';
import { parseOverrides, type PriceOverrides } from '../core/cache/prices';
import type { Skipped } from '../core/exchange';
import type { Session } from '../core/session';
import { readSession } from '../logs/session';

export interface LogOptions {
  /** Your own prices by model, or the name of a JSON file of them. */
  prices?: string | PriceOverrides;
  /** Gets the records that could not be read. */
  onSkipped?: (skipped: Skipped[]) => void;
}

/** Reads logs whole. */
export async function openSession(logs: string[], { prices = {}, onSkipped }: LogOptions = {}): Promise<Session> {
  if (!Array.isArray(logs)) throw new TypeError('Give the logs as a list of paths.');
  const session = await readSession(
    logs,
    typeof prices === 'string' ? await readPrices(prices) : parseOverrides(prices),
  );
  onSkipped?.(session.skipped);
  return session;
}

async function readPrices(file: string): Promise<PriceOverrides> {
  try {
    return parseOverrides(JSON.parse(new TextDecoder().decode(await readFile(file))));
  } catch (error) {
    throw new Error(`Cannot use the prices in ${file}: ${(error as Error).message}`, { cause: error });
  }
}
