import type { ComponentChildren, VNode } from 'preact';
import { useRemembered } from '../host';
import { Icon } from '../trial/icon';

export interface Fold {
  isOpen: boolean;
  setOpen: (isOpen: boolean) => void;
}

/** A section is as the user last left it, and until then as `isOpenAtFirst` says. */
export function useFold(name: string, isOpenAtFirst: boolean, subject = ''): Fold {
  const [isOpen, setOpen] = useRemembered(`section ${name}`, subject, isOpenAtFirst);
  return { isOpen, setOpen };
}

interface Props {
  /** Its class. */
  name: string;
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
export function Section({ name, title, fold, count, gist, actions, onKeyDown, children }: Props): VNode {
  const { isOpen, setOpen } = fold;
  const onHeadingKey = (event: KeyboardEvent & { currentTarget: HTMLElement }): void => {
    if (event.key === 'ArrowLeft') setOpen(false);
    else if (event.key === 'ArrowRight') setOpen(true);
    else if (event.key === 'ArrowDown') focusContent(event.currentTarget);
    else return;
    event.preventDefault();
  };
  return (
    <section class={isOpen ? `${name} is-open` : name} aria-label={title} onKeyDown={onKeyDown}>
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

export function Twisty({ isOpen }: { isOpen: boolean }): VNode {
  return <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} tone="twisty" />;
}

interface IconButtonProps {
  icon: string;
  /** The tooltip, with the key if it has one. */
  label: string;
  isPressed?: boolean;
  onClick: (event: MouseEvent & { currentTarget: HTMLElement }) => void;
}

export function IconButton({ icon, label, isPressed, onClick }: IconButtonProps): VNode {
  return (
    <button
      type="button"
      class="icon-button"
      title={label}
      aria-label={label}
      aria-pressed={isPressed}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
