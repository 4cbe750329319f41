import type { Framework } from './framework';
import { sdkRequest } from './wire';

export const bedrock: Framework = {
  hint: /converse/i,
  calls: /^(converse(_stream)?|Converse(Stream)?Command)$/,
  requestAt: (node) => sdkRequest(node, [[/(converse(_stream)?|Command)$/, 'converse']]),
};
