import type { ComponentChildren, VNode } from 'preact';
import { useRemembered } from '../host';
import { Twisty } from '../icon';

export interface Fold {
  isOpen: boolean;
  setOpen: (isOpen: boolean) => void;
}

/** A section is as the user last left it. With the key of a `log`, it starts from `isOpenAtFirst` for each other log. */
export function useFold(name: string, isOpenAtFirst: boolean, log = ''): Fold {
  const [isOpen, setOpen] = useRemembered(`section ${name}`, log, isOpenAtFirst);
  return { isOpen, setOpen };
}

interface Props {
  class: string;
  title: string;
  fold: Fold;
  count?: string;
  /** Stands for the content while that is folded. */
  gist?: ComponentChildren;
  actions?: ComponentChildren;
  onKeyDown?: (event: KeyboardEvent) => void;
  children: ComponentChildren;
}

/** A part of the sidebar that folds, like one of the editor's own views. */
export function Section({ class: className, title, fold, count, gist, actions, onKeyDown, children }: Props): VNode {
  const { isOpen, setOpen } = fold;
  const onHeadingKey = (event: KeyboardEvent & { currentTarget: HTMLElement }): void => {
    if (event.key === 'ArrowLeft') setOpen(false);
    else if (event.key === 'ArrowRight') setOpen(true);
    else if (event.key === 'ArrowDown') focusContent(event.currentTarget);
    else return;
    event.preventDefault();
  };
  return (
    <section class={isOpen ? `${className} is-open` : className} aria-label={title} onKeyDown={onKeyDown}>
      <div class="heading">
        <h2>
          <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)} onKeyDown={onHeadingKey}>
            <Twisty isOpen={isOpen} />
            <span class="caps cut">{title}</span>
            <span class="gist cut dim">{!isOpen && gist}</span>
            {count !== undefined && <span class="count figure">{count}</span>}
          </button>
        </h2>
        {isOpen && actions}
      </div>
      {isOpen && children}
    </section>
  );
}

/** Gives the focus to the list of the section that holds an element. */
export function focusContent(inside: Element): void {
  inside.closest('section')?.querySelector<HTMLElement>('.tree, .scroll button')?.focus();
}

export function focusFirstList(): void {
  document.querySelector<HTMLElement>('.tree')?.focus();
}
