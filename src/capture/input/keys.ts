// Turns what a terminal sent into the lines that the user meant, as a line editor would.
import type { StdinEvent, Stamp } from '../hooks/protocol';
import type { RawLine } from './observations';

/* eslint-disable no-control-regex -- Keys are control characters. */
const PASTE = /^\x1b\[200~([^]*)\x1b\[201~$/;
const KEY =
  /\x1b\[200~[^]*?\x1b\[201~|\x1b\[[0-?]*[ -/]*[@-~]|\x1bO[A-Z]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)?|\x1b[bf\r\x7f]|\r\n|[^]/gu;
/** The keys that are stored as they are. What else a terminal sends, such as its answers and the mouse, is dropped. */
const CONTROL = /^(?:[\x00-\x1f\x7f]|\r\n|\x1b\r|\x1b[[O](?:1;\d)?[A-DFHZ]|\x1b\[[1-8]~)$/;
const PRINTABLE = /^[^\x00-\x1f\x7f]$/u;
/* eslint-enable no-control-regex */

/** The answer to a dialog that takes one key and no Enter. */
const ONE_KEY_ANSWER = /^[yna\d]$/i;

type Event = StdinEvent & Stamp;

/** Piped text is cut only at the ends of lines, so that a piece can be looked for in a prompt. */
export function linesOf(events: Event[], isTerminal: boolean, callTimes: number[]): RawLine[] {
  const lines: RawLine[] = [];
  const editor = new LineEditor();
  let unended = '';
  let previous: Event | undefined;
  function takeOneKeyAnswer(until: number): void {
    if (!previous || !ONE_KEY_ANSWER.test(editor.text)) return;
    const { time, clockShift } = previous;
    if (callTimes.some((call) => call >= time && call < until)) lines.push({ time, clockShift, ...editor.submit('') });
  }

  for (const event of events) {
    const { time, clockShift } = event;
    takeOneKeyAnswer(time);
    previous = event;
    if (event.type === 'line') {
      lines.push({ time, clockShift, text: event.text, key: '\n', choice: event.choice, isSecret: event.isSecret });
    } else if (event.type === 'end') {
      if (unended) lines.push({ time, clockShift, text: unended, key: '' });
      unended = '';
      lines.push({ time, clockShift, key: '' });
    } else if (isTerminal) {
      for (const line of editor.type(event.text)) lines.push({ time, clockShift, ...line });
    } else {
      const text = unended + event.text;
      const end = text.lastIndexOf('\n') + 1;
      if (end > 0) lines.push({ time, clockShift, text: text.slice(0, end), key: '' });
      unended = text.slice(end);
    }
  }
  takeOneKeyAnswer(Infinity);
  return lines;
}

class LineEditor {
  private before = '';
  private after = '';

  get text(): string {
    return this.before + this.after;
  }

  *type(keys: string): Generator<{ text: string; key: string }> {
    for (const [key] of keys.matchAll(KEY)) {
      const pasted = PASTE.exec(key)?.[1];
      if (pasted !== undefined) this.before += pasted.replace(/\r\n?/g, '\n');
      else if (PRINTABLE.test(key)) this.before += key;
      // On an empty line, an arrow moves in a menu or the history.
      else if (this.text && this.edit(key)) continue;
      else if (CONTROL.test(key)) yield this.submit(key);
    }
  }

  submit(key: string): { text: string; key: string } {
    const { text } = this;
    this.before = '';
    this.after = '';
    // Ctrl+C throws the line away.
    return { text: key === '\x03' ? '' : text, key };
  }

  /** Says whether the key is one that edits. */
  private edit(key: string): boolean {
    const lastCharacter = /.$/su.exec(this.before.slice(-2))?.[0].length ?? 0;
    const nextCharacter = /^./su.exec(this.after)?.[0].length ?? 0;
    const lastWord = (): number => this.before.length - this.before.trimEnd().search(/(?<!\S)\S*$/);
    const nextWord = (): number => /^\s*\S*/.exec(this.after)?.[0].length ?? 0;
    switch (key) {
      case '\x7f':
      case '\b':
        return this.erase(lastCharacter, 0);
      case '\x1b[3~':
        return this.erase(0, nextCharacter);
      case '\x17':
      case '\x1b\x7f':
        return this.erase(lastWord(), 0);
      case '\x15':
        return this.erase(this.before.length, 0);
      case '\x0b':
        return this.erase(0, this.after.length);
      case '\x1b[D':
      case '\x1bOD':
        return this.move(-lastCharacter);
      case '\x1b[C':
      case '\x1bOC':
        return this.move(nextCharacter);
      case '\x1bb':
      case '\x1b[1;5D':
        return this.move(-lastWord());
      case '\x1bf':
      case '\x1b[1;5C':
        return this.move(nextWord());
      case '\x01':
      case '\x1b[H':
      case '\x1bOH':
        return this.move(-this.before.length);
      case '\x05':
      case '\x1b[F':
      case '\x1bOF':
        return this.move(this.after.length);
      default:
        return false;
    }
  }

  private erase(back: number, ahead: number): true {
    this.before = this.before.slice(0, this.before.length - back);
    this.after = this.after.slice(ahead);
    return true;
  }

  private move(distance: number): true {
    const { text } = this;
    const cursor = this.before.length + distance;
    this.before = text.slice(0, cursor);
    this.after = text.slice(cursor);
    return true;
  }
}
