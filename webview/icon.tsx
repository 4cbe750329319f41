import '@vscode/codicons/dist/codicon.css';
import type { VNode } from 'preact';

/** A codicon. It always stands beside words, so a screen reader passes over it. */
export function Icon({ name, class: className = '' }: { name: string; class?: string }): VNode {
  return <span class={`codicon codicon-${name} ${className}`} aria-hidden="true" />;
}

/** The arrow before something that folds. */
export function Twisty({ isOpen }: { isOpen: boolean }): VNode {
  return <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} class="twisty" />;
}

interface IconButtonProps {
  icon: string;
  /** The tooltip, with the key if it has one. */
  label: string;
  onClick: (event: MouseEvent & { currentTarget: HTMLElement }) => void;
  isPressed?: boolean;
  isDisabled?: boolean;
}

export function IconButton({ icon, label, onClick, isPressed, isDisabled = false }: IconButtonProps): VNode {
  return (
    <button
      type="button"
      class="icon-button"
      title={label}
      aria-label={label}
      aria-pressed={isPressed}
      aria-disabled={isDisabled}
      onClick={isDisabled ? undefined : onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
