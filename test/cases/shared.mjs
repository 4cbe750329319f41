// What the cases have in common: a prompt that is long enough to cache, and a customer's questions.
const TOPICS = ['orders', 'parcels', 'refunds', 'vouchers', 'sizes', 'warranty'];

export const RULES = Array.from({ length: 120 }, (_, n) => {
  return `Rule ${n + 1}. Look up the customer's ${TOPICS[n % TOPICS.length]} before you answer, and never guess.`;
}).join('\n');

export const QUESTIONS = TOPICS.map(
  (topic) => `I have a question about ${topic}. ${`Tell me all about ${topic}. `.repeat(60)}`,
);

export function toolNamed(name) {
  return { name, description: `Runs ${name} for the customer.`, input_schema: { type: 'object', properties: {} } };
}
