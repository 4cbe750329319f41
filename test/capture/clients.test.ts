import { expect, test } from 'vitest';
import { clientSettings } from '../../src/capture/clients';

test('gives each client its base URL in its own spelling', () => {
  const [codex, pi, openCode] = clientSettings({ ANTHROPIC_BASE_URL: 'http://a', OPENAI_BASE_URL: 'http://o/v1' });
  expect(codex.text).toBe('openai_base_url = "http://o/v1"\n');
  expect(JSON.parse(pi.text).providers).toEqual({
    anthropic: { baseUrl: 'http://a' },
    openai: { baseUrl: 'http://o/v1' },
  });
  expect(JSON.parse(openCode.text).provider.anthropic.options.baseURL).toBe('http://a/v1');
});

test('leaves out a provider whose variable is unset', () => {
  const settings = clientSettings({ ANTHROPIC_BASE_URL: 'http://a' });
  expect(settings.map(({ client }) => client)).toEqual(['pi', 'OpenCode']);
  expect(JSON.stringify(settings)).not.toContain('openai');
});
