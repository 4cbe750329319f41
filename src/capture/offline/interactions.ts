import { asArray, asObject, asString, asText, type JsonObject } from '../../core/base/json';
import { SERVER_SENT_EVENTS, type Dialect } from './dialect';
import { sinceModel, textOf } from './script';

export const interactions: Dialect = {
  path: /\/interactions$/,
  framing: SERVER_SENT_EVENTS,

  read(request) {
    const newest = sinceModel(request.input, ({ type }) => type === 'model_output' || type === 'function_call');
    return {
      tools: asArray(request.tools)
        .map(asObject)
        .map((tool) => ({ name: asString(tool.name) ?? '', schema: asObject(tool.parameters) })),
      question: asString(request.input) ?? textOf(newest.map((step) => step.content ?? step)),
      results: newest
        .filter((step) => step.type === 'function_result')
        .map((step) => textOf(step.result) || asText(step.result)),
    };
  },

  write(reply, { id, model }) {
    const step =
      'text' in reply
        ? { type: 'model_output', content: [{ type: 'text', ...reply }] }
        : { type: 'function_call', id: `call_${id}`, name: reply.tool, arguments: reply.input };
    return { id, model, status: 'text' in reply ? 'completed' : 'requires_action', steps: [step] };
  },

  events: ({ steps, ...interaction }) => [
    { event_type: 'interaction.created', interaction: { ...interaction, status: 'in_progress' } },
    ...asArray(steps).flatMap((step, index) => {
      const [empty, ...deltas] = piecesOf(asObject(step));
      return [
        { event_type: 'step.start', index, step: { ...asObject(step), ...empty } },
        ...deltas.map((delta) => ({ event_type: 'step.delta', index, delta })),
        { event_type: 'step.stop', index },
      ];
    }),
    { event_type: 'interaction.completed', interaction },
  ],

  error: (message) => ({ error: { code: 'invalid_request', message } }),
};

/** The fields with which a step starts empty, then the deltas that fill them. */
function piecesOf(step: JsonObject): JsonObject[] {
  if (step.type === 'model_output') return [{ content: [] }, ...asArray(step.content).map(asObject)];
  if (step.type !== 'function_call') return [{}];
  return [{ arguments: {} }, { type: 'arguments_delta', arguments: JSON.stringify(step.arguments) }];
}
