import type { ComponentChildren, VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { count } from '../../src/core/base/format';
import { cutPoint, endOf, startOf } from '../../src/core/base/graphemes';
import { commonPrefix, commonSuffix } from '../../src/core/diff/text';
import type { Chunk, TokenText } from '../../src/core/diff/token-diff';
import { CHIP } from '../../src/core/model/chip';
import type { BlockView } from '../../src/core/view/diff-view';
import { withControlsShown, withInvisiblesShown } from '../../src/core/view/labels';
import { Shown } from './shown';

const CONTEXT_LINES = 2;
const CONTEXT_CHARS = 320;
/** A block that only one side has is cut after this many tokens, until the user asks for the rest. */
const FIRST_PIECES = 90;
const FIRST_COMPARED_PIECES = 360;
const LONGEST_PIECE = 2000;
const CHUNKS_AT_ONCE = 40;
const LONGEST_CHIP = 120;

type TextBlock = Pick<BlockView, 'id' | 'status' | 'start' | 'tokens' | 'isFirst'>;

export function BlockText({ block, chunks }: { block: TextBlock; chunks: Chunk[] }): VNode {
  const { view, isSplit, isUnfolded, unfold } = useContext(Shown);
  const total = chunks.reduce((sum, chunk) => sum + sizeOf(chunk), 0);
  const rest = chunks
    .slice(CHUNKS_AT_ONCE)
    .map((chunk) => ('equal' in chunk ? chunk.equal : textOf([...chunk.before, ...chunk.after])));
  const most = isUnfolded(`${block.id} rest`, rest.join('')) ? Infinity : CHUNKS_AT_ONCE;
  let done = 0;
  return (
    <div class={isSplit && block.status === 'edited' ? 'text split' : 'text'}>
      {chunks.slice(0, most).map((chunk, i) => {
        const middle = block.start + (block.tokens * (done + sizeOf(chunk) / 2)) / Math.max(total, 1);
        done += sizeOf(chunk);
        if ('equal' in chunk) {
          const isLost = view.bar.lostSpans.some(([start, end]) => middle > start && middle < end);
          return (
            <Equal
              key={i}
              fold={`${block.id} ${i}`}
              {...chunk}
              isLost={isLost}
              hasHead={i > 0}
              hasTail={i < chunks.length - 1}
            />
          );
        }
        const common = { isCompared: block.status === 'edited', isMismatch: block.isFirst };
        return (
          <div key={i} class="change">
            <Side fold={`${block.id} ${i} before`} name="before" pieces={chunk.before} {...common} />
            <Side fold={`${block.id} ${i} after`} name="after" pieces={chunk.after} {...common} />
          </div>
        );
      })}
      {chunks.length > most && (
        <button type="button" class="fold" onClick={() => unfold(`${block.id} rest`)}>
          ⋯ Show more changes ⋯
        </button>
      )}
    </div>
  );
}

/** A short value before and after, with all between their common ends marked. */
export function ValueChange({ before, after }: { before: string; after: string }): VNode {
  const isInWord = (text: string, index: number): boolean =>
    /^\w\w$/.test(text.slice(Math.max(0, index - 1), index + 1));
  let start = cutPoint(after, commonPrefix(before, after));
  while (isInWord(before, start) || isInWord(after, start)) start--;
  let kept = commonSuffix(before, after, start);
  const isInside = (text: string): boolean =>
    isInWord(text, text.length - kept) || cutPoint(text, text.length - kept) < text.length - kept;
  while (kept > 0 && (isInside(before) || isInside(after))) kept--;
  const side = (name: string, text: string): VNode => (
    <p class={`side ${name}`}>
      {withControlsShown(text.slice(0, start))}
      <span class="piece changed">{withControlsShown(text.slice(start, text.length - kept))}</span>
      {withControlsShown(text.slice(text.length - kept))}
    </p>
  );
  return (
    <div class="text">
      {side('before', before)}
      {side('after', after)}
    </div>
  );
}

function sizeOf(chunk: Chunk): number {
  return 'equal' in chunk ? chunk.tokens : chunk.after.length;
}

function textOf(pieces: TokenText[]): string {
  return pieces.map(({ text }) => text).join('');
}

interface EqualProps {
  fold: string;
  equal: string;
  tokens: number;
  isLost: boolean;
  hasHead: boolean;
  hasTail: boolean;
}

function Equal({ fold, equal, tokens, isLost, hasHead, hasTail }: EqualProps): VNode {
  const { isUnfolded, unfold } = useContext(Shown);
  const lines = equal.split(/(?<=\n)/);
  const head = hasHead ? startOf(lines.slice(0, CONTEXT_LINES).join(''), CONTEXT_CHARS) : '';
  const tail = hasTail ? endOf(lines.slice(-CONTEXT_LINES).join(''), CONTEXT_CHARS) : '';
  const hidden = equal.length - head.length - tail.length;
  const isOpen = (!hasHead && !hasTail) || hidden < CONTEXT_CHARS / 2 || isUnfolded(fold, equal);
  if (isOpen) return <p class="equal">{withChips(equal)}</p>;
  return (
    <>
      {head && <p class="equal">{withChips(head)}</p>}
      <button type="button" class={isLost ? 'fold lost' : 'fold'} aria-expanded={false} onClick={() => unfold(fold)}>
        ⋯ {count((tokens * hidden) / equal.length)} unchanged tokens{isLost && ', paid for again'} ⋯
      </button>
      {tail && <p class="equal">{withChips(tail)}</p>}
    </>
  );
}

interface SideProps {
  fold: string;
  name: 'before' | 'after';
  pieces: TokenText[];
  /** The block is on both sides, so its changed tokens stand out from the rest. */
  isCompared: boolean;
  isMismatch: boolean;
}

function Side({ fold, name, pieces, isCompared, isMismatch }: SideProps): VNode {
  const { isUnfolded, unfold } = useContext(Shown);
  if (!pieces.length) return <p class="absent" />;
  const firstPieces = isCompared ? FIRST_COMPARED_PIECES : FIRST_PIECES;
  const tooLong = pieces.findIndex(({ text }, i) => i >= firstPieces || text.length > LONGEST_PIECE);
  const most = tooLong < 0 || isUnfolded(fold, textOf(pieces)) ? Infinity : tooLong;
  return (
    <p class={`side ${name}`}>
      {joinChips(pieces.slice(0, most)).map(({ text, changed, plain, first }, i) => {
        if (plain) return withChips(text);
        const isMarked = changed && isCompared;
        const classes = [
          'piece',
          isMarked && 'changed',
          first && isMismatch && isCompared && 'first',
          !text && 'caret',
        ];
        const shown = isMarked ? spelledOut(text) : withChips(text);
        return [
          <span key={i} class={classes.filter(Boolean).join(' ')}>
            {shown}
          </span>,
          isMarked && text.includes('\n') && '\n',
        ];
      })}
      {pieces.length > most && (
        <button type="button" class="link more" onClick={() => unfold(fold)}>
          Show the rest
        </button>
      )}
    </p>
  );
}

/** White space is spelled out where it is all that a token holds, or is no plain space. */
function spelledOut(token: string): string {
  return token.trim() ? token.replace(/[^ ]+/g, withInvisiblesShown) : withInvisiblesShown(token);
}

/** A chip, written `⟦…⟧`, stands for bytes such as a picture, which have no token boundaries to show. */
function joinChips(pieces: TokenText[]): TokenText[] {
  const joined: TokenText[] = [];
  for (const piece of pieces) {
    const open = joined.at(-1);
    if (open && open.text.length < LONGEST_CHIP && /⟦[^⟧\n]*$/.test(open.text)) {
      joined[joined.length - 1] = {
        text: open.text + piece.text,
        changed: open.changed || piece.changed,
        first: open.first || piece.first,
      };
    } else {
      joined.push(piece);
    }
  }
  return joined;
}

function withChips(text: string): ComponentChildren {
  const chips = text.match(CHIP) ?? [];
  return text.split(CHIP).map((part, i) => [
    withControlsShown(part),
    chips[i] && (
      <span key={i} class="chip">
        {chips[i].slice(1, -1)}
      </span>
    ),
  ]);
}
