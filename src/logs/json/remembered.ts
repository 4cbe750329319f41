/** A log has few distinct keys and names, but a hostile one can have any number. */
const MAX_NAMES = 20_000;

/** Converts each object once. */
export function remembered<From, To>(convert: (value: From) => To): (value: From) => To {
  const known = new WeakMap<object, To>();
  return (value) => {
    if (typeof value !== 'object' || value === null) return convert(value);
    let converted = known.get(value);
    if (converted === undefined) {
      converted = convert(value);
      known.set(value, converted);
    }
    return converted;
  };
}

/** Converts each key or name once. */
export function rememberedByName<To extends NonNullable<unknown> | null>(
  convert: (name: string) => To,
): (name: string) => To {
  const known = new Map<string, To>();
  return (name) => {
    let converted = known.get(name);
    if (converted === undefined) {
      if (known.size === MAX_NAMES) known.clear();
      converted = convert(name);
      known.set(name, converted);
    }
    return converted;
  };
}
