// The helper's code, as text. The first file of each language has what the others share.
import adkPy from '../../../../../templates/reminders/adk.py?raw' with { type: 'text' };
import adk from '../../../../../templates/reminders/adk.ts?raw' with { type: 'text' };
import aiSdk from '../../../../../templates/reminders/ai-sdk.ts?raw' with { type: 'text' };
import corePy from '../../../../../templates/reminders/core.py?raw' with { type: 'text' };
import core from '../../../../../templates/reminders/core.ts?raw' with { type: 'text' };
import geminiPy from '../../../../../templates/reminders/gemini.py?raw' with { type: 'text' };
import gemini from '../../../../../templates/reminders/gemini.ts?raw' with { type: 'text' };
import langchainPy from '../../../../../templates/reminders/langchain.py?raw' with { type: 'text' };
import langchain from '../../../../../templates/reminders/langchain.ts?raw' with { type: 'text' };
import messagesPy from '../../../../../templates/reminders/messages.py?raw' with { type: 'text' };
import messages from '../../../../../templates/reminders/messages.ts?raw' with { type: 'text' };
import openaiAgents from '../../../../../templates/reminders/openai-agents.ts?raw' with { type: 'text' };
import openaiAgentsPy from '../../../../../templates/reminders/openai_agents.py?raw' with { type: 'text' };
import pydanticAiPy from '../../../../../templates/reminders/pydantic_ai.py?raw' with { type: 'text' };
import responsesPy from '../../../../../templates/reminders/responses.py?raw' with { type: 'text' };
import responses from '../../../../../templates/reminders/responses.ts?raw' with { type: 'text' };
import storedPy from '../../../../../templates/reminders/stored.py?raw' with { type: 'text' };
import stored from '../../../../../templates/reminders/stored.ts?raw' with { type: 'text' };
import type { Writer } from '../../../syntax/languages/writer';

const SCRIPT = {
  extension: '.ts',
  texts: [core, stored, messages, responses, gemini, adk, aiSdk, openaiAgents, langchain].map(withLf),
};
const PYTHON = {
  extension: '.py',
  texts: [corePy, storedPy, messagesPy, responsesPy, geminiPy, adkPy, openaiAgentsPy, langchainPy, pydanticAiPy].map(
    withLf,
  ),
};

export const TEMPLATES: Record<Writer['language'], { extension: string; texts: string[] }> = {
  typescript: SCRIPT,
  javascript: SCRIPT,
  python: PYTHON,
};

/** A checkout may have CRLF. The helper gets the line ends of the user's code when it is written. */
function withLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}
