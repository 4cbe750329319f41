import { dueReminders, lift, liftFromTools, type Sections } from './core';

export interface GeminiTurn {
  role?: string;
  parts?: { text?: string; functionResponse?: unknown }[];
}

/** The SDK's `config`, or the body of a plain HTTP request. */
export interface GeminiSettings {
  systemInstruction?: unknown;
  system_instruction?: unknown;
  tools?: unknown[];
}

interface GeminiRequest extends GeminiSettings {
  config?: GeminiSettings;
  contents: unknown;
}

interface GeminiChat {
  getHistory(curated: boolean): unknown[];
  sendMessage(turn: ChatTurn): unknown;
  sendMessageStream(turn: ChatTurn): unknown;
}

interface ChatTurn {
  message: unknown;
  config?: GeminiSettings;
}

/** Moves tagged text to the newest turn, and keeps it there in `history` so that later requests repeat it. */
export function withGeminiReminders<T extends object>(request: T, history?: unknown[]): T {
  const [lifted, reminders] = liftFromGemini(request as GeminiRequest);
  const kept = history ?? (request as GeminiRequest).contents;
  if (Array.isArray(kept)) addToContents(kept as GeminiTurn[], reminders);
  return lifted as T;
}

/** Moves tagged text to the end of this one request. */
export function withTrailingGeminiReminders<T extends object>(request: T): T {
  const [lifted] = liftFromGemini(request as GeminiRequest);
  return lifted as T;
}

function liftFromGemini(request: GeminiRequest): [GeminiRequest, string] {
  const sections: Sections = new Map();
  const { config } = request;
  const lifted = config
    ? { ...request, config: liftFromSettings(config, sections) }
    : liftFromSettings(request, sections);
  const contents = [request.contents].flat() as GeminiTurn[];
  const reminders = dueReminders(sections, contents, endsInResult(contents));
  addToContents(contents, reminders);
  return [{ ...lifted, contents }, reminders];
}

/** Makes a chat move tagged text to each turn that it sends. The chat keeps it in its history. */
export function withGeminiChatReminders<T extends object>(target: T): T {
  const chat = target as GeminiChat;
  // The SDK does not offer the settings that a chat was created with.
  const settings = (target as { config?: GeminiSettings }).config ?? {};
  for (const method of ['sendMessage', 'sendMessageStream'] as const) {
    const send = chat[method].bind(chat);
    chat[method] = (turn) => {
      const sections: Sections = new Map();
      const config = liftFromSettings(turn.config ?? settings, sections);
      const parts = [turn.message].flat() as NonNullable<GeminiTurn['parts']>;
      // Gemini refuses text beside a function's response, so news waits for the user's next turn.
      const reminders = endsInResult([{ parts }]) ? '' : dueReminders(sections, chat.getHistory(true), false);
      return send({ ...turn, config, message: reminders ? [...parts, { text: reminders }] : turn.message });
    };
  }
  return target;
}

export function liftFromSettings<T extends GeminiSettings>(settings: T, sections: Sections): T {
  const key = 'system_instruction' in settings ? 'system_instruction' : 'systemInstruction';
  return { ...settings, [key]: lift(settings[key], sections), tools: liftFromTools(settings.tools, sections) };
}

/** Gemini refuses text beside a function's response, so there the reminder is a turn of its own. */
export function addToContents(contents: GeminiTurn[], text: string): void {
  const last = contents[contents.length - 1];
  if (!last || !text) return;
  if (!last.parts) contents.push({ text } as GeminiTurn);
  else if (endsInResult(contents)) contents.push({ role: 'user', parts: [{ text }] });
  else contents[contents.length - 1] = { ...last, parts: [...last.parts, { text }] };
}

export function endsInResult(contents: GeminiTurn[]): boolean {
  return contents[contents.length - 1]?.parts?.some((part) => part.functionResponse) ?? false;
}
