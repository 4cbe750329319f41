import { once } from '../../core/base/memoise';
import { isSelf, memberOf, nameOf } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { definitionsIn, type Definition } from './scopes';

export interface Members {
  /** Methods, declared fields, and every write to `this.x` or `self.x`. */
  definitions: Map<string, Definition[]>;
  /** Every `this.x` or `self.x`. */
  references: Map<string, Node[]>;
}

/** A class's own members by name, without inherited ones. */
export const membersOf = once((owner: Node): Members => {
  const members: Members = { definitions: new Map(), references: new Map() };
  const add = <T>(map: Map<string, T[]>, name: string, item: T): void => {
    const items = map.get(name) ?? [];
    items.push(item);
    map.set(name, items);
  };
  owner.child('body')?.walk((node) => {
    if (node.kind === 'class') return false;
    if (node.kind === 'member' && node.children[0] && isSelf(node.children[0])) {
      add(members.references, nameOf(node), node);
    }
    if (node.kind !== 'function' && node.kind !== 'assignment') return true;
    const declared = node.closest(({ kind }) => kind === 'function' || kind === 'class' || kind === 'object') === owner;
    for (const definition of definitionsIn(node)) {
      const member = memberOf(definition.target);
      let isField = declared;
      if (definition.kind === 'parameter')
        isField = /^(public|private|protected|readonly)\s/.test(definition.node.text);
      else if (member) isField = isSelf(member.object);
      if (isField) add(members.definitions, nameOf(definition.target), definition);
    }
    return true;
  });
  return members;
});

/** The expressions that name a class's base classes. */
export function basesOf(owner: Node): Node[] {
  const heritage = owner.children.find((child) => child.type === 'class_heritage')?.children[0];
  const bases = (owner.child('superclasses') ?? heritage)?.children ?? [];
  return bases.map((base) => (base.kind === 'index' && base.children[0]) || base);
}
