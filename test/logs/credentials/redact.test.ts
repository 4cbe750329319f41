import { describe, expect, test } from 'vitest';
import { redactBody, redactExchange, redactHeaders, redactUrl } from '../../../src/logs/credentials/redact';

test('keeps only the listed headers, in lower case', () => {
  const headers = { Authorization: 'Bearer k', 'X-Team-Pass': 'k', Cookie: 'k', 'Anthropic-Beta': ['a', 'b'] };
  expect(redactHeaders({ ...headers, 'x-codex-turn-metadata': 'k', 'thread-id': 't' })).toEqual({
    'anthropic-beta': 'a, b',
    'thread-id': 't',
  });
});

test('tells accounts apart by a digest, which survives a second redaction', () => {
  const account = (headers, url = 'https://host/v1/messages') =>
    redactExchange(redactExchange({ url, headers, request: {} })).headers?.['cacheblame-account'];
  const [a, b] = ['key-aaaaaaaaaaaaaaaaaaaa', 'key-bbbbbbbbbbbbbbbbbbbb'];
  const aws = (signature) => ({
    authorization: `AWS4-HMAC-SHA256 Credential=AKIA0123456789ABCDEF/1, Signature=${signature}`,
  });
  expect(account({ 'X-Api-Key': a })).toMatch(/^[\da-f]{8}$/);
  expect(account({ authorization: `Bearer ${a}` })).toBe(account(undefined, `https://host/?key=${a}`));
  expect(account(aws(a))).toBe(account(aws(b)));
  const others = [{ 'x-api-key': a }, { 'x-api-key': b }, { 'x-api-key': a, 'openai-project': 'p' }, aws(a)];
  expect(new Set(others.map((headers) => account(headers))).size).toBe(4);
  expect(account({ 'x-api-key': 'sk-ant-api03-aaaaaaaa***' })).toBeUndefined();
});

test.each([
  ['https://me:p@ss@host/v1/messages?beta=true', 'https://host/v1/messages?beta=true'],
  [
    'https://host/v1beta/models/m:generateContent?key=k&alt=sse#k',
    'https://host/v1beta/models/m:generateContent?alt=sse',
  ],
  ['https://host/sk-abc/v1/messages', 'https://host/redacted/v1/messages'],
  ['https://host/s/Zm9vYmFyMTIzNDU2Nzg5MGFiY2RlZg/mcp', 'https://host/s/redacted/mcp'],
  ['https://host/mcp/q7Zk-2hXw_9PbL-u4Tn_E8vRc/sse', 'https://host/mcp/redacted/sse'],
  ['https://host/mcp/wBdKxq_PnrTzLm-VhGc/sse', 'https://host/mcp/redacted/sse'],
  ['https://host/api/token/open-sesame-please', 'https://host/api/token/redacted'],
  ['https://host/customer-support-tools/mcp', undefined],
  ['https://host/openai/deployments/Qwen3-235B-A22B-Instruct/chat/completions', undefined],
  ['https://host/v1internal:streamGenerateContent?alt=sse', undefined],
  ['https://host/v1/projects/p/locations/l/publishers/anthropic/models/claude-opus-4-5@20251101:rawPredict', undefined],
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
    ['Azure data', { data_sources: [{ parameters: { authentication: { type: 'api_key', key: 'SECRET' } } }] }],
    [
      "a data source's embedder",
      { data_sources: [{ parameters: { embedding_dependency: { authentication: { key: 'SECRET' } } } }] },
    ],
    ["Azure's older data", { dataSources: [{ parameters: { indexName: 'shop', key: 'SECRET' } }] }],
    ['a connection string', { store: { address: 'postgres://me:SECRET@db/shop', dial: 'Server=db;Pwd=SECRET;' } }],
    ['a list of variables', { container: { env: [{ name: 'GITHUB_TOKEN', value: 'SECRET' }] } }],
    ['JSON in a string', { metadata: { note: '{"apiKey":"SECRET"}' } }],
    ['a field with no telling name', { metadata: { owner: 'sk-proj-SECRET0123456789abcdef' } }],
    ...`secretAccessKey privateKey client_secret langfuse_secret_key user_api_key refreshToken DB_PASSWORD apikey
        Ocp-Apim-Subscription-Key vertex_credentials sessionToken cookie`
      .split(/\s+/)
      .map((name) => [name, { metadata: { deep: [{ [name]: 'SECRET' }] } }]),
    [
      'an image',
      { messages: [{ content: [{ image_url: { url: 'https://me:SECRET@a.test/i.png?X-Amz-Signature=SECRET' } }] }] },
    ],
    [
      "a tool result's image",
      { messages: [{ content: [{ content: [{ source: { url: 'https://a.test/i?sv=1&sig=SECRET' } }] }] }] },
    ],
    ['a file', { input: [{ content: [{ file_url: 'https://a.test/f?v=SECRET0a1b2c3d4e5f6a7b8c9d' }] }] }],
    [
      'a wrapped request',
      { request: { contents: [{ parts: [{ fileData: { fileUri: 'https://a.test/f?token=SECRET' } }] }] } },
    ],
    ['logged arguments', { api_key: 'SECRET', extra_headers: { 'x-key': 'SECRET' } }],
  ])('removes credentials from %s', (_name, body) => {
    expect(JSON.stringify(redactBody(body))).not.toContain('SECRET');
    expect(JSON.stringify(body)).toContain('SECRET');
  });

  test('a signed link shows as changed exactly when it changed', () => {
    const link = (login, signature) => `https://${login}@a.test/cat.png?w=64&Expires=1798700000&Signature=${signature}`;
    const clean = (url) => redactBody({ input: [{ content: [{ image_url: url }] }] }).input[0].content[0].image_url;
    const first = clean(link('me:a', 'one'));
    expect(first).toMatch(/^https:\/\/redacted-\w+@a\.test\/cat\.png\?w=64&Expires=1798700000&Signature=redacted-\w+$/);
    expect([clean(link('me:a', 'one')), clean(first)]).toEqual([first, first]);
    expect([clean(link('me:a', 'two')), clean(link('me:b', 'one'))]).not.toContain(first);
  });

  test('keeps the settings that bear on caching', () => {
    const body = {
      model: 'xai-grok-4-fast-non-reasoning',
      max_tokens: 9,
      prompt_cache_key: 'shop-1',
      thinking: { budget_tokens: 1024 },
      metadata: { user_id: '{"session_id":"a"}', user_api_key_alias: 'team' },
      tools: [{ type: 'file_search', filters: { type: 'eq', key: 'author', value: 'Ada' } }],
      usage: { input_tokens: 1, prompt_tokens_details: { cached_tokens: 1 }, promptTokenCount: 1 },
    };
    expect(redactBody(body)).toBe(body);
  });

  test.each([
    ['header', { headers: redactHeaders({ 'api-key': 'SECRET0123456789abcdef' }) }],
    ['query', { url: 'https://host/m:generateContent?key=SECRET0123456789abcdef' }],
    ['arguments', { request: { litellm_params: { api_key: 'SECRET0123456789abcdef' } } }],
  ])('removes the key that a refusal quotes from its %s', (_name, sent) => {
    const response = { error: { message: 'Incorrect API key provided: SECRET0123456789abcdef.' } };
    const clean = redactExchange({ request: {}, ...sent, status: 401, response });
    expect(clean.response.error.message).toBe('Incorrect API key provided: [redacted].');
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
