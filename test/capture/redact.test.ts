import { describe, expect, test } from 'vitest';
import { redactBody, redactExchange, redactHeaders, redactUrl } from '../../src/capture/redact';

test('keeps only the listed headers, in lower case', () => {
  const headers = { Authorization: 'Bearer k', 'X-Team-Pass': 'k', Cookie: 'k', 'Anthropic-Beta': ['a', 'b'] };
  expect(redactHeaders({ ...headers, 'x-codex-turn-metadata': 'k', 'thread-id': 't' })).toEqual({
    'anthropic-beta': 'a, b',
    'thread-id': 't',
  });
});

test.each([
  ['https://me:p@ss@host/v1/messages?beta=true', 'https://host/v1/messages?beta=true'],
  [
    'https://host/v1beta/models/m:generateContent?key=k&alt=sse#k',
    'https://host/v1beta/models/m:generateContent?alt=sse',
  ],
  ['https://host/sk-abc/v1/messages', 'https://host/redacted/v1/messages'],
  ['https://host/s/Zm9vYmFyMTIzNDU2Nzg5MGFiY2RlZg/mcp', 'https://host/s/redacted/mcp'],
  ['/v1/messages?sig=k', '/v1/messages'],
  ['https://host/model/us.anthropic.claude-sonnet-4-5-20250929-v1:0/invoke', undefined],
  ['https://host/v1/models/gemini-2.5-flash-lite-preview-09-2025:streamGenerateContent', undefined],
])('cleans %s', (url, clean) => {
  expect(redactUrl(url)).toBe(clean ?? url);
});

describe('bodies', () => {
  const mcp = {
    type: 'mcp',
    server_url: 'https://mcp.test/?t=SECRET',
    authorization: 'SECRET',
    headers: { a: 'SECRET' },
  };

  test.each([
    ['Anthropic servers', { mcp_servers: [{ url: 'https://a:SECRET@mcp.test', authorization_token: 'SECRET' }] }],
    ['OpenAI tools', { tools: [mcp] }],
    ['tools in the history', { input: [{ type: 'additional_tools', tools: [mcp] }] }],
    ['a change of tools', { input: [{ type: 'configuration_update', tools: { add: [mcp] } }] }],
    ['tools in a response', { output: [{ type: 'tool_search_output', tools: [mcp] }] }],
    ['a shell', { tools: [{ environment: { network_policy: { domain_secrets: [{ value: 'SECRET' }] } } }] }],
    ['Gemini servers', { tools: [{ mcpServers: [{ streamableHttpTransport: { headers: { a: 'SECRET' } } }] }] }],
    ['a git remote', { client_metadata: { 'x-codex-turn-metadata': '{"origin":"https://a:SECRET@git.test"}' } }],
    ['logged arguments', { api_key: 'SECRET', extra_headers: { 'x-key': 'SECRET' } }],
  ])('removes credentials from %s', (_name, body) => {
    expect(JSON.stringify(redactBody(body))).not.toContain('SECRET');
    expect(JSON.stringify(body)).toContain('SECRET');
  });

  test('keeps the place of a field, and gives the same object for the same tool', () => {
    const [first, second] = [redactBody({ tools: [mcp] }), redactBody({ tools: [mcp] })];
    expect(Object.keys(first.tools[0])).toEqual(Object.keys(mcp));
    expect(second.tools[0]).toBe(first.tools[0]);
  });

  test('leaves alone an exchange whose prompt only speaks of credentials', () => {
    const schema = { type: 'object', properties: { authorization: { type: 'string' }, headers: { type: 'object' } } };
    const request = {
      tools: [{ input_schema: schema }, { function: { parameters: schema } }],
      messages: [{ role: 'assistant', content: [{ type: 'tool_use', input: { url: 'https://a.test/?q=1' } }] }],
    };
    const exchange = {
      url: 'https://host/v1/messages',
      headers: { 'user-agent': 'a' },
      request,
      response: { id: 'r' },
    };
    expect(redactExchange(exchange)).toBe(exchange);
  });
});
