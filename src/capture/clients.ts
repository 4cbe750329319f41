export const CLAUDE_CODE_NOTE =
  'Behind any custom base URL, Claude Code splits and marks its system prompt differently, so this capture does not ' +
  'show its usual caching, and a conversation that is resumed here misses once. Its own transcript shows the real ' +
  'requests with no proxy. To keep the proxy, set _CLAUDE_CODE_ASSUME_FIRST_PARTY_BASE_URL=1 (undocumented).';

/** What usually keeps requests from reaching the proxy. */
export const NO_REQUEST_CAUSES = [
  'The agent sets its base URL in code, or loads a .env file that overrides the environment.',
  'The client reads its base URL from a config file, as Codex, pi and OpenCode do.',
  'The agent was started elsewhere: in another terminal, or in a container.',
  'A shell profile, or "env" in ~/.claude/settings.json, sets the base URL again.',
  'The agent calls Bedrock, Vertex AI or Azure, which have other base URLs.',
];

export interface ClientSettings {
  client: string;
  /** Where the text belongs. */
  file: string;
  text: string;
}

/** For clients that ignore the variables. `variables` is what `Capture.environment` gave. */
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
