export const CLAUDE_CODE_NOTE =
  'Behind any custom base URL, Claude Code splits and marks its system prompt differently, so this capture does not ' +
  'show its usual caching, and a conversation that is resumed here misses once. Its own transcript shows the real ' +
  'requests with no proxy. To keep the proxy, set _CLAUDE_CODE_ASSUME_FIRST_PARTY_BASE_URL=1 (undocumented).';

export interface Advice {
  /** Whether a hook has loaded. */
  status: string;
  causes: string[];
}

/** Why a capture may have no turn. `proxy` is what the user runs or chooses to get the proxy, unless it is on. */
export function adviceFor(loaded: string[], proxy?: string): Advice {
  const unhooked = proxy
    ? `The caller is no Node, Bun or Python program. For Go, Rust, Java or a native client, use ${proxy}.`
    : 'The caller is no Node, Bun or Python program, and takes its base URL from its code or a config file.';
  if (loaded.length === 0) {
    return {
      status: 'No hook has loaded.',
      causes: [
        unhooked,
        'A script or a shell profile sets NODE_OPTIONS or PYTHONPATH anew. Make it add to the old value.',
        'Python runs with -I, -E or -S. Leave that option out.',
        'The agent was started elsewhere: in another terminal, or in a container.',
      ],
    };
  }
  return {
    status: `The hook has loaded in ${loaded.join(', ')}, and has seen no model request.`,
    causes: [
      ...(loaded.some((runtime) => /^Python (?:2|3\.[0-8])\./.test(runtime))
        ? ['The hook needs Python 3.9 or later.']
        : []),
      'The agent stopped before it called a model.',
      'The call is made by a child that gets its own environment. Pass on NODE_OPTIONS, PYTHONPATH and CACHEBLAME_CHANNEL.',
      'The call goes over gRPC or a WebSocket. Choose the client’s HTTP transport.',
      unhooked,
    ],
  };
}

export interface ClientSettings {
  client: string;
  /** Where the text belongs. */
  file: string;
  text: string;
}

/** For clients that ignore the variables. `variables` is what `Capture.proxy` gave. */
export function clientSettings(variables: Record<string, string>): ClientSettings[] {
  const { ANTHROPIC_BASE_URL: anthropic, OPENAI_BASE_URL: openai } = variables;
  if (!anthropic && !openai) return [];
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  const pi = { anthropic: anthropic && { baseUrl: anthropic }, openai: openai && { baseUrl: openai } };
  const openCode = {
    anthropic: anthropic && { options: { baseURL: `${anthropic}/v1` } },
    openai: openai && { options: { baseURL: openai } },
  };
  return [
    ...(openai ? [{ client: 'Codex', file: '~/.codex/config.toml', text: `openai_base_url = "${openai}"\n` }] : []),
    { client: 'pi', file: '~/.pi/agent/models.json', text: json({ providers: pi }) },
    { client: 'OpenCode', file: 'opencode.json', text: json({ provider: openCode }) },
  ];
}
