// What every component of the map can reach. The editor and the report each supply a host.
import { createContext } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import type { Part, RankedPart } from '../../src/core/parts/part';
import type { MapTurn, MapView } from '../../src/core/view/map';
import type { Compared, MapAnswers } from '../../src/core/view/map-answers';
import type { TurnLayout } from '../../src/core/view/map-layout';
import type { FindingExtras } from '../../src/editor/messages';

export type Question = keyof MapAnswers;
export type Answer<Name extends Question> = ReturnType<MapAnswers[Name]>;

export interface MapHost {
  ask<Name extends Question>(name: Name, ...args: Parameters<MapAnswers[Name]>): Promise<Answer<Name>>;
  choose(conversation: number | null): void;
  /** Absent in a report, which offers none of this. */
  editor?: EditorActions;
  /** False for a report that leaves out all prompt text. */
  hasText: boolean;
}

export interface EditorActions {
  openDiff(compared: Compared): void;
  chooseFix(finding: string): void;
  showCode(finding: string): void;
  /** Such as `prompt.ts:24`. Null where the part's text is not in the workspace. */
  locatePart(part: RankedPart): Promise<string | null>;
  showPartCode(part: RankedPart): void;
  whatIf(): void;
  capture(): void;
  exportReport(): void;
  dismissShapes(): void;
}

/** A tool, a section or a message, at its place in a prompt. */
export interface Piece {
  part: Part;
  start: number;
  end: number;
}

export interface PlacedLayout extends Omit<TurnLayout, 'head' | 'messages'> {
  pieces: Piece[];
}

/** The layouts that were loaded last, by turn, each with the row that it was loaded for. */
export type KeptLayouts = Map<number, { turn: MapTurn; layout?: PlacedLayout }>;

export interface Shared {
  host: MapHost;
  view: MapView;
  /** By finding. */
  extras: Record<string, FindingExtras>;
  layouts: KeptLayouts;
}

export const SharedContext = createContext({} as Shared);

export function useShared(): Shared {
  return useContext(SharedContext);
}

/**
 * Asks whenever the arguments or the log change, and not while they are null. The last answer stands until the next
 * one comes. One question is under way at a time, so a held key builds no queue.
 */
export function useAnswer<Name extends Question>(
  name: Name,
  args: Parameters<MapAnswers[Name]> | null,
): Answer<Name> | undefined {
  const { host, view } = useShared();
  const [answer, setAnswer] = useState<Answer<Name>>();
  const queue = useRef(Promise.resolve());
  useEffect(() => {
    let isWanted = true;
    const ask = async (): Promise<void> => {
      if (isWanted && args) setAnswer(await host.ask(name, ...args));
    };
    queue.current = queue.current.then(ask).catch(() => setAnswer(undefined));
    return () => {
      isWanted = false;
    };
  }, [view, JSON.stringify(args)]);
  return answer;
}
