// Where a tool, or a section of the system prompt, is written.
import type { Part } from '../../core/parts/part';
import type { Workspace } from '../semantic/workspace';
import type { Span } from '../site';
import { toolDefinitionsOf } from './definitions';
import { passagesIn, squeeze } from './passages';

/** Enough characters to tell one text from another, and few enough to fit between two values that the code fills in. */
const PROBE_LENGTH = 32;
const SHORTEST_PROBE = 12;
const MOST_LINES_TRIED = 6;

/** Undefined unless exactly one place fits. `text` is the part as it was sent. */
export function locatePart(workspace: Workspace, { kind, name }: Part, text: string): Span | undefined {
  if (kind === 'tool' || kind === 'result')
    return only(toolDefinitionsOf(workspace, name).map(({ node }) => node.span));
  if (kind !== 'section') return undefined;
  const lines = text.split('\n').filter((line) => squeeze(line).length >= SHORTEST_PROBE);
  // The whole text comes first, since it starts at the heading.
  for (const sought of [text, ...lines.slice(0, MOST_LINES_TRIED)]) {
    const place = only(placesStarting(workspace, sought));
    if (place) return place;
  }
  return undefined;
}

function placesStarting(workspace: Workspace, text: string): Span[] {
  const probe = squeeze(text).slice(0, PROBE_LENGTH);
  const words = text.slice(0, PROBE_LENGTH).match(/\p{L}+/gu) ?? [];
  const [longestWord] = words.toSorted((a, b) => b.length - a.length);
  if (probe.length < SHORTEST_PROBE || longestWord === undefined) return [];

  const hint = new RegExp(longestWord, 'u');
  const places: Span[] = [];
  for (const file of workspace.files()) {
    if (file.isTest || !file.text.includes(longestWord)) continue;
    for (const piece of passagesIn(file, hint).flatMap(({ pieces }) => pieces)) {
      const index = piece.text.indexOf(probe);
      if (index >= 0) places.push(file.span(piece.offsetOf(index), piece.offsetOf(index + probe.length - 1) + 1));
    }
  }
  return places;
}

function only(places: Span[]): Span | undefined {
  return places.length === 1 ? places[0] : undefined;
}
