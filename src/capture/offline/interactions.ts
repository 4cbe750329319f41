import { asArray, asObject, asString, asText } from '../../core/json';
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
    const [step, empty, delta] =
      'text' in reply
        ? [{ type: 'model_output', content: [{ type: 'text', ...reply }] }, { content: [] }, { type: 'text', ...reply }]
        : [
            { type: 'function_call', id: `call_${id}`, name: reply.tool, arguments: reply.input },
            { arguments: {} },
            { type: 'arguments_delta', arguments: JSON.stringify(reply.input) },
          ];
    const interaction = { id, model, status: 'text' in reply ? 'completed' : 'requires_action' };
    return {
      whole: { ...interaction, steps: [step] },
      events: [
        { event_type: 'interaction.created', interaction: { ...interaction, status: 'in_progress' } },
        { event_type: 'step.start', index: 0, step: { ...step, ...empty } },
        { event_type: 'step.delta', index: 0, delta },
        { event_type: 'step.stop', index: 0 },
        { event_type: 'interaction.completed', interaction },
      ],
    };
  },
};
