// Which calls are for a model. The path decides, on any host. The Python hook reads the same patterns.
import paths from './hooks/paths.json';

const TURN = new RegExp(paths.turn);
const OTHER = new RegExp(paths.other);

export function withoutQuery(path: string): string {
  return path.split('?', 1)[0] ?? '';
}

/** The path of a call that asks a model for a reply. Counting tokens, batches and the like are no turns. */
export function isTurnPath(path: string): boolean {
  return TURN.test(withoutQuery(path));
}

/** The path of a turn, or of another call that shows a model some text, such as for an embedding. */
export function isModelPath(path: string): boolean {
  return isTurnPath(path) || OTHER.test(withoutQuery(path));
}
