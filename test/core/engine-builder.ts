// Builds the traffic of self-hosted engines for tests.
import { prose, RULES } from './builder';

export const LLAMA_URL = 'http://127.0.0.1:8080/v1/chat/completions';
export const OLLAMA_URL = 'http://127.0.0.1:11434/api/chat';

export const asks = (topic, lines = 1) => ({ role: 'user', content: prose(topic, lines) });
export const says = (topic, lines = 1, more = {}) => ({ role: 'assistant', content: prose(topic, lines), ...more });

const request = (messages, { system = RULES, ...rest }) => ({
  model: 'shop',
  messages: [{ role: 'system', content: system }, ...messages],
  ...rest,
});

/** An exchange with llama.cpp, which takes 10 ms for each token that it did not read. */
export function llama(messages, { prompt, read, output = 15, reply = undefined, ...rest }) {
  const timings = { cache_n: read, prompt_n: prompt - read, prompt_ms: (prompt - read) * 10, predicted_n: output };
  return { url: LLAMA_URL, request: request(messages, rest), response: { choices: [{ message: reply }], timings } };
}

/** An exchange with an Ollama that reports no read. */
export function ollama(messages, { prompt, seconds = 4, loadSeconds = 0, ...rest }) {
  const timings = { prompt_eval_duration: seconds * 1e9, load_duration: loadSeconds * 1e9 };
  const response = { prompt_eval_count: prompt, eval_count: 15, ...timings };
  return { url: OLLAMA_URL, request: request(messages, rest), response };
}

export const causesOf = ({ turns }) => turns.map(({ verdict, cause }) => cause ?? verdict);
