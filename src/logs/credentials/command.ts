import { isSecretName, isSecretParameter } from './names';
import { concealKeyShapes, concealText, REDACTED } from './values';

/** A word of a line for a shell, with its quotes. */
const SHELL_WORD = /(?:"[^"]*"|'[^']*'|[^\s"';&|])+|[;&|]+/g;
/** `--api-key=…` or `TOKEN=…`, also in a URL's query. */
const ASSIGNMENT = /([\w.-]+)=(?=("[^"]*"|'[^']*'|[^\s&]+))/g;
/** A header or a field of JSON, such as `X-Api-Key: …` or `"password":"…"`. */
const FIELD = /(?<=^|["'{,=])([\w-]+)\\?["']?(?:: +|:(?= *\\?["']))\\?["']?([^"'\\\n]+)/g;
const BEARER_TOKEN = /(?<=\bBearer +)(?!\$)[^\s"']+/g;
const LOGIN = /(?<=:\/\/)[^\s/@]+(?=@)/g;

/** These often take a password or a key, and as often a port or a prompt. The value may be attached, as for mysql. */
const AMBIGUOUS_OPTION = /^(?:-pw|--pw|-[pPk])=?(.*)$/s;
/** Programs, and scripts of theirs, in which those options take no secret. */
const HARMLESS_PROGRAM =
  /(?:^|[\\/])(?:claude|codex|gemini|qwen|pi|opencode|copilot|pytest|tsc|mkdir|cp)(?:\.(?:exe|cmd|js))?$/;
/** In these, that holds only for their own options, which come before a script's. */
const HARMLESS_RUNNER = /(?:^|[\\/])(?:node|bun|npx|bunx|uvx|cargo|compose|run|time)(?:\.exe|\.cmd)?$/;
/** A port, a count, or Docker's mapping of ports. */
const PORTS = /^(?:[\d.]+:)*\d{1,5}$/;

/**
 * A command line without its credentials. `keys` are those that its requests carried. `isInPrompt` tells a value that
 * the capture holds anyway.
 */
export function redactCommand(
  command: string[],
  keys: string[],
  isInPrompt: (value: string) => boolean = () => false,
): string[] {
  return command.map((word, index) => {
    const redacted = redactOption(command, index, isInPrompt);
    if (redacted !== word) return redacted;
    // The word may itself be a line for a shell.
    const inner = word.match(SHELL_WORD) ?? [];
    let position = -1;
    const line = word.replace(SHELL_WORD, (own) => {
      position++;
      return inner.length > 1 ? redactOption(inner, position, isInPrompt) : own;
    });
    const concealed = concealKeyShapes(concealText(line, [...keys, ...namedSecretsIn(line)]));
    return concealed.replace(BEARER_TOKEN, REDACTED).replace(LOGIN, REDACTED);
  });
}

/** The word at `index`, without a secret that its option gives away. */
function redactOption(words: string[], index: number, isInPrompt: (value: string) => boolean): string {
  const word = words[index] ?? '';
  const previous = words[index - 1] ?? '';
  const isSecret = (value: string, optionIndex: number): boolean =>
    !PORTS.test(value) && !isInPrompt(unquoted(value)) && !isHarmlessOption(words, optionIndex);

  if (word.startsWith('-')) {
    const attached = AMBIGUOUS_OPTION.exec(word)?.[1] ?? '';
    // Go and Java spell a long option with one dash, as in -port.
    const isLongOption = /^-[a-z-]+(?:=|$)/.test(word) && !/^--?(?:p|pw|k)=/.test(word);
    const isValue = attached && (!isLongOption || words.some((other) => /\b(?:mysql|maria)\w*$/.test(other)));
    return isValue && isSecret(attached, index) ? word.slice(0, -attached.length) + REDACTED : word;
  }
  if (AMBIGUOUS_OPTION.exec(previous)?.[1] === '') return isSecret(word, index - 1) ? REDACTED : word;
  // curl's user and password. Docker's user and group are numbers.
  if (/^(?:-u|--user|--proxy-user)$/.test(previous) && /^[^:\\/]+:(?![\\/])/.test(word) && !PORTS.test(word))
    return REDACTED;
  const option = /^--?([\w-]+)$/.exec(previous)?.[1];
  return option && isSecretParameter(option) ? REDACTED : word;
}

function isHarmlessOption(words: string[], index: number): boolean {
  const before = words.slice(0, index);
  const start = before.findLastIndex((word) => /^[;&|]+$/.test(word)) + 1;
  const ownCommand = before.slice(start);
  const program = ownCommand.findIndex((word) => HARMLESS_PROGRAM.test(word));
  // Such a name may also be a value, as in --provider gemini.
  if (program >= 0 && !ownCommand[program - 1]?.startsWith('--')) return true;
  return HARMLESS_RUNNER.test(ownCommand.findLast((word) => !word.startsWith('-')) ?? '');
}

function namedSecretsIn(text: string): string[] {
  const assigned = [...text.matchAll(ASSIGNMENT)].filter(([, name = '']) => isSecretParameter(name));
  const fields = [...text.matchAll(FIELD)].filter(([, name = '']) => isSecretName(name));
  return [...assigned, ...fields].map(([, , value = '']) => value);
}

function unquoted(word: string): string {
  return word.replace(/^(["'])(.*)\1$/s, '$2');
}
