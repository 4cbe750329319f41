// The tools, parameters and choices that one run offered the model and another does not.
import { toolName } from '../apis/message';
import { excerpt } from '../base/format';
import { isObject, type Json } from '../base/json';
import type { Block } from '../model/block';
import type { Prompt } from '../model/prompt';
import type { Turn } from '../turns/turn';
import { distinctBlocks, sentencesSent, type Rerun } from './rerun';
import { split, subtract } from './sentences';

interface Offer {
  /** A parameter's path, such as `address.city`. */
  parameter: string;
  /** One of the values that it may take. */
  choice?: string;
}

/** Each as `Tool NAME`, `Tool NAME: PARAMETER` or `Tool NAME: PARAMETER = CHOICE`. */
export function missingTools({ before, after, pairs }: Rerun): string[] {
  if (after.some(({ prompt }) => prompt.missing.includes('tools'))) return [];
  const offered = new Set(distinctBlocks(after, toolsOf).map(toolName));
  const gone = distinctBlocks(before, toolsOf)
    .map(toolName)
    .filter((name) => !offered.has(name));
  const missing = new Set(gone.map((name) => `Tool ${excerpt(name)}`));
  for (const [turn, repeat] of pairs) {
    const repeated = new Map(toolsOf(repeat.prompt).map((tool) => [toolName(tool), tool]));
    for (const tool of toolsOf(turn.prompt)) {
      const again = repeated.get(toolName(tool));
      if (!again || again.content.hash === tool.content.hash) continue;
      for (const { parameter, choice } of lostOffers(tool, again)) {
        const label = `Tool ${excerpt(toolName(tool))}: ${excerpt(parameter)}`;
        if (choice === undefined) missing.add(label);
        else if (!isNowInText(choice, turn, repeat)) missing.add(`${label} = ${excerpt(choice)}`);
      }
    }
  }
  return [...missing];
}

/** A deferred tool counts, since the model can load it. */
export function toolsOf({ tools, deferred }: Prompt): Block[] {
  return [...tools, ...deferred].filter(({ content }) => content.kind === 'tool');
}

function lostOffers(tool: Block, again: Block): Offer[] {
  const keyOf = ({ parameter, choice = '' }: Offer): string => `${parameter} ${timeless(choice)}`;
  const kept = new Set(offersIn(again.content.value, '').map(keyOf));
  return offersIn(tool.content.value, '').filter((offer) => !kept.has(keyOf(offer)));
}

function isNowInText(choice: string, turn: Turn, repeat: Turn): boolean {
  const added = subtract(sentencesSent([repeat]), sentencesSent([turn]));
  return added.some((sentence) => ` ${sentence.timeless} `.includes(` ${timeless(choice)} `));
}

function timeless(choice: string): string {
  return split(choice)[0]?.timeless ?? '';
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
