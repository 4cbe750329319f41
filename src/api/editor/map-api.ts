// What the log's thread does for the cache map.
import { writeReport } from '../html-report';
import { partTextsOf } from '../../core/parts/text';
import { mapOf, type MapView } from '../../core/view/map';
import { mapAnswers, type MapAnswers } from '../../core/view/map-answers';
import { mapReportOf, type ReportOptions } from '../../core/view/map-report';
import type { FollowedLog } from './followed-log';
import { jsonBytes, type JsonBytes } from '../../core/base/json-bytes';

export interface MapApi {
  map(): JsonBytes<MapView>;
  askMap(name: keyof MapAnswers, args: unknown[]): JsonBytes<unknown>;
  /** Null where the log does not hold it. */
  partText(turn: number, part: string): string | null;
  /** Writes the chosen conversation, or else the whole log, as one page. */
  exportReport(file: string, options: ReportOptions): Promise<void>;
}

export function mapApi(current: () => FollowedLog): MapApi {
  return {
    map: () => jsonBytes(mapOf(current().session.turns(), current().scope())),
    askMap(name, args) {
      const log = current();
      const answers = mapAnswers(log.session, log.scope());
      return jsonBytes((answers[name] as (...args: unknown[]) => unknown)(...args));
    },
    partText(n, part) {
      const turn = current().session.turns()[n - 1];
      return (turn && partTextsOf(turn)(part)?.text) ?? null;
    },
    exportReport(file, options) {
      const log = current();
      return writeReport(file, mapReportOf(log.session, log.scope(), options));
    },
  };
}
