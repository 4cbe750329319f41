import { asArray, isObject, type Json, type JsonObject } from '../../../core/base/json';
import type { Rules } from '../../../core/providers/provider';

/** Why a provider would answer a request with status 400. */
export interface ProviderRefusal {
  /** The same for every request that breaks the rule in this way, wherever in the request it does. */
  rule: string;
  message: string;
}

/** A request, and what is known of where it was going. */
export interface CheckedRequest {
  request: JsonObject;
  model: string;
  rules: Rules;
  /** It is for the maker of its model, whose fields are known. A gateway or another server may take more. */
  isForMaker: boolean;
  /** It names a beta feature, in a header or in its body. */
  hasBeta: boolean;
  /** A recording shows what its provider takes, so a rule that only some hosts have can be applied without harm. */
  hasRecording: boolean;
}

/** A rule that needs no other name than its message. */
export function refusal(rule: string, place?: string): ProviderRefusal {
  return { rule, message: place ? `${place}: ${rule}` : rule };
}

export function unknownFields(object: JsonObject, known: string[]): string[] {
  return Object.keys(object).filter((field) => !known.includes(field));
}

export function objectsIn(list: Json | undefined): JsonObject[] {
  return asArray(list).filter(isObject);
}

/** The blocks of a field that holds a string or a list. */
export function blocksIn(content: Json | undefined): JsonObject[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : objectsIn(content);
}

export function names(list: string): string[] {
  return list.trim().split(/\s+/);
}
