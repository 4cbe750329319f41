import { EventEmitter } from 'node:events';
import { observe } from './guarded';

const untapped = new Map<string, { method: string; tap: (prototype: object) => void }>();

/**
 * Loading Node's network modules would cost every program more than its whole budget, and nothing tells of an `import`
 * of them. But their classes are event emitters, so the first instance leads to the prototype with this name and method.
 */
export function onFirstEmitter(className: string, method: string, tap: (prototype: object) => void): void {
  if (untapped.size === 0) observe(EventEmitter, 'init', tapClassesOf);
  untapped.set(className, { method, tap });
}

function tapClassesOf(emitter: object): void {
  // A subclass, such as an instrumentation's, has another name.
  for (let type = prototypeOf(emitter); type && untapped.size > 0; type = prototypeOf(type)) {
    const { name } = type.constructor;
    const wanted = untapped.get(name);
    if (!wanted || !Object.hasOwn(type, wanted.method)) continue;
    untapped.delete(name);
    wanted.tap(type);
  }
}

function prototypeOf(object: object): object | null {
  return Object.getPrototypeOf(object) as object | null;
}
