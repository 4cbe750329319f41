import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { provider } from '../harness';
import { capture, fixture } from './compare';
import { project, testHook } from './languages';

testHook(['python3', fixture('python/lines.py')], 'Python');

const env = { PYTHONDONTWRITEBYTECODE: '1' };

test("keeps the user's PYTHONPATH and sitecustomize, and leaves sys.path as it was", async () => {
  const own = project({ 'sitecustomize.py': 'print("own")', 'lib.py': '' });
  const code = 'import lib, sitecustomize, sys; print(sitecustomize.__file__, sys.path[1])';
  const { stdout, stderr } = await capture(['python3', '-c', code], { env: { ...env, PYTHONPATH: own } });
  expect(stdout).toBe(`own\n${join(own, 'sitecustomize.py')} ${own}\n`);
  expect(stderr).toContain('The hook has loaded in Python');
});

test('a program that imports no client loads no more of the hook than its watch on imports and standard input', async () => {
  const code =
    'import sys; print(sorted(name for name in sys.modules if name.startswith(("_cacheblame", "json", "socket"))))';
  expect((await capture(['python3', '-c', code], { env })).stdout).toBe(
    "['_cacheblame', '_cacheblame.imports', '_cacheblame.tap_stdin']\n",
  );
});

test('says what to do when Python ignores the hook', async () => {
  expect((await capture(['python3', '-I', '-c', ''])).stderr).toMatch(/No hook has loaded.*-I/s);
});

test('follows forked workers, and a call that is handed straight to a pool', async () => {
  const { url } = await provider();
  const cwd = realpathSync(
    project({
      'main.py': `import concurrent.futures, multiprocessing, requests
def ask(text):
    requests.post("${url}/v1/responses", json={"model": "m", "input": text})
ask("parent")
with multiprocessing.get_context("fork").Pool(2) as pool:
    pool.map(ask, ["child", "child"])
with concurrent.futures.ThreadPoolExecutor() as pool:
    pool.submit(requests.post, "${url}/v1/responses", json={"model": "m", "input": "pool"})
`,
    }),
  );
  const { records } = await capture(['python3', 'main.py'], { cwd, env });
  expect(records.map(({ request, sentFrom }) => `${request.input} ${sentFrom.line}`)).toEqual([
    'parent 3',
    'child 3',
    'child 3',
    'pool 8',
  ]);
});

test('records the frames that led to a request, across tasks and threads, but not those of a reminder helper', async () => {
  const { url } = await provider();
  const cwd = realpathSync(
    project({
      'reminders.py': '# Written by Cacheblame.\ndef wrapped(send, *args, **kwargs):\n    send(*args, **kwargs)\n',
      'main.py': `import asyncio, requests, reminders
def ask():
    reminders.wrapped(requests.post, "${url}/v1/responses", json={"model": "m", "input": "Hi"})
async def turn():
    await asyncio.to_thread(ask)
async def chat():
    await asyncio.gather(turn())
asyncio.run(chat())
`,
    }),
  );
  const { records } = await capture(['python3', 'main.py'], { cwd, env });
  expect(records[0].stack.map(({ line }) => line)).toEqual([3, 5, 7, 8]);
  expect(records[0].sentFrom).toEqual(records[0].stack[0]);
});

test('offline, no library reaches a gateway or another machine, and other local servers are reached', async () => {
  const { url, port, seen } = await provider();
  const cwd = project({
    'main.py': `import asyncio, http.client, json, socket, httpx, requests
def refused(work):
    try:
        work()
    except ConnectionRefusedError as error:
        return "--offline" in str(error)
async def raw():
    _, writer = await asyncio.open_connection("127.0.0.1", ${port})
    writer.write(b"POST /v1/chat/completions HTTP/1.1\\r\\nhost: a\\r\\n\\r\\n")
    await writer.drain()
def status(connection, *request):
    connection.request(*request)
    response = connection.getresponse()
    response.read()
    return response.status
local = http.client.HTTPConnection("127.0.0.1", ${port})
body = {"model": "m", "input": "Hello"}
print(
    httpx.post("${url}/v1/responses", json=body).json()["object"],
    httpx.post("https://vendor.invalid/v1/responses", json=body, proxy="${url}").json()["object"],
    requests.post("https://vendor.invalid/v1/responses", json=body, proxies={"https": "${url}"}).json()["object"],
    httpx.post("${url}/v1/embeddings", json=body).status_code,
    requests.get("https://vendor.invalid/page").status_code,
    status(local, "POST", "/v1/responses", json.dumps(body)),
    status(local, "GET", "/health"),
    status(http.client.HTTPSConnection("vendor.invalid"), "POST", "/v1/responses", json.dumps(body)),
    refused(lambda: socket.create_connection(("vendor.invalid", 443))),
    httpx.get("${url}/health").status_code,
    httpx.post("${url}/messages", json={"jsonrpc": "2.0"}).status_code,
)
try:
    asyncio.run(raw())
except ConnectionError:
    pass
`,
  });
  const { stdout, stderr } = await capture(['python3', 'main.py'], { cwd, env, options: ['--offline'] });
  expect(stdout, stderr).toBe('response response response 404 404 200 200 200 True 200 200\n');
  expect(seen.map((call) => call.url)).toEqual(['/health', '/health', '/messages']);
});
