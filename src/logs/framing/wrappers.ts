import type { JsonObject } from '../../core/base/json';
import { type Cursor, OPEN_ARRAY, OPEN_OBJECT } from '../json/cursor';
import { parseAsLogged } from '../json/parse';

/** An object that is read member by member. */
interface Level {
  /** Those that came before the open one. */
  members: JsonObject;
  key: string;
  isInList: boolean;
}

export const HAR = /^\{\s*"log"\s*:\s*\{/;
/** How the exports of Jaeger, Tempo and the Collector begin, and pages of Langfuse and LangSmith. */
export const EXPORT = /^\{\s*("(trace|result)"\s*:\s*\{\s*)?"(data|runs|batches|resource_?spans)"\s*:\s*\[/i;
/** A trace or a group of spans in such an export. */
export const GROUP = /^\{\s*"(traceID"\s*:\s*"\w*",\s*"spans"|resource"|scope|instrumentationLibrary|spans")/;

const OBJECTS = /^(log|trace|result)$/;
const LISTS = /^(entries|data|runs|batches|(resource|scope|instrumentationLibrary)?_?spans)$/i;

/** The objects around the reader's place in a file that is one large JSON value. */
export class Wrappers {
  private levels: Level[] = [];

  get isOpen(): boolean {
    return this.levels.length > 0;
  }

  /** Whether a key or a closing brace comes next, and no record. */
  get isAtMember(): boolean {
    return this.levels.at(-1)?.isInList === false;
  }

  enter(): void {
    this.levels.push({ members: {}, key: '', isInList: false });
  }

  leave(): void {
    this.levels.pop();
  }

  leaveList(): void {
    const level = this.levels.at(-1);
    if (level) level.isInList = false;
  }

  leaveAll(): void {
    this.levels = [];
  }

  /** Passes a member, or only its start where records lie inside it. */
  passMember(cursor: Cursor): void {
    const level = this.levels.at(-1);
    if (!level) return;
    const key = cursor.key();
    if (OBJECTS.test(key) && this.levels.length === 1 && cursor.take(OPEN_OBJECT)) this.enter();
    else if (LISTS.test(key) && cursor.take(OPEN_ARRAY)) level.isInList = true;
    else level.members = { ...level.members, [key]: parseAsLogged(cursor.text(cursor.value())) };
    level.key = key;
  }

  /** The export as it would be with only this record in it. A HAR file's entry stands alone. */
  around(record: JsonObject): JsonObject {
    if (this.levels[0]?.key === 'log') return record;
    return this.levels.reduceRight(
      (inner, { members, key, isInList }) => ({ ...members, [key]: isInList ? [inner] : inner }),
      record,
    );
  }
}
