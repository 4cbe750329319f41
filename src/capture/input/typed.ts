// Decides what a capture keeps of typed and piped text.
import type { RawLine } from './observations';
import { isSent, type Context, type Prompts } from './prompts';
import type { Input, Template } from './recording';
import type { Withheld } from './withheld';

const WORDS = new Set(
  `a abort all allow always approve back bye cancel clear continue deny done e end exit exit() good goodbye h help
   history n new next no none off ok on q quit quit() reject reset retry s skip status stop y yes`.split(/\s+/),
);
/** A command, a choice from a menu, or a mark such as the quotes around several lines. */
const COMMAND = /^(?:\/[a-z][a-z_-]{0,19}|[:\\.](?:q|quit|exit|help|clear)|\d{1,2}|([^\p{L}\p{N}])\1{0,2})$/u;
const PROVIDERS = new Set(
  `anthropic azure bedrock claude deepseek gemini google gpt groq haiku local mistral ollama openai openrouter opus
   sonnet vertex`.split(/\s+/),
);
/** How many calls and inputs later a typed line may still be sent. */
const MOST_LOOKAHEAD = 20;

export function admitLines(lines: RawLine[], idPrefix: string, prompts: Prompts, withheld: Withheld): Input[] {
  const sent = new Set<string>();
  return lines.map(({ text, key, choice, isSecret, time, clockShift }, index): Input => {
    const common = { id: `${idPrefix}typed-${time}-${index}`, time, clockShift };
    if (text === undefined) return { ...common, kind: 'end' };

    const pieces = key ? [text] : text.split(/(?<=\n)/);
    const nextTime = lines[index + 1]?.time ?? Infinity;
    const following = lines.slice(index + 1, index + MOST_LOOKAHEAD).map((line) => line.text ?? '');
    const own = prompts.between(time, nextTime);
    // A pipe delivers many questions at once.
    const later = prompts.between(nextTime, Infinity).slice(0, key ? MOST_LOOKAHEAD : undefined);
    const whole = { own, later, siblings: [], following };
    const ask = (value: string): Template[number] => {
      const purpose = isSecret
        ? `the password of input ${index + 1}`
        : `the text of input ${index + 1}, which no prompt holds`;
      return withheld.ask(value, isSecret ? 'password' : 'line', purpose);
    };
    function isKept(value: string, context: Context): boolean {
      if (isSent(value, context)) sent.add(value);
      // What is said again is no new text in a prompt.
      return sent.has(value);
    }

    let template: Template;
    if (isSecret && text) template = [ask(text)];
    else if (pieces.length > 1 && isKept(text, whole)) template = [text];
    else {
      const context = pieces.length > 1 ? { ...whole, own: [], later: [...own, ...later] } : whole;
      template = pieces.flatMap((piece) => admitLine(piece, (value) => isKept(value, context), prompts, ask));
    }
    return { ...common, kind: 'typed', text: template.filter((part) => part !== ''), key, choice };
  });
}

function admitLine(
  line: string,
  isKept: (text: string) => boolean,
  prompts: Prompts,
  ask: (value: string) => Template[number],
): Template {
  const text = line.trim();
  if (!text || WORDS.has(text.toLowerCase()) || COMMAND.test(text) || isKept(text)) return [line];
  const ending = /\r?\n$/.exec(line)?.[0] ?? '';
  const body = line.slice(0, line.length - ending.length);

  const [, command, argument] = /^(\/[a-z][a-z_-]{0,19} +)(\S.*)$/s.exec(body) ?? [];
  if (!command || !argument) return [ask(body), ending];
  const word = argument.trim();
  const isPlain = WORDS.has(word) || PROVIDERS.has(word) || /^\d{1,2}$/.test(word) || prompts.hasModel(word);
  return isPlain || isKept(word) ? [line] : [command, ask(argument), ending];
}
