import { reviewShortPrompts } from '../causes/below-minimum';
import { reviewUnreadWrites } from '../causes/unread-write';
import type { Revise, Turn } from '../turns/turn';
import { reviewFallbacks } from './fallbacks';
import { reviewOpenings } from './openings';
import { reviewPatterns } from './patterns';
import { reviewPrunes } from './prunes';

/** In order: each sees the revisions of those before it. */
const REVIEWS = [reviewPatterns, reviewOpenings, reviewPrunes, reviewFallbacks, reviewUnreadWrites, reviewShortPrompts];

/** Revises the turns by what only the whole log shows, such as whether a fault repeats or a request is continued. */
export function review(turns: Turn[], revise: Revise): void {
  for (const one of REVIEWS) one(turns, revise);
}
