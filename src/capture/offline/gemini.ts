import { asArray, asObject, asString, at } from '../../core/base/json';
import { SERVER_SENT_EVENTS, type Dialect } from './dialect';
import { sinceModel, textOf } from './script';

export const gemini: Dialect = {
  path: /:(?:generateContent|streamGenerateContent)$/,
  framing: SERVER_SENT_EVENTS,

  read(request) {
    const parts = sinceModel(request.contents, (content) => content.role === 'model').flatMap((content) =>
      asArray(content.parts),
    );
    return {
      tools: asArray(request.tools)
        .flatMap((tool) => asArray(at(tool, 'functionDeclarations')).map(asObject))
        .map((tool) => ({
          name: asString(tool.name) ?? '',
          schema: asObject(tool.parametersJsonSchema ?? tool.parameters),
        })),
      question: textOf(parts),
      results: parts
        .map((part) => at(part, 'functionResponse', 'response'))
        .filter((response) => response !== undefined)
        .map((response) => JSON.stringify(response)),
    };
  },

  write(reply, { id }) {
    const part = 'text' in reply ? reply : { functionCall: { name: reply.tool, args: reply.input } };
    const candidate = { index: 0, content: { role: 'model', parts: [part] }, finishReason: 'STOP' };
    return { responseId: id, candidates: [candidate] };
  },

  events: (whole) => [whole],
  error: (message) => ({ error: { code: 400, message, status: 'INVALID_ARGUMENT' } }),
};

/** Code Assist wraps the request and the response. */
export const codeAssist: Dialect = {
  ...gemini,
  path: /\/v1internal:(?:generateContent|streamGenerateContent)$/,
  read: ({ request }) => gemini.read(asObject(request)),
  write: (reply, envelope) => ({ response: gemini.write(reply, envelope) }),
};
