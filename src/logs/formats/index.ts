import type { Format } from '../decoding/format';
import { bedrock, bedrockBody } from './bedrock';
import { capture } from './capture';
import { cassette } from './cassette';
import { claudeDump } from './claude/dump';
import { claudeStream } from './claude/stream';
import { claudeTap } from './claude-tap';
import { claudeTrace } from './claude-trace';
import { claudeTranscript } from './claude/transcript';
import { codexRollout } from './codex/format';
import { copilotDebugLog } from './copilot/debug-log';
import { copilotReplay } from './copilot/replay';
import { exchangeLog } from './exchange/format';
import { geminiCli } from './gemini-cli';
import { har } from './har';
import { lists } from './lists';
import { litellm } from './litellm';
import { pi } from './pi';
import { langfuse } from './traces/langfuse';
import { langsmith } from './traces/langsmith';
import { openTelemetry } from './traces/opentelemetry';

/** The most particular first: most records that hold a body would also pass as an exchange log. */
export function createFormats(): Format[] {
  const agents = [claudeTranscript(), claudeDump(), claudeStream, codexRollout(), copilotDebugLog, geminiCli, pi];
  const traces = [openTelemetry(), langfuse(), langsmith()];
  const calls = [...traces, copilotReplay, bedrock, har, claudeTap, cassette, claudeTrace, litellm, exchangeLog];
  return [capture, bedrockBody, ...agents, ...calls, lists([claudeStream, ...calls])];
}

export const SUPPORTED =
  'Cacheblame reads exchange logs and request bodies in JSON, its own captures, sessions of Claude Code, the Claude ' +
  'Agent SDK, Codex, Copilot Chat, Gemini CLI and pi, OpenTelemetry spans, Langfuse and LangSmith exports, Bedrock ' +
  'invocation logs, VCR cassettes, HAR files, and logs of LiteLLM, claude-trace and claude-tap.';
