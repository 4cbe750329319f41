import { parseClaude } from './anthropic';
import type { Provider } from './provider';

export const vertex: Provider = {
  id: 'vertex',
  name: 'Vertex',
  hosts: /aiplatform\.(.+\.)?googleapis\.com$/,
  prefixes: ['vertex_ai', 'google_vertexai', 'google-vertex'],
  hasRegionalRate: (model, region) => region !== 'global' && (parseClaude(model)?.version ?? 0) >= 4.5,
};
