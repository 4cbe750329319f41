import type { TemplatePart, Template } from '../../capture/input/recording';
import { escaped } from '../../capture/input/request-fields';
import { variableIn, type Environment } from '../../system/environment';

/** Says why the program could not be driven to the end of the recording. */
export class DriveFailure extends Error {}

export interface Sources {
  /** The first that has a variable gives its value. */
  variables: Environment[];
  /** The values in each reply so far, by the id of its request. */
  replies: Map<string, Map<string, string>>;
}

export function fill(template: Template, sources: Sources): string {
  return template
    .map((part) => (typeof part === 'string' ? part : escaped(valueOf(part, sources), part.escape)))
    .join('');
}

function valueOf(part: Exclude<TemplatePart, string>, { variables, replies }: Sources): string {
  if ('reply' in part) {
    const value = replies.get(part.reply)?.get(part.field);
    if (value !== undefined) return value;
    throw new DriveFailure(`A reply of the server lacks ${part.field}, which a later request needs.`);
  }
  const values = variables.map((env) => variableIn(env, part.variable));
  const value = values.find((one) => one !== undefined) ?? part.standIn;
  if (value !== undefined) return value;
  throw new DriveFailure(`Set ${part.variable} to ${part.purpose ?? 'the value that it had during the capture'}.`);
}
