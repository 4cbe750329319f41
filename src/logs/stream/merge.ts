import { asNumber, asString, type Json, type JsonObject } from '../../core/base/json';

/** Later values win, but a null never erases one: streams repeat their fields as null. */
export function overlay(base: JsonObject, update: JsonObject): JsonObject {
  const news = Object.entries(update).filter(([key, value]) => value !== null || !(key in base));
  return { ...base, ...Object.fromEntries(news) };
}

export function joinText(earlier: Json | undefined, later: Json | undefined): string {
  return (asString(earlier) ?? '') + (asString(later) ?? '');
}

/** Folds the pieces that share an `index` into one each, in order of first appearance. */
export function foldByIndex(pieces: JsonObject[], fold: (pieces: JsonObject[]) => JsonObject): JsonObject[] {
  const groups = new Map<number, JsonObject[]>();
  for (const piece of pieces) {
    const index = asNumber(piece.index) ?? 0;
    const group = groups.get(index) ?? [];
    group.push(piece);
    groups.set(index, group);
  }
  return [...groups.values()].map(fold);
}
