import type Anthropic from '@anthropic-ai/sdk';

export const tools: Anthropic.Tool[] = [
  {
    name: 'get_order',
    description: 'Gives the state, items and total of one order of the customer who is signed in.',
    input_schema: {
      type: 'object',
      properties: { order_id: { type: 'string', description: 'The order number, such as A-1042.' } },
      required: ['order_id'],
    },
  },
  {
    name: 'get_parcel',
    description: 'Gives the latest tracking event of a parcel and the day on which it is expected.',
    input_schema: {
      type: 'object',
      properties: { parcel_id: { type: 'string', description: 'The parcel number from the order, such as P-77.' } },
      required: ['parcel_id'],
    },
  },
  {
    name: 'get_stock',
    description: 'Gives the price of a product and how many are on the shelf.',
    input_schema: {
      type: 'object',
      properties: { product_id: { type: 'string', description: 'The product number, such as J-310.' } },
      required: ['product_id'],
    },
  },
];

const records: Record<string, string> = {
  'A-1042': 'Shipped in parcel P-77: one rain jacket in size M, two inner tubes. Total 118 euros.',
  'P-77': 'Left the sorting centre this morning. Expected on the next working day.',
  'J-310': 'Rain jacket in size L: 99 euros, 4 on the shelf.',
};

export function runTool(call: Anthropic.ToolUseBlock): string {
  const [id] = Object.values(call.input as Record<string, string>);
  return records[id ?? ''] ?? `${call.name} found nothing.`;
}
