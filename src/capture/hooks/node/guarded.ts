import { createRequire } from 'node:module';

/** Loads one of Node's modules when it is first needed, so that a program which calls no model does not pay for it. */
export const load = createRequire(process.execPath);

/** Runs a piece of the hook. Whatever goes wrong in it must not reach the agent. */
export function guarded<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

type Method = (this: unknown, ...args: unknown[]) => unknown;

/** Replaces a method by one that gets the call's arguments, and the original bound to the call's `this`. */
export function wrap<Self>(
  target: object,
  name: string,
  around: (self: Self, args: unknown[], original: (...args: unknown[]) => unknown) => unknown,
): void {
  const original = Reflect.get(target, name) as Method | undefined;
  if (typeof original !== 'function') return;
  // A proxy keeps the function's name, length and properties.
  const value = new Proxy(original, {
    apply: (_original, self: Self, args: unknown[]) => around(self, args, (...given) => original.apply(self, given)),
  });
  const { enumerable = false, configurable = true } = Object.getOwnPropertyDescriptor(target, name) ?? {};
  Object.defineProperty(target, name, { value, enumerable, writable: true, configurable });
}

/** Shows `observer` each call of a method before it runs, and changes nothing. */
export function observe<Self>(target: object, name: string, observer: (self: Self, args: unknown[]) => void): void {
  wrap<Self>(target, name, (self, args, original) => {
    guarded(() => observer(self, args));
    return original(...args);
  });
}
