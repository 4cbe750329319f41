import { withPointers } from './core';
import { endingWith, type Content } from './gemini';

/** Moves the reminders to the end of this one request. */
export function moveReminders({ request }: { request: { config?: object; contents: Content[] } }): undefined {
  const found: string[] = [];
  request.config = withPointers(request.config, found);
  if (found.length) request.contents = endingWith(request.contents, found.join('\n'));
  return undefined;
}
