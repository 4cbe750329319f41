import type { Framework } from './framework';
import { sdkRequest } from './wire';

export const openai: Framework = {
  hint: /\b(responses|completions)\s*\??\.\s*(create|stream|parse|runTools)/,
  calls: /^(create|stream|parse|runTools)$/,
  requestAt: (node) =>
    sdkRequest(node, [
      [/\bresponses\.(create|stream|parse)$/, 'openai-responses'],
      [/\bcompletions\.(create|stream|parse|runTools)$/, 'openai-chat'],
    ]),
};
