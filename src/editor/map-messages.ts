// The typed messages between the extension host and the cache map.
import type { RankedPart } from '../core/parts/part';
import type { MapView } from '../core/view/map';
import type { Compared, MapAnswers } from '../core/view/map-answers';
import type { JsonBytes } from '../core/base/json-bytes';
import type { FindingExtras } from './messages';

/** What to bring into view as the map opens. */
export interface Revealed {
  /** The id of a part to select in the ranking. */
  part?: string;
  showsShapes?: boolean;
}

export type ToMap =
  | { type: 'view'; view: JsonBytes<MapView>; isLoading: boolean; areShapesDismissed: boolean }
  /** Another log is being opened. */
  | { type: 'reset' }
  | { type: 'selection'; turn: number | null }
  | { type: 'extras'; extras: Record<string, FindingExtras> }
  | { type: 'reveal'; revealed: Revealed }
  /** Without `answer`, the question could not be answered. */
  | { type: 'answer'; id: number; answer?: JsonBytes<unknown> };

/** What the map can ask for, besides what any webview can. */
export type FromMap =
  | { type: 'ask'; id: number; name: keyof MapAnswers; args: unknown[] }
  | { type: 'locatePart'; id: number; part: RankedPart }
  | { type: 'showPartCode'; part: RankedPart }
  | { type: 'showDiff'; compared: Compared }
  | { type: 'showWhatIf' | 'exportReport' | 'dismissShapes' };
