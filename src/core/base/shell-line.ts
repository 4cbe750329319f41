// The one way to write a command for someone to run. On Windows we cannot know the reader's shell: an agent may have
// Git Bash, PowerShell or cmd.exe. So the line is the same on every system, and uses only quoting that they share.

/** PowerShell splits `-a.b` in two, and zsh expands `=a`. */
const BARE = /^(?:--|[\w./])[\w./:=+-]*$|^-[\w-]*$/;
/** What some shell still acts on between double quotes. PowerShell takes curly quotes for straight ones. */
const ACTIVE_IN_DOUBLE_QUOTES = /["$`!“-„]|\\(?:[\\\n]|$)/;
const SINGLE_QUOTES = /['‘-‛]+/g;

/** sh, zsh and PowerShell read each word as it is. So does cmd.exe, unless a word needs single quotes or has a `%`. */
export function shellLine(words: string[]): string {
  return words.map(quoted).join(' ');
}

function quoted(word: string): string {
  if (BARE.test(word)) return word;
  if (!ACTIVE_IN_DOUBLE_QUOTES.test(word)) return `"${word}"`;
  const inQuotes = (text: string): string => `'${text.replace(SINGLE_QUOTES, `'"$&"'`)}'`;
  if (word.search(SINGLE_QUOTES) < 0) return inQuotes(word);
  // PowerShell joins quoted pieces only in a word that starts bare, as an absolute path can.
  const [start = ''] = /^[\w./]*/.exec(word) ?? [];
  return start + inQuotes(word.slice(start.length));
}
