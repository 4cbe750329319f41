import type { VariableReference } from './recording';
import { snakeCase } from './replies';

const PREFIX = 'CACHEBLAME_INPUT_';

/** Names the values that a capture does not keep. Equal values get the same name, and the same stand-in. */
export class Withheld {
  private readonly variables = new Map<string, { variable: string; ordinal: number }>();
  private readonly uses = new Map<string, number>();

  /** `label` and `purpose` must hold nothing of the value. */
  ask(value: string, label: string, purpose: string): VariableReference {
    return { variable: this.name(value, label).variable, purpose };
  }

  /** A stand-in is made of a count, so it tells nothing of the value but its kind. */
  standIn(value: string, label: string, purpose: string, time: number): VariableReference {
    const { variable, ordinal } = this.name(value, label);
    return { variable, purpose, standIn: lookalike(value, ordinal, time) };
  }

  private name(value: string, label: string): { variable: string; ordinal: number } {
    const known = this.variables.get(value);
    if (known) return known;
    const stem = snakeCase(label).replace(/\W+/g, '_');
    const count = (this.uses.get(stem) ?? 0) + 1;
    this.uses.set(stem, count);
    const variable = `${PREFIX}${stem}${count > 1 ? `_${count}` : ''}`.toUpperCase();
    const named = { variable, ordinal: this.variables.size + 1 };
    this.variables.set(value, named);
    return named;
  }
}

/** Of the same kind, so that a server which checks its input takes it. */
function lookalike(value: string, ordinal: number, time: number): string {
  if (/^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value)) {
    return `00000000-0000-4000-8000-${String(ordinal).padStart(12, '0')}`;
  }
  if (/^\d{4}-\d\d-\d\d(?:T|$)/.test(value)) {
    const stamp = new Date(time).toISOString();
    return value.includes('T') ? stamp : stamp.slice(0, 'YYYY-MM-DD'.length);
  }
  if (/^-?\d+(?:\.\d+)?(?:e[+-]\d+)?$/.test(value)) return String(1000 + ordinal);
  if (/^(?:[\da-f]{24}|[\da-f]{32})$/i.test(value)) return String(ordinal).padStart(value.length, 'a');
  if (/^[^\s@]+@[^\s@]+$/.test(value)) return `user${ordinal}@example.com`;
  if (/^https?:\/\//.test(value)) return `https://example.com/${ordinal}`;
  return `standin${ordinal}`;
}
