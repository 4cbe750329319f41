import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { planUpstreams } from '../../src/capture/upstreams';
import { VENDOR_URLS } from '../../src/capture/variables';
import { tempFolder } from './harness';

const GATEWAY = 'https://gateway.test/v1';
const OURS = 'http://127.0.0.1:9/cacheblame/abc/v1';

function plan(files, sources = {}) {
  const root = join(tempFolder(), 'project');
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  return planUpstreams({ env: {}, folders: [root], ...sources });
}

test('goes to the vendors when nothing is set', async () => {
  const { anthropic, openai, gemini } = VENDOR_URLS;
  expect(await plan({})).toEqual({
    upstreams: { ANTHROPIC_BASE_URL: anthropic, OPENAI_BASE_URL: openai, GOOGLE_GEMINI_BASE_URL: gemini },
    pending: [],
    notes: [],
  });
});

test.each([
  ['the environment', {}, { env: { OPENAI_BASE_URL: GATEWAY } }],
  ['the environment, over .env', { '.env': 'OPENAI_BASE_URL=https://b.test' }, { env: { OPENAI_BASE_URL: GATEWAY } }],
  [
    'a setting, over the environment',
    {},
    { env: { OPENAI_BASE_URL: 'https://b.test' }, settings: { openai: GATEWAY } },
  ],
  ['an outer capture', {}, { env: { OPENAI_BASE_URL: OURS, CACHEBLAME_UPSTREAM_OPENAI_BASE_URL: GATEWAY } }],
])('takes the upstream from %s', async (_name, files, sources) => {
  expect(await plan(files, sources)).toMatchObject({ upstreams: { OPENAI_BASE_URL: GATEWAY }, pending: [] });
});

const LINE = `OPENAI_BASE_URL=${GATEWAY}`;

test.each([
  ['.env', { '.env': `A=1\n${LINE}\n` }],
  ['.env as Windows saves it', { '.env': `\uFEFF${LINE}\r\nA=1\r\n` }],
  ['an export with quotes', { '.env': `  export OPENAI_BASE_URL = "${GATEWAY}" # ours` }],
  ['a line with a colon', { '.env': `OPENAI_BASE_URL: ${GATEWAY}` }],
  ['.env.local', { '.env.local': LINE }],
  ['a package below', { 'apps/bot/.env': LINE }],
  ['a folder above', { '../.env': LINE }],
  ['.env, against a setting', { '.env': LINE }, { settings: { openai: 'https://b.test' } }],
  [
    '.env, inside another capture',
    { '.env': LINE },
    { env: { OPENAI_BASE_URL: OURS, CACHEBLAME_UPSTREAM_OPENAI_BASE_URL: VENDOR_URLS.openai } },
  ],
  [
    "the terminal's settings",
    {},
    { env: { OPENAI_BASE_URL: 'https://b.test' }, terminal: { OPENAI_BASE_URL: GATEWAY } },
  ],
])('a base URL in %s stays unset until it is approved', async (_name, files, sources) => {
  const { upstreams, pending } = await plan(files, sources);
  expect(Object.keys(upstreams)).toEqual(['ANTHROPIC_BASE_URL', 'GOOGLE_GEMINI_BASE_URL']);
  expect(pending).toMatchObject([{ variable: 'OPENAI_BASE_URL', host: 'gateway.test' }]);
  expect((await plan(files, { ...sources, approved: [pending[0].key] })).upstreams.OPENAI_BASE_URL).toBe(GATEWAY);
});

test('asks about an env file that the command names, and again when its URL changes', async () => {
  const envFile = join(tempFolder(), 'debug.vars');
  writeFileSync(envFile, LINE);
  const { pending } = await plan({}, { envFiles: [envFile] });
  expect(pending).toMatchObject([{ source: envFile }]);
  writeFileSync(envFile, 'OPENAI_BASE_URL=https://b.test');
  expect((await plan({}, { envFiles: [envFile], approved: [pending[0].key] })).pending).toHaveLength(1);
});

test.each([
  [{ '.env': `# ${LINE}\nOPENAI_BASE_URL=\nA=1` }],
  [{ '.env.example': LINE, 'node_modules/a/.env': LINE, '.env/pyvenv.cfg': '' }],
  [{ '.env': `OPENAI_BASE_URL=${VENDOR_URLS.openai}/` }],
])('has nothing to ask about %j', async (files) => {
  expect(await plan(files)).toMatchObject({
    upstreams: { OPENAI_BASE_URL: expect.stringContaining('api.openai.com') },
    pending: [],
  });
});

test.each([
  ['different base URLs', { '.env': LINE, 'bot/.env': 'OPENAI_BASE_URL=https://b.test' }],
  ['no plain http', { '.env': 'OPENAI_BASE_URL=https://${HOST}/v1' }],
  ['no plain http', {}, { env: { OPENAI_BASE_URL: 'localhost:4000' } }],
  ['AZURE_OPENAI_ENDPOINT', { '.env': 'AZURE_OPENAI_ENDPOINT=https://b.test' }],
  ['LANGSMITH_GATEWAY', { '.env': 'LANGSMITH_GATEWAY=true' }],
  ['OPENAI_API_BASE', {}, { env: { OPENAI_API_BASE: GATEWAY } }],
])('leaves the variable unset, and names "%s" as the reason', async (reason, files, sources) => {
  const { upstreams, pending, notes } = await plan(files, sources);
  expect([upstreams.OPENAI_BASE_URL, pending, notes]).toEqual([
    undefined,
    [],
    expect.arrayContaining([expect.stringContaining(reason)]),
  ]);
});

test('captures through an alias that is set', async () => {
  expect((await plan({}, { env: { ANTHROPIC_API_URL: GATEWAY } })).upstreams.ANTHROPIC_API_URL).toBe(GATEWAY);
});
