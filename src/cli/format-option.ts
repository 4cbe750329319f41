import { Option } from 'commander';

/** For every command that reads a log. An unknown name is refused with the list of names. */
export function formatOption(): Option {
  return new Option('--format <name>', 'read the log in this format, such as exchange or har, instead of guessing');
}
