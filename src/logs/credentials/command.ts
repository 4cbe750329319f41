import { isSecretParameter } from './names';
import { concealKeyShapes, concealText, REDACTED } from './values';

/** `--api-key=…`, `TOKEN=…` or `--password …`, also inside a line for a shell. */
const NAMED = /(?:([\w.-]+)=|(?<!\S)--?([\w-]+) +(?!-))(?=("[^"]*"|'[^']*'|[^\s&]+))/g;
const LOGIN = /(?<=:\/\/)[^\s/@]+(?=@)/g;

/** A command line without its credentials. `keys` are those that its requests carried. */
export function redactCommand(command: string[], keys: string[]): string[] {
  return command.map((word, i) => {
    const option = /^--?([\w-]+)$/.exec(command[i - 1] ?? '')?.[1];
    if (option && isSecretParameter(option) && !word.startsWith('-')) return REDACTED;
    const named = [...word.matchAll(NAMED)].flatMap(([, assigned, flag = '', value = '']) =>
      isSecretParameter(assigned ?? flag) ? value : [],
    );
    return concealKeyShapes(concealText(word, [...keys, ...named])).replace(LOGIN, REDACTED);
  });
}
