import { hash } from 'node:crypto';
import type { Json } from './json';

export function digest(text: string): string {
  return hash('sha256', text).slice(0, 32);
}

/** Equal for equal values with their keys in one order. Unlike JSON, its input escapes nothing, and is quick to make. */
export function hashOf(label: string, value: Json): string {
  return hash('sha256', `${label} ${spelled(value)}`, 'base64');
}

function spelled(value: Json | undefined): string {
  // UTF-8 has no bytes for half a character.
  if (typeof value === 'string') return value.isWellFormed() ? `'${value.length} ${value}` : JSON.stringify(value);
  if (typeof value !== 'object' || value === null) return `${value ?? null},`;
  let text = '';
  if (Array.isArray(value)) {
    for (const item of value) text += spelled(item);
    return `[${text}]`;
  }
  for (const key in value) if (value[key] !== undefined) text += spelled(key) + spelled(value[key]);
  return `{${text}}`;
}
