// Only newer versions of Cline name the model in a request's row. The files beside it know.
import { join } from 'node:path';
import { asArray, asNumber, at, type Json } from '../../../core/base/json';
import { readJson } from '../../files/json-file';

interface Model {
  model?: Json;
  provider?: Json;
}

/** `request` is the text of the newest message, which some versions keep in the row. */
export type ModelAt = (time: number, request: string) => Model;

/** Roo Code tells the model its own name in each message. */
const NAMED = /<model>([^<\s]{1,200})<\/model>/;

export function modelsOfTask(folder: string): ModelAt {
  let chosen: Json[] | undefined;
  let named: { time: number; model: string }[] | undefined;
  return (time, request) => {
    const own = NAMED.exec(request)?.[1];
    if (own) return { model: own };
    // Each entry is written just before the first request with its model.
    chosen ??= asArray(at(readJson(join(folder, 'task_metadata.json')), 'model_usage'));
    const entry = chosen.findLast((each) => (asNumber(at(each, 'ts')) ?? 0) <= time) ?? chosen[0];
    if (entry) return { model: at(entry, 'model_id'), provider: at(entry, 'model_provider_id') };
    // A message is stored just after the row of its request.
    named ??= modelsInHistory(folder);
    return { model: (named.find((each) => each.time >= time) ?? named.at(-1))?.model };
  };
}

function modelsInHistory(folder: string): { time: number; model: string }[] {
  const models = [];
  for (const message of asArray(readJson(join(folder, 'api_conversation_history.json')))) {
    const details = JSON.stringify(asArray(at(message, 'content')).at(-1) ?? '');
    const model = NAMED.exec(details)?.[1];
    if (model) models.push({ time: asNumber(at(message, 'ts')) ?? 0, model });
  }
  return models;
}
