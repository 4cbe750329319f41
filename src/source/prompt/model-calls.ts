// Tells from the text alone, with no parser, whether code calls a model.
import { once } from '../../core/base/memoise';
import type { Workspace } from '../semantic/workspace';
import type { SourceFile } from '../syntax/tree';

const PACKAGES = [
  '@?openai',
  '@?anthropic(-ai)?',
  '@ai-sdk',
  '@?langchain\\w*',
  'langgraph',
  'deepagents',
  'litellm',
  'any_llm',
  '@?llama_?index',
  'llamaindex',
  'pydantic_ai',
  '@mastra',
  '@?google[./](genai|generative-?ai|adk)',
  '@?mistralai',
  'ollama',
  'groq',
  'crewai',
  'autogen\\w*',
  'smolagents',
  'agno',
  'strands',
];
const IMPORTS_SDK = new RegExp(
  `\\b(from|import|require)[ ('"]{1,3}(${PACKAGES.join('|')})\\b|\\bfrom (['"]ai['"]|agents import .*\\b(Agent|Runner)\\b)`,
);

/** Calls that only a model's SDK has, on a client that may come from anywhere, and what only its API has. */
const CALLS = [
  /\b(completions|responses|interactions)\s*\??\.\s*(create|stream|parse|runTools)\b|\bmessages\.(create|stream)\([^)]{0,200}(model|\*\*|\.\.\.)/,
  /\b(generate|stream)(Text|Object)\(|\bgenerate_?[cC]ontent(_?[sS]tream)?\(|\bconverse(_stream)?\(|\bConverse(Stream)?Command\(/,
  /\b(llm|model|chain)\.a?invoke\(|\bChat(Anthropic|PromptTemplate)[.(]|\bbind_?[tT]ools\(/,
  /\bcreate_?(react_?|deep_?)?agent\([^)]{0,200}\b(model|llm)\b/i,
  /\/chat\/completions|\/v1\/responses\b|anthropic-version|:(stream)?[gG]enerateContent|\bprompt_?[cC]ache_?[kK]ey/,
];
/** Such calls are a model's only where its SDK is imported. */
const SDK_CALLS =
  /[aA]gent(\[\w+\]|\.create)?\(|\.(create|stream|a?invoke|pipe|run\w*)\(|\b(a?completion|run)\(|ChatEngine|PromptMiddleware|dynamic_prompt/;
/**
 * `model` and `messages` are passed together, or a system prompt is set: the program may wrap a client that is out of
 * sight.
 */
const WRAPS_CLIENT =
  /\bmodel\W?\s*[:=,][^]{0,200}?\bmessages\W?\s*[:=,}]|\bmessages\W?\s*[:=,][^]{0,200}?\bmodel\W?\s*[:=,}]|system_?prompt ?[=(]|@\w+\.(system_prompt|instructions)\b/i;

export function callsModel(workspace: Workspace): boolean {
  return workspace.files().some(speaksOfModel);
}

const speaksOfModel = once((file: SourceFile): boolean => {
  if (!file.grammar || file.isTest) return false;
  return IMPORTS_SDK.test(file.text) || showsModelCall(file) || WRAPS_CLIENT.test(file.text);
});

export const showsModelCall = once(
  ({ text }: SourceFile): boolean =>
    CALLS.some((call) => call.test(text)) || (IMPORTS_SDK.test(text) && SDK_CALLS.test(text)),
);
