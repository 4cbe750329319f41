// The tools, parameters and choices that one run offered the model and another does not.
import { toolName } from '../apis/message';
import { excerpt } from '../base/format';
import { isObject, type Json } from '../base/json';
import type { Block } from '../model/block';
import type { Prompt } from '../model/prompt';
import type { Turn } from '../turns/turn';
import { distinctBlocks, sentencesSent, type Rerun } from './rerun';
import { split, subtract, wordsOf } from './sentences';

interface Offer {
  /** A parameter's path, such as `address.city`. */
  parameter: string;
  /** One of the values that it may take. */
  choice?: string;
}

/** Each as `Tool NAME`, `Tool NAME: PARAMETER` or `Tool NAME: PARAMETER = CHOICE`. */
export function missingTools({ before, after }: Rerun): string[] {
  if (after.some(({ prompt }) => prompt.missing.includes('tools'))) return [];
  const offered = versionsByName(after);
  const missing: string[] = [];
  for (const [name, versions] of versionsByName(before)) {
    const label = `Tool ${excerpt(name)}`;
    const later = offered.get(name);
    if (!later) missing.push(label);
    for (const { parameter, choice } of later ? lostOffers(versions, later) : []) {
      if (choice === undefined) missing.push(`${label}: ${excerpt(parameter)}`);
      else if (!isNowInText(choice, before, after))
        missing.push(`${label}: ${excerpt(parameter)} = ${excerpt(choice)}`);
    }
  }
  return missing;
}

/** A deferred tool counts, since the model can load it. */
export function toolsOf({ tools, deferred }: Prompt): Block[] {
  return [...tools, ...deferred].filter(({ content }) => content.kind === 'tool');
}

function versionsByName(turns: Turn[]): Map<string, Block[]> {
  const tools = new Map<string, Block[]>();
  for (const block of distinctBlocks(turns, toolsOf)) {
    tools.set(toolName(block), [...(tools.get(toolName(block)) ?? []), block]);
  }
  return tools;
}

/** What every earlier version of a tool offered, and no later one does. */
function lostOffers(earlier: Block[], later: Block[]): Offer[] {
  const keyOf = ({ parameter, choice = '' }: Offer): string => `${parameter} ${split(choice)[0]?.timeless ?? ''}`;
  const keysOf = ({ content }: Block): Set<string> => new Set(offersIn(content.value, '').map(keyOf));
  const old = earlier.map(keysOf);
  const fresh = later.map(keysOf);
  return offersIn(earlier[0]?.content.value, '').filter((offer) => {
    const key = keyOf(offer);
    return old.every((keys) => keys.has(key)) && !fresh.some((keys) => keys.has(key));
  });
}

function isNowInText(choice: string, before: Turn[], after: Turn[]): boolean {
  const added = subtract(sentencesSent(after), sentencesSent(before));
  return added.some(({ words }) => ` ${words} `.includes(` ${wordsOf(choice)} `));
}

function offersIn(schema: Json | undefined, parameter: string): Offer[] {
  if (Array.isArray(schema)) return schema.flatMap((item) => offersIn(item, parameter));
  if (!isObject(schema)) return [];
  const offers: Offer[] = [];
  for (const [key, inner] of Object.entries(schema)) {
    if (key === 'enum' && Array.isArray(inner)) {
      offers.push(...inner.filter((choice) => typeof choice === 'string').map((choice) => ({ parameter, choice })));
    } else if (key === 'properties' && isObject(inner)) {
      for (const [name, property] of Object.entries(inner)) {
        const path = parameter ? `${parameter}.${name}` : name;
        offers.push({ parameter: path }, ...offersIn(property, path));
      }
    } else {
      offers.push(...offersIn(inner, parameter));
    }
  }
  return offers;
}
