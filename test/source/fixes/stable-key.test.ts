import { expect, test } from 'vitest';
import { offered } from './harness/edited';

const stable = (files) => offered(files, 'cache-key-changed');
const request = (key) => `openai.chat.completions.create({ model: 'gpt-5', prompt_cache_key: ${key}, messages })`;

test('the part that changes leaves the key on every path, with what only it needed', async () => {
  const source = (ask, stream, parameters, setUp) => `${setUp && "import { randomUUID } from 'node:crypto';\n\n"}\
export function ask({ ${parameters} }: Context, messages: Message[]) {
  return ${request(ask)};
}
export function stream(pupil: string, messages: Message[]) {
${setUp}  return ${request(stream)};
}
`;
  const key = '`${pupil}-${requestId}`';
  const files = { 'a.ts': source(`«${key}»`, key, 'pupil, requestId', '  const requestId = randomUUID();\n') };
  expect((await stable(files)).after('stable-key')['a.ts']).toBe(source('String(pupil)', 'pupil', 'pupil', ''));
});

test("a conversation's id stays in the key, though it is random too", async () => {
  const source = `import time, uuid
class Chat:
    def __init__(self):
        self.session_id = uuid.uuid4()
    def ask(self):
        cache_key = f"chat:{«time.time()»}:{self.session_id}"
        client.responses.create(model="gpt-5", input=self.history, prompt_cache_key=cache_key)
`;
  expect((await stable({ 'a.py': source })).after()['a.py']).toContain('cache_key = f"chat:{self.session_id}"');
});

test.each([
  [
    'a.js',
    `export function ask(user, messages) {
  const traceId = crypto.randomUUID();
  return ${request("«[user.tenant, user.id, traceId].join(':')»")};
}
`,
    "prompt_cache_key: [user.tenant, user.id].join(':'), messages",
  ],
  [
    'a.py',
    `def ask(tenant, request_id, history):
    key = «"/".join(["v2", request_id, tenant])»
    client.responses.create(model="gpt-5", input=history, prompt_cache_key=key)
`,
    'key = "/".join(["v2", tenant])',
  ],
  [
    'b.py',
    `def ask(tenant: str, request_id: str, history):
    client.responses.create(model="gpt-5", input=history, prompt_cache_key=«"/".join((tenant, request_id))»)
`,
    'prompt_cache_key=tenant)',
  ],
])('a key that is joined from a list keeps its other parts in %s', async (name, source, expected) => {
  const { ids, after } = await stable({ [name]: source });
  expect(ids).not.toContain('stable-key-constant');
  expect(after('stable-key')[name]).toContain(expected);
});

test('a hash of the history is taken of its start', async () => {
  const source = `def digest(messages):
    return hashlib.sha256(json.dumps(messages).encode()).hexdigest()
def ask(messages):
    client.responses.create(model="gpt-5", input=messages, prompt_cache_key=«digest(messages)»)
`;
  const { ids, after } = await stable({ 'a.py': source });
  expect(ids).toEqual(['stable-key-first-2', 'stable-key-first-1']);
  expect(after()['a.py']).toContain('json.dumps(messages[:2])');
});

test.each([
  ['an id in scope', 'function ask(threadId: string, messages) {', 'threadId'],
  ['the name that the history is found by', 'function ask(who: string) {\n  const messages = chats.get(who);', 'who'],
])('a random key gives way to %s', async (_, head, key) => {
  const { fixes, after } = await stable({ 'agent.ts': `${head}\n  return ${request('«crypto.randomUUID()»')};\n}\n` });
  expect(fixes).toHaveLength(1);
  expect(after()['agent.ts']).toContain(request(key));
});

test('with nothing to tell conversations apart, all requests get one key', async () => {
  const { ids, after } = await stable({ 'a.ts': `const ask = (messages) => ${request('«crypto.randomUUID()»')};\n` });
  expect(ids).toEqual(['stable-key-constant']);
  expect(after()['a.ts']).toMatch(/prompt_cache_key: 'cacheblame-\w+', messages/);
});
