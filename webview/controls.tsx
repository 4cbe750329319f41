// The only module that imports the toolkit.
import {
  provideVSCodeDesignSystem,
  vsCodeButton,
  vsCodeCheckbox,
  vsCodeProgressRing,
} from '@vscode/webview-ui-toolkit';
import { h, type ComponentChildren, type VNode } from 'preact';

provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeCheckbox(), vsCodeProgressRing());

/** The toolkit's elements are not among the tags that Preact has types for. */
const element = h as (tag: string, props: object | null, ...children: ComponentChildren[]) => VNode;

interface ButtonProps {
  children: ComponentChildren;
  onClick: () => void;
  appearance?: 'primary' | 'secondary' | 'icon';
  disabled?: boolean;
  label?: string;
}

export function Button({ children, onClick, appearance = 'secondary', disabled = false, label }: ButtonProps): VNode {
  return element(
    'vscode-button',
    { appearance, disabled, title: label, 'aria-label': label, onClick: () => disabled || onClick() },
    children,
  );
}

interface CheckboxProps {
  label: string;
  isChecked: boolean;
  onChange: (isChecked: boolean) => void;
}

export function Checkbox({ label, isChecked, onChange }: CheckboxProps): VNode {
  // The element also reports the state that it is given.
  const changed = ({ currentTarget }: Event): void => {
    const { checked } = currentTarget as HTMLInputElement;
    if (checked !== isChecked) onChange(checked);
  };
  return element('vscode-checkbox', { 'aria-label': label, checked: isChecked, onChange: changed });
}

export function Spinner(): VNode {
  return element('vscode-progress-ring', null);
}

export function Link({ children, onClick, label }: Pick<ButtonProps, 'children' | 'onClick' | 'label'>): VNode {
  return (
    <button type="button" class="link" title={label} onClick={onClick}>
      {children}
    </button>
  );
}
