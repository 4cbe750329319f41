// All that the thread does with a template.
import type { JsonObject } from '../core/base/json';
import type { RewriteKind } from '../core/model/rendering';
import { checkTemplate } from './check';
import { divergenceOf, type Divergence } from './divergence';
import type { ChatTemplate } from './file';
import { probe } from './probe/probe';
import { switchFor } from './probe/switches';
import { Renderer } from './renderer';
import type { Chat } from './requests/chat';
import type { TemplateCheck } from './results';

export interface Texts {
  prompt: string;
  /** The prompt and the reply. */
  cached: string;
}

export interface Jobs {
  /** Comes first. */
  load(template: ChatTemplate): void;
  render(chat: Chat): Texts;
  compare(earlier: Chat, later: Chat): Divergence | null;
  findSwitch(kind: RewriteKind): JsonObject | null;
  check(): TemplateCheck;
}

export type Answer = { result: unknown } | { error: string; isLimit: boolean };

export function jobs(): Jobs {
  let renderer: Renderer;
  const switches = new Map<RewriteKind, JsonObject | null>();
  return {
    load(template) {
      renderer = new Renderer(template);
    },
    render(chat) {
      const prompt = renderer.prompt(chat);
      return { prompt: prompt.text, cached: renderer.cached(chat, prompt).text };
    },
    compare: (earlier, later) => divergenceOf(renderer, earlier, later),
    findSwitch(kind) {
      if (!switches.has(kind)) {
        const probed = probe(renderer);
        switches.set(kind, probed.rewrites.has(kind) ? switchFor(renderer, kind, probed) : null);
      }
      return switches.get(kind) ?? null;
    },
    check: () => checkTemplate(renderer),
  };
}
