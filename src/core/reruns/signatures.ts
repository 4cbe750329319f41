// What a tool's schema offers the model besides its descriptions.
import { isObject, type Json } from '../base/json';
import type { Content } from '../model/block';

export interface Offer {
  /** A parameter's path, such as `address.city`. */
  parameter: string;
  /** One of the values that it may take. */
  choice?: string;
}

export function offersOf({ value }: Content): Offer[] {
  return offersIn(value, '');
}

function offersIn(schema: Json | undefined, parameter: string): Offer[] {
  if (Array.isArray(schema)) return schema.flatMap((item) => offersIn(item, parameter));
  if (!isObject(schema)) return [];
  return Object.entries(schema).flatMap(([key, inner]): Offer[] => {
    if (key === 'enum' && Array.isArray(inner)) {
      return inner.flatMap((choice) => (typeof choice === 'string' ? { parameter, choice } : []));
    }
    if (key !== 'properties' || !isObject(inner)) return offersIn(inner, parameter);
    return Object.entries(inner).flatMap(([name, property]) => {
      const path = parameter ? `${parameter}.${name}` : name;
      return [{ parameter: path }, ...offersIn(property, path)];
    });
  });
}
