import { once } from '../core/base/memoise';
import type { Source } from '../core/model/exchange';
import type { PartText, RankedPart, Ranking } from '../core/parts/part';
import { callCounts, rankParts } from '../core/parts/ranking';
import { partTextsOf } from '../core/parts/text';
import { totalsOf, type Totals } from '../core/turns/totals';
import type { Turn } from '../core/turns/turn';
import type { LogOptions, SourceOptions } from './options';
import { openSession } from './session';
import { openSource } from './source';

export interface PartsOptions extends LogOptions, SourceOptions {
  /** Counts only this turn. */
  turn?: number;
  /** The id or the name of a part whose text to give. */
  show?: string;
}

export interface LocatedPart extends RankedPart {
  /** The line where a tool or a section is written, if exactly one line of the source fits. */
  location: Source | null;
}

export interface PartsReport extends Omit<Ranking, 'parts'>, Pick<Totals, 'basis' | 'pricing'> {
  version: 1;
  parts: LocatedPart[];
  shown: PartText | null;
}

/** What fills the prompts of some logs: tools, sections of the system prompt and kinds of message, costliest first. */
export async function parts(logs: string[], options: PartsOptions = {}): Promise<PartsReport> {
  const turns = (await openSession(logs, options)).turns();
  const counted = options.turn === undefined ? turns : [turnNumbered(options.turn, turns)];
  const ranking = rankParts(counted, callCounts(turns));
  const project = await openSource(options);
  const textsOf = once(partTextsOf);
  const textOf = ({ id, lastTurn }: RankedPart): PartText | null => textsOf(turnNumbered(lastTurn, turns))(id);
  const located = ranking.parts.map((part) => ({
    ...part,
    location: project?.locatePart(part, textOf(part)?.text ?? '') ?? null,
  }));
  const { basis, pricing } = totalsOf(counted);
  const shown = options.show === undefined ? null : shownText(options.show, ranking.parts, textOf);
  return { version: 1, ...ranking, basis, pricing, parts: located, shown };
}

function turnNumbered(n: number, turns: Turn[]): Turn {
  const turn = turns[n - 1];
  if (!turn) throw new Error(`There is no turn ${n}. The log has ${turns.length}.`);
  return turn;
}

function shownText(wanted: string, ranked: RankedPart[], textOf: (part: RankedPart) => PartText | null): PartText {
  // A tool and its results have one name, and the name means the tool.
  const named = ranked.filter(({ id, name }) => id === wanted || name.toLowerCase() === wanted.toLowerCase());
  const part = named.find(({ kind }) => kind !== 'result') ?? named[0];
  if (!part) throw new Error(`No part is named “${wanted}”. Run parts without --show to list them.`);
  const text = textOf(part);
  if (!text) throw new Error(`The log does not hold the text of “${part.name}”.`);
  return text;
}
