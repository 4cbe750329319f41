import type { Framework } from './framework';
import { sdkRequest } from './wire';

export const anthropic: Framework = {
  hint: /\bmessages\s*\??\.\s*(create|stream|parse|tool)/,
  calls: /^(create|stream|parse|tool_?[rR]unner)$/,
  requestAt(node) {
    const request = sdkRequest(node, [
      [/(?<!threads\.)\bmessages\.(create|stream|parse|tool_?[rR]unner)$/, 'anthropic'],
    ]);
    if (!request || !/tool_?runner$/i.test(node.children[0]?.text ?? '')) return request;
    return {
      ...request,
      helperSetup: () => 'The tool runner sends its later requests where no reminder can be added.',
    };
  },
};
