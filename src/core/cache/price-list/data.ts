// The price list of genai-prices. The build replaces this file with one that reads a seller's models only when they are
// asked for (scripts/late-loading.mjs).
import { waitForUpdate, type ModelInfo, type Provider } from '@pydantic/genai-prices';

export type Seller = Pick<Provider, 'id' | 'api_pattern' | 'model_match' | 'fallback_model_providers'>;

// No update was asked for, so this gives the bundled list and fetches nothing.
const providers = (await waitForUpdate()) ?? [];

export const SELLERS: Seller[] = providers;

export function modelsOf(seller: string): ModelInfo[] {
  return providers.find(({ id }) => id === seller)?.models ?? [];
}
