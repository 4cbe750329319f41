// The diff of two turns as the engine sees them.
import { tokenDiff, type Chunk } from '../core/diff/token-diff';
import { tokenise } from '../core/diff/tokens';
import type { Turn } from '../core/turns/turn';
import type { Pair } from '../core/view/pair';
import type { EngineClient } from './engine';
import type { RenderedLog } from './rendered-log';
import type { RenderedView } from './results';
import { SPECIAL_TOKEN } from './ruler';
import { RenderError } from './sandbox';

/** The engine counts the unchanged text among this many chunks, and any after them keeps its estimate. */
const MOST_COUNTED = 40;

/** Null where the template is not for the later turn. */
export async function renderedView(log: RenderedLog, { earlier, later }: Pair): Promise<RenderedView | null> {
  const { engine, templates } = log.model;
  const { rendering } = later.call;
  const textOf = async (turn: Turn | null, side: 'prompt' | 'cached'): Promise<string | undefined> => {
    const texts = turn ? await log.textsOf(turn) : undefined;
    // Where the two renderings may differ, the engine's own is the one to show.
    return texts && engine && rendering?.doubt ? engine.render(texts.chat) : texts?.[side];
  };
  const view: RenderedView = {
    template: templates[0]?.file ?? '',
    doubt: rendering?.doubt ?? null,
    mismatch: rendering?.doubt ? null : (rendering?.mismatch ?? null),
    rewrite: rendering?.rewrite ?? null,
    tokenizer: 'estimate',
    chunks: [],
  };
  try {
    const after = await textOf(later, 'prompt');
    if (after === undefined) return null;
    const before = (await textOf(earlier, 'cached')) ?? after;
    const ofEngine = engine && (await diffByEngine(before, after, engine));
    if (ofEngine) return { ...view, tokenizer: 'engine', chunks: ofEngine };
    return { ...view, chunks: tokenDiff(before, after, estimatedTokens) };
  } catch (error) {
    if (error instanceof RenderError) return { ...view, doubt: error.doubt };
    throw error;
  }
}

/** A first diff shows which stretches need tokens. Undefined where the engine's tokens do not spell one of them. */
async function diffByEngine(before: string, after: string, engine: EngineClient): Promise<Chunk[] | undefined> {
  const stretches = new Map<string, string[]>();
  const cut = (text: string): string[] => {
    const tokens = stretches.get(text) ?? [text];
    stretches.set(text, tokens);
    return tokens;
  };
  tokenDiff(before, after, cut);
  for (const text of stretches.keys()) {
    const tokens = await engine.tokenise(text.toWellFormed());
    if (!tokens) return undefined;
    stretches.set(text, tokens);
  }
  const chunks = tokenDiff(before, after, cut);
  for (const chunk of chunks.slice(0, MOST_COUNTED)) {
    if ('equal' in chunk) chunk.tokens = await engine.count(chunk.equal.toWellFormed());
  }
  return chunks;
}

function estimatedTokens(text: string): string[] {
  const stretches = text.split(new RegExp(`(${SPECIAL_TOKEN.source})`));
  return stretches.flatMap((stretch, i) => (i % 2 === 1 ? [stretch] : tokenise(stretch)));
}
