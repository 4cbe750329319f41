import { readFile } from 'node:fs/promises';
import { parseOverrides, type PriceOverrides } from '../core/cache/prices';
import type { Session } from '../core/session';
import type { ReadOptions } from '../logs/reader';
import { refuseHoles } from '../logs/refusals';
import { readSession } from '../logs/session';
import type { LogOptions } from './options';

/** Reads logs whole, or the run that was started at `launch`. */
export async function openSession(
  logs: string[],
  { prices = {}, format, template, onSkipped, skipsRecords }: LogOptions & Pick<ReadOptions, 'skipsRecords'> = {},
  launch?: number,
): Promise<Session> {
  if (!Array.isArray(logs) || !logs.length) throw new TypeError('Give the logs as a list of one or more paths.');
  const session = await readSession(
    logs,
    typeof prices === 'string' ? await readPrices(prices) : parseOverrides(prices),
    launch,
    { format, skipsRecords },
  );
  if (session.skipped.length > 0 && session.turns().length === 0) refuseHoles(session.skipped);
  onSkipped?.(session.skipped);
  if (template === undefined) return session;
  const { withTemplate } = await import('./template');
  return withTemplate(session, template, () => session);
}

async function readPrices(file: string): Promise<PriceOverrides> {
  try {
    return parseOverrides(JSON.parse(new TextDecoder().decode(await readFile(file))));
  } catch (error) {
    throw new Error(`Cannot use the prices in ${file}: ${(error as Error).message}`, { cause: error });
  }
}
