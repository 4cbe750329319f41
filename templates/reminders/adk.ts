import { dueReminders, type Sections } from './core';
import { addToContents, endsInResult, liftFromSettings, type GeminiSettings, type GeminiTurn } from './gemini';

interface ModelCall {
  context: { agentName: string; state: { get(key: string): unknown; set(key: string, value: unknown): void } };
  request: { config?: GeminiSettings; contents: GeminiTurn[] };
}

/** Moves tagged text to the newest turn. The session's state keeps each reminder by the position of its turn. */
export function storeAgentReminders({ context, request }: ModelCall): undefined {
  const sections: Sections = new Map();
  request.config = liftFromSettings(request.config ?? {}, sections);
  const key = `${context.agentName}_reminders`;
  const kept = (context.state.get(key) ?? {}) as Record<number, string>;
  const newest = request.contents.length - 1;
  const contents: GeminiTurn[] = [];
  request.contents.forEach((turn, position) => {
    contents.push(turn);
    if (position < newest && turn.role === 'user') addToContents(contents, kept[position] ?? '');
  });
  const reminders = dueReminders(sections, contents, endsInResult(contents));
  if (reminders !== (kept[newest] ?? '')) context.state.set(key, { ...kept, [newest]: reminders });
  addToContents(contents, reminders);
  request.contents = contents;
  return undefined;
}

/** Moves tagged text to the end of this one request. */
export function trailAgentReminders({ request }: ModelCall): undefined {
  const sections: Sections = new Map();
  request.config = liftFromSettings(request.config ?? {}, sections);
  addToContents(request.contents, dueReminders(sections, request.contents, false));
  return undefined;
}
