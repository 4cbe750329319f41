import { Option } from 'commander';

/** For every command that analyses a log. */
export function templateOption(): Option {
  return new Option(
    '--template <file|address>',
    'the chat template of a self-hosted model, or the address of its llama-server, which is then asked',
  );
}
